terraform {
  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

variable "canary_percent" {
  type    = number
  default = 0
}

# Another team's Worker.
data "takoform_interface" "payments" {
  name          = "http.request"
  resource_kind = "WorkerEndpoint"
  resource_name = "payments-endpoint"
}

resource "takoform_module_worker" "this" {
  name = "checkout"
}

resource "takoform_worker_bundle" "this" {
  name_prefix = "checkout-code-"
  source      = { directory = "${path.module}/src" }
}

resource "takoform_worker_version" "stable" {
  name_prefix = "checkout-stable-"
  worker      = takoform_module_worker.this.uid
  bundle      = takoform_worker_bundle.this.uid
  handlers    = ["fetch"]
  vars        = { payments = data.takoform_interface.payments.values.endpoint }

  lifecycle {
    create_before_destroy = true
  }
}

resource "takoform_worker_version" "canary" {
  count       = var.canary_percent > 0 ? 1 : 0
  name_prefix = "checkout-canary-"
  worker      = takoform_module_worker.this.uid
  bundle      = takoform_worker_bundle.this.uid
  handlers    = ["fetch"]
  vars        = merge(takoform_worker_version.stable.vars, { oneClick = true })

  lifecycle {
    create_before_destroy = true
  }
}

resource "takoform_worker_deployment" "this" {
  name   = "checkout-deployment"
  worker = takoform_module_worker.this.uid
  versions = concat(
    [{ worker_version = takoform_worker_version.stable.uid, weight = 10000 - var.canary_percent * 100 }],
    [for canary in takoform_worker_version.canary : { worker_version = canary.uid, weight = var.canary_percent * 100 }],
  )
}

resource "takoform_worker_endpoint" "this" {
  name   = "checkout-endpoint"
  worker = takoform_worker_deployment.this.worker
}

output "url" {
  value = takoform_worker_endpoint.this.output.url
}
