resource "takoform_sqlite_database" "orders" {
  name = "orders"
}

resource "takoform_sqlite_migration_set" "orders" {
  name   = "orders-migrations"
  source = { directory = "${path.module}/migrations" }
}

resource "takoform_sqlite_migration_application" "orders" {
  name          = "orders-schema"
  database      = takoform_sqlite_database.orders.uid
  migration_set = takoform_sqlite_migration_set.orders.uid
}
