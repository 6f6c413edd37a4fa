terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

variable "site_name" {
  type = string
}

data "takoform_interface" "site" {
  name          = "http.request"
  resource_kind = "StaticSite"
  resource_name = var.site_name
}

output "endpoint" {
  value = data.takoform_interface.site.values.endpoint
}
