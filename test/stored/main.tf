# The configuration that made the samples beside it, with version 0.1.0.

resource "takoform_topic" "orders" {
  name                = "orders"
  title               = "Orders"
  partition_count     = 4
  deletion_protection = "on"
  labels              = ["b", "a"]
  retention           = { max_days = 30 }
}

resource "takoform_static_site" "staff" {
  name                      = "staff"
  files                     = { "index.html" = "<h1>Staff only</h1>" }
  private_inputs_wo         = { PASSWORD = "open-sesame" }
  private_inputs_wo_version = 1
}

# Its Host echoed the private input in the output, so the state has "[redacted]" there.
resource "takoform_resource" "echoed" {
  form                      = "https://forms.test.example/Anything/1.0.0"
  name                      = "echoed"
  private_inputs_wo         = { PASSWORD = "echoed-password" }
  private_inputs_wo_version = 1
}

# Someone else put the token in the note, so the state has "[redacted]" there too.
resource "takoform_resource" "noted" {
  form = "https://forms.test.example/Anything/1.0.0"
  name = "noted"
  spec = { edition = 1, note = "none" }

  lifecycle {
    ignore_changes = [spec.note]
  }
}

# In the journal only: the run was killed while this create was in flight.
resource "takoform_resource" "killed" {
  form        = "https://forms.test.example/Anything/1.0.0"
  name_prefix = "killed-"
}
