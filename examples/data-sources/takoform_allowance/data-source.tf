data "takoform_allowance" "main" {
  id = "main" # defaults to the provider's allowance_id
}

output "available" {
  value = "${data.takoform_allowance.main.available_amount} ${data.takoform_allowance.main.asset}"
}
