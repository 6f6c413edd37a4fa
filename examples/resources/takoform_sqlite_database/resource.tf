resource "takoform_sqlite_database" "orders" {
  name = "orders"
}
