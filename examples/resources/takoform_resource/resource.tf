resource "takoform_resource" "greeting" {
  form = "https://forms.takoform.example/KeyValueEntry/1.0.0"
  name = "greeting"
  spec = { key = "greeting", value = "hello" }

  replace_on_change = ["/key"]
  wait_for          = { "/ready" = true }

  timeouts {
    create = "5m"
  }
}

output "url" {
  value = takoform_resource.greeting.output.url
}
