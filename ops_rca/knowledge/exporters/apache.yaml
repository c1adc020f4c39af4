# apache_exporter, from mod_status.
metrics:
  apache_up: up
  apache_accesses: traffic
  apache_duration_ms: {role: time_spent}
  apache_sent_kilobytes: activity
  apache_workers:
    - {labels: state=busy, role: in_flight}
    - ignored
  apache_{connections,cpuload}: occupancy
  apache_*: ignored
