data "takoform_interface" "site" {
  name          = "http.request"
  resource_kind = "StaticSite"
  resource_name = "hello"
}

output "endpoint" {
  value = data.takoform_interface.site.values.endpoint
}
