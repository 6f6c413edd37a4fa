terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" } # in every module
  }
}

# The token comes from TAKOFORM_TOKEN, or from `takoform login`. The protocol is detected.
provider "takoform" {
  endpoint = "https://host.example"
  space    = "prod" # on Takoform v1, this is optional and must be the id of the token's Principal
}
