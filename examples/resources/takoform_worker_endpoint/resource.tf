resource "takoform_module_worker" "shop" {
  name = "shop"
}

resource "takoform_worker_endpoint" "shop" {
  name   = "shop-endpoint"
  worker = takoform_module_worker.shop.uid
}

output "url" {
  value = takoform_worker_endpoint.shop.output.url
}
