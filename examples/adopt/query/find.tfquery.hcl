list "takoform_resource" "all" {
  provider = takoform
  limit    = 10000 # The default is 100.
}
