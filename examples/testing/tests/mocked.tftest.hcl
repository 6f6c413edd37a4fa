# The block is the output of `takoform mocks takoform_worker_endpoint takoform_interface`.
mock_provider "takoform" {
  mock_resource "takoform_worker_endpoint" {
    defaults = {
      generation          = 1
      observed_generation = 1
      observed_at         = "2000-01-01T00:00:00Z"
      phase               = "idle"
      offering_price      = "1.00 USD per create, excluding tax"
      output              = { hostname = "mock.example", url = "https://mock.example/" }
      observed            = { activeDeploymentRouteReady = true, tlsReady = true }
    }
  }

  mock_data "takoform_interface" {
    defaults = {
      origin        = "definition"
      resource_uri  = "https://mock.example/"
      document      = { title = "Static site", methods = ["GET", "HEAD"] }
      document_json = "{\"methods\":[\"GET\",\"HEAD\"],\"title\":\"Static site\"}"
      values = {
        url          = "https://mock.example/"
        queueName    = "mock"
        endpoint     = "https://mock.example/"
        resource_uri = "https://mock.example/"
      }
      values_json = "{\"endpoint\":\"https://mock.example/\",\"queueName\":\"mock\",\"resource_uri\":\"https://mock.example/\",\"url\":\"https://mock.example/\"}"
    }
  }
}

run "finds_the_other_team" {
  assert {
    condition     = takoform_worker_version.stable.vars.payments == "https://mock.example/"
    error_message = "The code is not told where payments are made."
  }

  assert {
    condition     = output.url == "https://mock.example/"
    error_message = "The output is not the Endpoint's address."
  }
}

run "canary" {
  variables {
    canary_percent = 10
  }

  # OpenTofu gives all resources of a type one UID, and a Deployment cannot list a Version twice.
  override_resource {
    target = takoform_worker_version.canary
    values = { uid = "mock-canary" }
  }

  assert {
    condition     = takoform_worker_deployment.this.versions[1] == { worker_version = "mock-canary", weight = 1000 }
    error_message = "The canary does not get a tenth of the traffic."
  }
}
