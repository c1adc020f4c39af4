# beanstalkd_exporter.
metrics:
  beanstalkd_up: up
  beanstalkd_cmd_put: {role: enqueued, type: counter}
  beanstalkd_cmd_delete: {role: work, type: counter}
  beanstalkd_cmd_release: {role: redeliveries, type: counter}
  beanstalkd_job_timeouts: {role: timeouts, type: counter}
  beanstalkd_current_connections: connections
  beanstalkd_{,tube_}current_jobs_ready: backlog
  beanstalkd_{,tube_}current_jobs_{delayed,buried}: pending
  beanstalkd_{,tube_}current_{jobs_reserved,waiting}: occupancy
  beanstalkd_tube_current_watching: consumers
  beanstalkd_*: ignored
