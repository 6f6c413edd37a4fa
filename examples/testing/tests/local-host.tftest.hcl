# Needs `takoform host --simulate-edge`, started in the module's directory.
provider "takoform" {
  endpoint       = jsondecode(file(".takoform-host/connection.json")).endpoint
  space          = jsondecode(file(".takoform-host/connection.json")).space
  token          = jsondecode(file(".takoform-host/connection.json")).token
  ca_file        = jsondecode(file(".takoform-host/connection.json")).caFile
  artifact_store = jsondecode(file(".takoform-host/connection.json")).artifactStore
}

run "payments" {
  module {
    source = "./tests/payments"
  }
}

run "canary" {
  variables {
    canary_percent = 10
  }

  assert {
    condition     = startswith(takoform_worker_version.canary[0].vars.payments, "https://127.0.0.1:")
    error_message = "The code is not told where payments are made."
  }

  assert {
    condition     = length(takoform_worker_deployment.this.observed.selectedVersions) == 2
    error_message = "The Host does not serve both Versions."
  }
}
