output "url" {
  description = "The Worker's address. No release changes it."
  value       = takoform_worker_endpoint.this.output.url
}

output "uids" {
  description = "The Worker's UID and those of its stores, to bind elsewhere. A store that is turned off has null."
  value = {
    worker   = takoform_worker_deployment.this.worker
    kv       = one(takoform_edge_kv_namespace.cache[*].uid)
    database = one(takoform_sqlite_database.main[*].uid)
    queue    = one(takoform_at_least_once_queue.jobs[*].uid)
  }
}
