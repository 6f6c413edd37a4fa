terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

# A substitute for the other team's Worker.
module "payments" {
  source = "../../../worker-app"

  name     = "payments"
  code     = "${path.module}/../../src"
  handlers = ["fetch"]
}
