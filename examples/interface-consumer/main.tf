terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

# A root module with a state of its own. It knows nothing of the module that made the site, and cannot read that
# module's state: all that it learns comes from the Host, through Interface projections. It works on both
# protocols. On Takoform v1, TAKOFORM_SPACE must be the Principal's id, which `takoform whoami` prints.

variable "site_name" {
  default = "hello"
}

data "takoform_interface" "site" {
  name          = "http.request"
  version       = "1"
  resource_kind = "StaticSite"
  resource_name = var.site_name
}

resource "takoform_key_value_entry" "upstream" {
  name  = "upstream"
  key   = "upstream-url"
  value = data.takoform_interface.site.values.endpoint
}

data "takoform_interfaces" "http" {
  name = "http.request"
}

output "endpoints" {
  value = { for found in data.takoform_interfaces.http.interfaces : found.resource_name => jsondecode(found.values_json).endpoint }
}
