terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

variable "name" {
  type = string
}

variable "greeting" {
  type = string
}

resource "takoform_resource" "site" {
  form = "https://forms.takoform.example/StaticSite/1.0.0"
  name = var.name
  spec = {
    files = { "index.html" = "<h1>${var.greeting}</h1>" }
  }
}

output "name" {
  value = takoform_resource.site.name
}
