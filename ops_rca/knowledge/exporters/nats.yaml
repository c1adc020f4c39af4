# prometheus-nats-exporter and nats-surveyor.
metrics:
  "{gnatsd,nats}_varz_connections": {role: connections, limit: [gnatsd_varz_max_connections, nats_varz_max_connections]}
  "{gnatsd,nats}_varz_max_connections": connection_limit
  "{gnatsd,nats}_varz_{in,out}_{msgs,bytes}": {role: activity, type: counter}
  "{gnatsd,nats}_varz_total_connections": {role: activity, type: counter}
  "{gnatsd,nats}_varz_slow_consumers": {role: mishaps, type: counter}
  "{gnatsd,nats}_varz_{mem,cpu,subscriptions,jetstream_stats_storage,jetstream_stats_memory}": occupancy
  "{gnatsd,nats}_varz_{max_payload,max_pending,jetstream_config_max_storage,jetstream_config_max_memory}": capacity
  "{gnatsd,nats}_connz_pending_bytes": pending
  "{gnatsd,nats}_connz_num_connections": occupancy
  "{gnatsd,nats}_healthz_status{,_value}": condition
  "{jetstream,nats}_consumer_num_{,ack_}pending": backlog
  "{jetstream,nats}_consumer_num_redelivered": redeliveries
  "{jetstream,nats}_consumer_ack_floor_consumer_seq": {role: work, type: counter}
  "{jetstream,nats}_consumer_delivered_consumer_seq": {role: activity, type: counter}
  "{jetstream,nats}_stream_last_seq": {role: enqueued, type: counter}
  "{jetstream,nats}_stream_total_{messages,bytes}": occupancy
  "{jetstream,nats}_server_max_{memory,storage}": capacity
  "{jetstream,nats}_{consumer,stream,server,account,varz,connz}_*": ignored
  nats_core_connection_count: connections
  nats_core_slow_consumer_count: {role: mishaps, type: counter}
  gnatsd_*: ignored
