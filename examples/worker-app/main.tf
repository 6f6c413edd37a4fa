terraform {
  required_version = ">= 1.11"

  required_providers {
    takoform = { source = "terraform.local/takoform/takoform" }
  }
}

locals {
  percent_left = 100 - sum(concat([0], values(var.releases)[*].percent))
  releases = merge(var.releases, var.code == null ? {} : {
    main = { code = var.code, artifact = null, assets = null, percent = local.percent_left }
  })

  # Whether an ephemeral value is null is ephemeral too, but whether an expression works is not.
  has_api_key     = can(coalesce(var.api_key))
  secret_versions = merge(local.has_api_key ? { API_KEY = var.api_key_version } : {}, var.secret_versions)

  uids = merge(var.bindings, {
    kv        = merge(var.bindings.kv, { for store in takoform_edge_kv_namespace.cache : var.kv => store.uid })
    databases = merge(var.bindings.databases, { for store in takoform_sqlite_database.main : var.database => store.uid })
    queues    = merge(var.bindings.queues, { for store in takoform_at_least_once_queue.jobs : var.queue => store.uid })
  })
  bindings = {
    for kind, uids in local.uids :
    kind => length(uids) == 0 ? null : [for name, uid in uids : { name = name, resource = uid }]
  }
}

resource "takoform_module_worker" "this" {
  name = var.name
}

resource "takoform_worker_bundle" "this" {
  for_each    = local.releases
  name_prefix = "${var.name}-code-"
  artifact    = each.value.artifact
  source = each.value.artifact != null ? null : {
    directory  = each.value.code
    entrypoint = var.entrypoint
    include    = var.include
    exclude    = var.exclude
  }
}

resource "takoform_static_asset_bundle" "this" {
  for_each    = { for label, release in local.releases : label => release if var.assets != null || release.assets != null }
  name_prefix = "${var.name}-assets-"
  source = {
    directory = coalesce(each.value.assets, var.assets)
    include   = var.include
    exclude   = var.exclude
  }
}

resource "takoform_worker_version" "this" {
  for_each    = local.releases
  name_prefix = "${var.name}-version-"
  worker      = takoform_module_worker.this.uid
  bundle      = takoform_worker_bundle.this[each.key].uid
  handlers    = var.handlers
  vars        = var.vars

  assets = !contains(keys(takoform_static_asset_bundle.this), each.key) ? null : {
    bundle             = takoform_static_asset_bundle.this[each.key].uid
    run_worker_first   = false
    not_found_handling = var.single_page_application ? "single_page_application" : "none"
  }

  kv_bindings             = local.bindings.kv
  sqlite_bindings         = local.bindings.databases
  queue_producer_bindings = local.bindings.queues
  bucket_bindings         = local.bindings.buckets
  service_bindings        = local.bindings.services

  required_sensitive_vars   = keys(local.secret_versions)
  private_inputs_wo         = merge(local.has_api_key ? { API_KEY = var.api_key } : {}, var.secrets)
  private_inputs_wo_version = try(sum(values(local.secret_versions)), null)

  # Any change replaces a version, and the old one serves until the deployment has switched. Both exist for that
  # time, which is why versions and their bundles have generated names.
  lifecycle {
    create_before_destroy = true
  }
}

resource "takoform_worker_deployment" "this" {
  name   = "${var.name}-deployment"
  worker = takoform_module_worker.this.uid
  versions = [
    for label, release in local.releases :
    { worker_version = takoform_worker_version.this[label].uid, weight = floor(release.percent * 100 + 0.5) }
    if release.percent > 0
  ]

  # The schema goes before the traffic. On the version, this would pass create_before_destroy on to the migrations.
  depends_on = [takoform_sqlite_migration_application.this]
}

# These three need a deployment but do not refer to one, so they take the Worker from it.
resource "takoform_worker_endpoint" "this" {
  name   = "${var.name}-endpoint"
  worker = takoform_worker_deployment.this.worker
}

resource "takoform_worker_cron_trigger" "this" {
  count  = contains(var.handlers, "scheduled") ? 1 : 0
  name   = "${var.name}-cron"
  worker = takoform_worker_deployment.this.worker
  cron   = var.cron
}

resource "takoform_queue_consumer" "jobs" {
  count                     = contains(var.handlers, "queue") ? 1 : 0
  name                      = "${var.name}-consumer"
  worker                    = takoform_worker_deployment.this.worker
  queue                     = takoform_at_least_once_queue.jobs[0].uid
  max_batch_size            = 10
  max_batch_timeout_seconds = 5
  max_concurrency           = 1
  max_retries               = 3
  retry_delay_seconds       = 30
}
