resource "takoform_worker_bundle" "shop" {
  name_prefix = "shop-code-"
  source      = { directory = "${path.module}/src" }
}
