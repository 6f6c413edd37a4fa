resource "takoform_key_value_entry" "greeting" {
  name  = "greeting"
  key   = "greeting"
  value = "hello"
}
