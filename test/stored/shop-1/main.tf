terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

variable "api_key" {
  type      = string
  ephemeral = true
}

variable "api_key_version" {
  default = 1
}

variable "traffic" {
  description = "The percentage for each folder of code."
  type        = map(number)
  default     = { src = 100 }
}

# A real Host downloads these. Upload each one's files and manifest_json to base_url, and give the module a
# depends_on for the uploads. `takoform host --simulate-edge` downloads nothing.
data "takoform_artifact" "code" {
  for_each  = var.traffic
  kind      = "WorkerBundle"
  directory = "${path.module}/${each.key}"
  base_url  = "https://cdn.example.com/shop"
}

data "takoform_artifact" "migrations" {
  kind      = "SQLiteMigrationSet"
  directory = "${path.module}/migrations"
  base_url  = "https://cdn.example.com/shop"
}

module "shop" {
  source = "../"

  name            = "shop"
  releases        = { for folder, percent in var.traffic : folder => { artifact = data.takoform_artifact.code[folder], percent = percent } }
  migrations      = data.takoform_artifact.migrations
  vars            = { currency = "EUR", pageSize = 25, showBanner = true }
  api_key         = var.api_key
  api_key_version = var.api_key_version
}

output "url" {
  value = module.shop.url
}
