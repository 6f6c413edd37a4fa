data "takoform_artifact" "code" {
  kind      = "WorkerBundle"
  directory = "${path.module}/src"
  base_url  = "https://cdn.example.com/shop"
}

# Upload each file, and manifest_json under manifest_key, before a Resource refers to the artifact.
output "uploads" {
  value = { for file in data.takoform_artifact.code.files : file.key => file.source }
}
