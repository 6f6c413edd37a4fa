data "takoform_host" "this" {}

output "takes_private_inputs" {
  value = data.takoform_host.this.capabilities.private_inputs
}
