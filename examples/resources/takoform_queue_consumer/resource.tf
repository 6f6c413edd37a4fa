resource "takoform_at_least_once_queue" "jobs" {
  name                      = "jobs"
  message_retention_seconds = 86400
}

# It needs a deployment, so it takes the Worker from that.
resource "takoform_queue_consumer" "jobs" {
  name   = "jobs-consumer"
  queue  = takoform_at_least_once_queue.jobs.uid
  worker = takoform_worker_deployment.shop.worker

  max_batch_size            = 10
  max_batch_timeout_seconds = 5
  max_concurrency           = 1
  max_retries               = 3
  retry_delay_seconds       = 30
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
  handlers    = ["queue"]

  lifecycle {
    create_before_destroy = true
  }
}

resource "takoform_worker_deployment" "shop" {
  name     = "shop-deployment"
  worker   = takoform_module_worker.shop.uid
  versions = [{ worker_version = takoform_worker_version.shop.uid, weight = 10000 }]
}
