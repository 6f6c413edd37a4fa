resource "takoform_edge_kv_namespace" "cache" {
  name = "cache"
}
