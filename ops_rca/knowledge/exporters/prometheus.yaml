# What Prometheus adds to every scrape, and its own bookkeeping.
metrics:
  up: up
  scrape_*: ignored
  promhttp_*: ignored
  prometheus_*: ignored
  telemetry_scrape_*: ignored
  net_conntrack_*: ignored
  ALERTS{,_FOR_STATE}: ignored
