resource "takoform_worker_deployment" "shop" {
  name   = "shop-deployment"
  worker = takoform_module_worker.shop.uid
  versions = [
    { worker_version = takoform_worker_version.shop["blue"].uid, weight = 9000 },
    { worker_version = takoform_worker_version.shop["green"].uid, weight = 1000 },
  ]
}

resource "takoform_module_worker" "shop" {
  name = "shop"
}

resource "takoform_worker_bundle" "shop" {
  name_prefix = "shop-code-"
  source      = { directory = "${path.module}/src" }
}

resource "takoform_worker_version" "shop" {
  for_each    = toset(["blue", "green"])
  name_prefix = "shop-${each.key}-"
  worker      = takoform_module_worker.shop.uid
  bundle      = takoform_worker_bundle.shop.uid
  handlers    = ["fetch"]
  vars        = { theme = each.key }

  lifecycle {
    create_before_destroy = true
  }
}
