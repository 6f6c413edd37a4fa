resource "takoform_module_worker" "shop" {
  name = "shop"
}

resource "takoform_worker_cron_trigger" "nightly" {
  name   = "shop-nightly"
  worker = takoform_module_worker.shop.uid
  cron   = "0 3 * * *"
}
