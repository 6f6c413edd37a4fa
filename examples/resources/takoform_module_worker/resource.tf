resource "takoform_module_worker" "shop" {
  name = "shop"
}
