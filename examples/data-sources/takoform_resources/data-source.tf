data "takoform_resources" "sites" {
  form = "https://forms.takoform.example/StaticSite/1.0.0"
}

output "urls" {
  value = { for site in data.takoform_resources.sites.resources : site.name => jsondecode(site.output_json).url }
}
