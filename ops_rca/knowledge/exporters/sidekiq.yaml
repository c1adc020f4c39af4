# sidekiq-prometheus-exporter, yabeda-sidekiq and prometheus_exporter.
metrics:
  sidekiq_{processed_jobs,jobs_executed,jobs_success,jobs}_total: work
  sidekiq_{failed_jobs,jobs_failed}: errors
  sidekiq_jobs_enqueued: published
  sidekiq_{enqueued_jobs,queue_enqueued_jobs,jobs_waiting_count,queue_backlog,queue_size,stats_enqueued}: backlog
  sidekiq_queue_latency{,_seconds}: {role: lag, unit: s}
  sidekiq_{retry_jobs,jobs_retry_count,stats_retry_size}: {role: retries, type: gauge}
  sidekiq_{dead_jobs,jobs_dead_count,stats_dead_size}: {role: errors, type: counter}
  sidekiq_{scheduled_jobs,jobs_scheduled_count}: pending
  sidekiq_{busy_workers,active_workers_count,process_busy}: {role: workers, limit: [sidekiq_workers, sidekiq_process_concurrency]}
  sidekiq_{workers,process_concurrency}: worker_limit
  sidekiq_{processes,active_processes}: consumers
  sidekiq_job_{runtime,duration}_seconds: job_duration
  sidekiq_queue_max_processing_time_seconds: time_spent
  sidekiq_{scheduler,cron}_*: ignored
