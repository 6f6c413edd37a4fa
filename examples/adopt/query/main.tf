terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

provider "takoform" {}
