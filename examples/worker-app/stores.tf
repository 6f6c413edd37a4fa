# A version binds these, so they inherit its create_before_destroy, and a replacement needs a name of its own.
# A store keeps the name that it has when the application gets another.

resource "takoform_edge_kv_namespace" "cache" {
  count               = var.kv == null ? 0 : 1
  name_prefix         = "${var.name}-cache-"
  deletion_protection = var.deletion_protection

  lifecycle {
    ignore_changes = [name_prefix]
  }
}

resource "takoform_sqlite_database" "main" {
  count               = var.database == null ? 0 : 1
  name_prefix         = "${var.name}-db-"
  deletion_protection = var.deletion_protection

  lifecycle {
    ignore_changes = [name_prefix]
  }
}

resource "takoform_at_least_once_queue" "jobs" {
  count                     = var.queue == null ? 0 : 1
  name_prefix               = "${var.name}-jobs-"
  message_retention_seconds = 345600
  deletion_protection       = var.deletion_protection

  lifecycle {
    ignore_changes = [name_prefix]
  }
}

# The migrations belong to no release, so a rollback leaves them alone. A new set replaces these two, and nothing is
# undone, because the database keeps the ledger.
resource "takoform_sqlite_migration_set" "this" {
  count    = var.migrations == null ? 0 : 1
  name     = "${var.name}-migrations"
  artifact = try({ url = var.migrations.url, sha256 = var.migrations.sha256 }, null)
  source = try({
    directory = tostring(var.migrations)
    include   = var.include
    exclude   = var.exclude
  }, null)
}

resource "takoform_sqlite_migration_application" "this" {
  count         = length(takoform_sqlite_migration_set.this)
  name          = "${var.name}-schema"
  database      = takoform_sqlite_database.main[0].uid
  migration_set = takoform_sqlite_migration_set.this[0].uid
}
