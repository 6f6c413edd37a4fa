data "takoform_resource" "site" {
  space = "prod"
  name  = "hello"
}

output "url" {
  value = data.takoform_resource.site.output.url
}
