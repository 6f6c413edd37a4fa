resource "takoform_module_worker" "shop" {
  name = "shop"
}

resource "takoform_actor_namespace" "carts" {
  name       = "carts"
  worker     = takoform_module_worker.shop.uid
  class_name = "Cart"
}
