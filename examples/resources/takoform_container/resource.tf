resource "takoform_container" "search" {
  name              = "search"
  image             = "images.example.com/shop/search@sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
  http_port         = 8080
  health_path       = "/health"
  workload_revision = "1"
  environment       = { LOG_LEVEL = "info" }
}
