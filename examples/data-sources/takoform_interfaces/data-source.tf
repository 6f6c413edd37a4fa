data "takoform_interfaces" "http" {
  name = "http.request"
}

output "values" {
  value = { for it in data.takoform_interfaces.http.interfaces : it.resource_name => jsondecode(it.values_json) }
}
