# It needs a deployment, so it takes the Worker from that.
resource "takoform_worker_custom_domain" "shop" {
  name     = "shop-domain"
  worker   = takoform_worker_deployment.shop.worker
  hostname = "shop.example.com"
}

resource "takoform_module_worker" "shop" {
  name = "shop"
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

  lifecycle {
    create_before_destroy = true
  }
}

resource "takoform_worker_deployment" "shop" {
  name     = "shop-deployment"
  worker   = takoform_module_worker.shop.uid
  versions = [{ worker_version = takoform_worker_version.shop.uid, weight = 10000 }]
}
