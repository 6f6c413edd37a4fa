resource "takoform_object_bucket" "uploads" {
  name = "uploads"
}
