# celery-exporter and Flower.
metrics:
  celery_worker_up: up
  celery_task_sent: published
  celery_task_{received,started,succeeded}: work
  celery_task_{failed,rejected}: errors
  celery_task_revoked: mishaps
  celery_task_retried: retries
  celery_task_runtime{,_seconds}: {role: latency, unit: s}
  celery_queue_length: backlog
  celery_worker_tasks_active: in_flight
  celery_active_{consumer,worker,process}_count: consumers
  flower_worker_online: up
  flower_events:
    - {labels: type=task-failed, role: errors}
    - {labels: type=task-retried, role: retries}
    - {labels: type=task-succeeded, role: work}
    - activity
  flower_task_runtime_seconds: latency
  flower_task_prefetch_time_seconds: lag
  flower_worker_number_of_currently_executing_tasks: in_flight
