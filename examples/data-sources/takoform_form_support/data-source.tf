data "takoform_form_support" "sites" {
  form = "https://forms.takoform.example/StaticSite/1.0.0"
}

output "has_sites" {
  value = data.takoform_form_support.sites.supported
}
