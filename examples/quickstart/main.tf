terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

# Set up by TAKOFORM_ENDPOINT, TAKOFORM_SPACE, TAKOFORM_TOKEN and TAKOFORM_CA_FILE.
provider "takoform" {}

variable "greeting" {
  default = "Hello, Takoform"
}

module "site" {
  source   = "./site"
  name     = "hello"
  greeting = var.greeting
}

module "consumer" {
  source    = "./consumer"
  site_name = module.site.name

  # The name is known at plan time, so without this the Interface would be read before the site exists.
  depends_on = [module.site]
}

output "endpoint" {
  value = module.consumer.endpoint
}
