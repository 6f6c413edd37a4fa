terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

variable "api_key" {
  type      = string
  ephemeral = true
}

module "shop" {
  source          = "../"
  name            = "shop"
  code            = "${path.module}/src"
  assets          = "${path.module}/public"
  migrations      = "${path.module}/migrations"
  vars            = { currency = "EUR", pageSize = 25, showBanner = true }
  secrets         = { API_KEY = var.api_key }
  secret_versions = { API_KEY = 1 }
}

output "url" {
  value = module.shop.url
}
