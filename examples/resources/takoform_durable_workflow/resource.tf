resource "takoform_module_worker" "shop" {
  name = "shop"
}

resource "takoform_durable_workflow" "checkout" {
  name       = "checkout"
  worker     = takoform_module_worker.shop.uid
  class_name = "Checkout"
}
