resource "takoform_sqlite_migration_set" "orders" {
  name   = "orders-migrations"
  source = { directory = "${path.module}/migrations" }
}
