# The configuration of state.json. test/stored-formats/samples.ts has the steps that produced the samples.

resource "takoform_topic" "orders" {
  name                = "orders"
  title               = "Orders"
  partition_count     = 4
  cleanup_policy      = "on"
  labels              = ["b", "a"]
  headers             = { team = "shop" }
  retention           = { max_days = 30 }
  deletion_protection = true
}

resource "takoform_static_site" "staff" {
  name                      = "staff"
  files                     = { "index.html" = "<h1>Staff only</h1>" }
  private_inputs_wo         = { PASSWORD = "sample-password" }
  private_inputs_wo_version = 1
}

# An external client changed spec.key and wrote the token to spec.out: `drift`, `omitted` and `unsearched`.
resource "takoform_resource" "drifted" {
  form                      = "https://forms.test.example/Anything/1.0.0"
  name                      = "drifted"
  spec                      = { key = 9007199254740993, out = "none" }
  replace_on_change         = ["/key"]
  private_inputs_wo         = { PASSWORD = "sample-password" }
  private_inputs_wo_version = 1

  lifecycle {
    ignore_changes = [spec]
  }
}

# Added with `terraform import`: `imported`.
resource "takoform_resource" "imported" {
  form = "https://forms.test.example/Anything/1.0.0"
  name = "imported"
}

# Its create Operation failed, so it is tainted: `failure`.
resource "takoform_resource" "failed" {
  form = "https://forms.test.example/Anything/1.0.0"
  name = "failed"
}

# Its create timed out before `wait_for` was met, so it is tainted: `awaiting`.
resource "takoform_resource" "unready" {
  form     = "https://forms.test.example/Anything/1.0.0"
  name     = "unready"
  wait_for = { "/ready" = false }

  timeouts {
    create = "3s"
  }
}
