resource "takoform_static_site" "hello" {
  name  = "hello"
  files = { "index.html" = "<h1>Hello</h1>" }
}

output "url" {
  value = takoform_static_site.hello.output.url
}
