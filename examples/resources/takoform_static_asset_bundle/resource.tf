resource "takoform_static_asset_bundle" "shop" {
  name_prefix = "shop-assets-"
  source = {
    directory   = "${path.module}/public"
    exclude     = ["*.map"]
    media_types = { "apple-app-site-association" = "application/json" }
  }
}
