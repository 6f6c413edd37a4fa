import {
  to = takoform_resource.greeting
  id = "prod/greeting"
}
