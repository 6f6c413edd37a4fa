data "takoform_offerings" "sites" {
  form = "https://forms.takoform.example/StaticSite/1.0.0"
}

# To accept an Offering's terms, copy its id and revision into a resource's `offering`.
output "offerings" {
  value = data.takoform_offerings.sites.offerings
}
