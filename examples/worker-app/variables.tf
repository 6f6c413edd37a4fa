variable "name" {
  description = "Starts the name of every Resource. Names are unique within a Space across all kinds."
  type        = string
}

variable "code" {
  description = "The directory of the Worker's built code. It takes the traffic that releases leave."
  type        = string
  default     = null
}

variable "entrypoint" {
  description = "The main module's path in each directory of code. It may be left out where it is obvious."
  type        = string
  default     = null
}

variable "handlers" {
  description = "What the code exports. \"queue\" adds a consumer of the queue, and \"scheduled\" a cron trigger."
  type        = list(string)
  default     = ["fetch", "queue", "scheduled"]
  nullable    = false

  validation {
    condition     = var.queue != null || !contains(var.handlers, "queue")
    error_message = "With queue = null there is nothing to consume. Set handlers without \"queue\"."
  }
}

variable "assets" {
  description = "The directory of public files, which are served before the code runs."
  type        = string
  default     = null
}

variable "single_page_application" {
  description = "Respond with index.html where no asset matches."
  type        = bool
  default     = false
}

variable "migrations" {
  description = "The directory of the database's complete history, or a published { url, sha256 }. Only ever append to it."
  type        = any
  default     = null

  validation {
    condition     = var.migrations == null || var.database != null
    error_message = "With database = null there is nothing to migrate. Remove migrations."
  }
}

variable "exclude" {
  description = "Patterns of files to leave out of each directory."
  type        = list(string)
  default     = null
}

variable "include" {
  description = "Patterns of the files to publish from each directory."
  type        = list(string)
  default     = null
}

variable "releases" {
  description = "Canaries, by a label of your choice. One at 0 percent stands by. Without code, they add up to 100."
  type = map(object({
    code     = optional(string)
    artifact = optional(object({ url = string, sha256 = string }))
    assets   = optional(string)
    percent  = optional(number, 100)
  }))
  default = {}

  validation {
    condition     = alltrue([for release in var.releases : (release.code == null) != (release.artifact == null)])
    error_message = "Give each release either code, a directory, or artifact, a manifest that is published already."
  }

  validation {
    condition     = var.code == null || !contains(keys(var.releases), "main")
    error_message = "The release of code has the label \"main\". Choose another."
  }

  validation {
    condition = alltrue([for release in var.releases : release.percent >= 0]) && contains(
      var.code == null ? [0] : [0, 1],
      signum(100 - sum(concat([0], values(var.releases)[*].percent))),
    )
    error_message = "Set code, and give releases at most 100 percent in all. Without code, they must add up to 100."
  }
}

variable "vars" {
  description = "Public settings on the Worker's env."
  type        = any
  default     = {}
}

variable "secrets" {
  description = "Secrets on the Worker's env. They are needed whenever a version is created."
  type        = map(string)
  default     = {}
  ephemeral   = true
}

variable "secret_versions" {
  description = "A number for each of secrets. Raise it to roll out a new value."
  type        = map(number)
  default     = {}

  validation {
    condition     = keys(var.secret_versions) == keys(var.secrets)
    error_message = "secrets and secret_versions need the same names, as in secret_versions = { API_KEY = 1 }."
  }
}

variable "api_key" {
  description = "Short for the secret API_KEY."
  type        = string
  default     = null
  ephemeral   = true
  sensitive   = true
}

variable "api_key_version" {
  description = "Raise it to roll out a new api_key."
  type        = number
  default     = 1
}

variable "kv" {
  description = "The name on env of the module's KV namespace. null deletes the namespace."
  type        = string
  default     = "CACHE"
}

variable "database" {
  description = "The name on env of the module's SQLite database. null deletes the database."
  type        = string
  default     = "DB"
}

variable "queue" {
  description = "The name on env of the module's queue. null deletes the queue."
  type        = string
  default     = "JOBS"
}

variable "deletion_protection" {
  description = "true prevents the deletion of the KV namespace, the database and the queue."
  type        = bool
  default     = null
}

variable "bindings" {
  description = "Resources of your own: the UID for each name on env."
  type = object({
    kv        = optional(map(string), {})
    databases = optional(map(string), {})
    queues    = optional(map(string), {})
    buckets   = optional(map(string), {})
    services  = optional(map(string), {})
  })
  default = {}
}

variable "cron" {
  description = "When the Worker's scheduled handler runs, in UTC."
  type        = string
  default     = "0 3 * * *"
}
