# PHP-FPM, Puma, uWSGI and Gunicorn (through statsd).
metrics:
  phpfpm_up: up
  phpfpm_accepted_connections: {role: traffic, type: counter}
  phpfpm_active_processes: in_flight
  phpfpm_listen_queue: backlog
  phpfpm_listen_queue_length: capacity
  phpfpm_max_children_reached: {role: overload, type: counter}
  phpfpm_slow_requests: {role: latency, type: counter}
  phpfpm_{idle,total}_processes: occupancy
  phpfpm_*: ignored
  puma_{backlog,request_backlog}: backlog
  puma_busy_threads: {role: workers, limit: puma_max_threads}
  puma_max_threads: worker_limit
  puma_{running,running_threads,pool_capacity,thread_pool_capacity}: occupancy
  uwsgi_up: up
  uwsgi_listen_queue_length: backlog
  uwsgi_worker_requests: traffic
  uwsgi_worker_{exceptions,harakiri_count}: errors
  uwsgi_worker_average_response_time_seconds: latency
  uwsgi_worker_busy: in_flight
  gunicorn_requests: {role: traffic, type: counter}
  gunicorn_request_duration: latency
  gunicorn_workers: replicas
