variable "api_key" {
  type      = string
  ephemeral = true
}

resource "takoform_module_worker" "shop" {
  name = "shop"
}

resource "takoform_edge_kv_namespace" "cache" {
  name = "cache"
}

resource "takoform_worker_bundle" "shop" {
  name_prefix = "shop-code-"
  source      = { directory = "${path.module}/src" }
}

resource "takoform_worker_version" "shop" {
  name_prefix = "shop-version-"
  worker      = takoform_module_worker.shop.uid
  bundle      = takoform_worker_bundle.shop.uid
  handlers    = ["fetch"]
  vars        = { currency = "EUR" }
  kv_bindings = [{ name = "CACHE", resource = takoform_edge_kv_namespace.cache.uid }]

  required_sensitive_vars   = ["API_KEY"]
  private_inputs_wo         = { API_KEY = var.api_key }
  private_inputs_wo_version = 1

  # The old version serves until the deployment has switched.
  lifecycle {
    create_before_destroy = true
  }
}
