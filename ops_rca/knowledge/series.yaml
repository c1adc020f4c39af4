# Series to roles; the first rule that matches wins.
#   match   a regular expression, searched in the name as lower-case words joined by _ (ifHCInOctets: if_hc_in_octets)
#   labels  one searched in the labels, as lower-case `key=value` pairs joined by commas
#   read    how to read the value: is_one, is_six, is_eight (1 when equal, else 0), age, not_expired, changes, negated
version: 1
series:
  # Bookkeeping of exporters and runtimes
  - {match: '^go_sql_in_use_connections', role: pool}
  - {match: '^go_sql_max_open_connections', role: pool_limit}
  - {match: '^go_sql_wait_', role: wait}
  - {match: '^(go|erlang|promhttp|scrape|telemetry_scrape|python|net_conntrack|prometheus)_|_(info|created)$|_scrapes?(_|$)', role: ignored}
  - {match: '^(process|container)_start_time_seconds$|^node_boot_time', role: restarts, read: changes}
  - {match: '^process_open_fds$|^process_files_open', role: open_files}
  - {match: '^process_max_fds$|^process_files_max', role: file_limit}
  - {match: '^node_nf_conntrack_entries$', role: table}
  - {match: '^node_nf_conntrack_entries_limit$', role: table_limit}
  - {match: '^nodejs_eventloop_lag_(mean|p99)', role: throttling}
  - {match: '^nodejs_active_requests|^nodejs_(?!active_handles_total|heap_size_used)|_exporter_|^node_filefd_', role: ignored}
  - {match: '^process_virtual_memory|^node_time_|^node_timex_(?!offset)|^container_last_seen|uptime|last_change|^sys_up_time', role: ignored}
  - {match: '^((?!link|port|interface|bgp|ospf|isis|ping|icmp)[a-z]+_|celery_worker_)?up$', role: up}

  # Proxies. A label that names a backend makes a series testimony about it.
  - {match: '^haproxy_(backend|server)_(status|up)$', labels: 'state=(?!up)', role: ignored}
  - {match: '^haproxy_(server_(status|up)|backend_(status|up|active_servers))$|^traefik_service_server_up$|^caddy_reverse_proxy_upstreams_healthy$', role: replicas}
  - {match: '^haproxy_(backend|server)_http_responses_total$|^traefik_service_requests_total$', labels: 'code=(5|429)', role: call_errors}
  - {match: '^haproxy_(backend|server)_(connection|response)_errors_total$', role: call_errors}
  - {match: '^haproxy_(backend|server)_response_time_average|^traefik_service_request_duration', role: call_latency}
  - {match: '^haproxy_backend_http_responses_total$|^traefik_service_requests_total$', role: work}
  - {match: '^haproxy_backend_current_queue$', role: wait}
  - {match: '^haproxy_frontend_current_sessions$|^nginx_connections_active$', role: in_flight}
  - {match: '^haproxy_frontend_limit_sessions$', role: connection_limit}
  - {match: '^haproxy_frontend_requests_denied', role: rate_limited}
  - {match: '^haproxy_(?!frontend_http_responses_total|backend_retry_warnings)|^nginx_connections_|^traefik_(config|\w+_bytes)|^caddy_(admin|config|http_\w+_size)', role: ignored}
  - {match: '^apache_accesses_total$', role: traffic}
  - {match: '^apache_workers$', labels: 'busy', role: in_flight}
  - {match: '^apache_', role: ignored}

  # PostgreSQL, PgBouncer, MySQL, Redis
  - {match: '^(pg_settings|mysql_global_variables)_max_connections$|^redis_(config_maxclients|max_clients)$|^pgbouncer_config_max_client_conn|^memcached_max_connections', role: connection_limit}
  - {match: '^pgbouncer_databases_(database_)?pool_size$', role: pool_limit}
  - {match: '^pg_settings_|^mysql_global_variables_|^pgbouncer_(config|databases)_|^pgbouncer_pools_server_(?!active)', role: ignored}
  - {match: '^pg_stat_database_numbackends$|^mysql_global_status_threads_connected$|^redis_connected_clients$|^pgbouncer_pools_client_active|^memcached_current_connections', role: connections}
  - {match: '^pg_stat_activity_count$', labels: 'wait_event_type=lock', role: locks}
  - {match: '^pg_stat_activity_count$|^mysql_global_status_threads_running$|^redis_blocked_clients$', role: in_flight}
  - {match: '^pg_locks_count$|^pg_stat_activity_max_tx_duration$|row_lock_current_waits', role: locks}
  - {match: '^pg_stat_database_deadlocks|row_lock_(waits|time)|table_locks_waited', role: lock_timeouts, type: counter}
  - {match: '^redis_(errors_total|commands_(failed|rejected)_calls)', role: errors, type: counter}
  - {match: '^redis_commands_duration|^pgbouncer_stats_queries_duration', role: latency}
  - {match: '^pgbouncer_stats_(client_wait|waiting_duration)', role: wait, type: counter}
  - {match: '^pg_stat_database_xact_commit|^mysql_global_status_(questions|queries|commands_total)$|^redis_commands|^pgbouncer_stats_(queries|sql_transactions)', role: traffic, type: counter}
  - {match: '^pg_stat_database_xact_rollback|^mysql_global_status_aborted_clients', role: work, type: counter}
  - {match: '^mysql_global_status_connection_errors', labels: 'error=(?!max_conn)', role: errors, type: counter}
  - {match: '^mysql_global_status_connection_errors|^redis_rejected_connections', role: refusals, type: counter}
  - {match: '^mysql_global_status_(aborted_connects|access_denied_errors)', role: errors, type: counter}
  - {match: '^mysql_global_status_slow_queries', role: latency, type: counter}
  - {match: '^pg_replication_lag|^mysql_slave_status_seconds_behind', role: lag}
  - {match: '^pg_database_size', role: ignored}
  - {match: '^pg_stat_', role: ignored}
  - {match: '^pgbouncer_pools_(client_waiting|client_maxwait)', role: wait}
  - {match: '^pgbouncer_pools_server_active', role: pool}
  - {match: '^redis_keyspace_misses|^redis_(evicted|expired)_keys|cache_miss|cache_evict|memcached_items_evicted', role: cache_misses}
  - {match: 'cache|memcached_commands', labels: '=miss', role: cache_misses}
  - {match: '^redis_keyspace_hits|cache_hits(_total)?$', role: work}
  - {match: '(^|_)hit_(ratio|rate|percent)', role: cache_hits}
  - {match: '^redis_db_keys$|^memcached_current_items$', role: cache_size}
  - {match: '^redis_memory_max_bytes$', role: memory_limit}
  - {match: '^redis_memory_used_bytes$', role: memory}
  - {match: '^redis_key_size$', role: backlog}
  - {match: '^memcached_commands_total', role: traffic}
  - {match: '^(redis|memcached|mysql_global_status|mysql_info_schema|pgbouncer_stats)_(?!cpu_(sys|user)_seconds)', role: ignored}

  # etcd
  - {match: '^etcd_mvcc_db_total_size_in_bytes$', role: disk}
  - {match: '^etcd_server_quota_backend_bytes$', role: disk_limit}
  - {match: '^etcd_server_has_leader$', role: up}
  - {match: '^etcd_disk_(wal_fsync|backend_commit)_duration', role: disk_io}
  - {match: '^etcd_mvcc_(put|range|txn)_total$', role: traffic}
  - {match: '^etcd_(?!server_(proposals_failed|slow_apply|request_duration))', role: ignored}

  # NATS, RabbitMQ, Kafka, Celery
  - {match: '^(jetstream|nats)_consumer_num_redelivered', role: redeliveries}
  - {match: '^(jetstream|nats)_consumer_num_(ack_)?pending', role: backlog}
  - {match: '^(jetstream|nats)_stream_last_seq', role: enqueued, type: counter}
  - {match: '^(jetstream|nats)_consumer_ack_floor_consumer_seq', role: work, type: counter}
  - {match: '^(jetstream|nats)_(consumer|stream|server|account)_|^gnatsd_(?!varz_(max_)?connections$)', role: ignored}
  - {match: '^rabbitmq_.*(redelivered|dead_lettered)', role: redeliveries}
  - {match: '^kafka_(topic_partition_current_offset|server_brokertopicmetrics_messagesin)|^rabbitmq_.*published', labels: 'retry|dlq|dlt|dead', role: redeliveries, type: counter}
  - {match: '^kafka_(topic_partition_current_offset|server_brokertopicmetrics_messagesin)|^rabbitmq_.*messages_(published|received)_total$', role: enqueued, type: counter}
  - {match: '^rabbitmq_queue_messages(_ready|_unacked|_unacknowledged)?$|^kafka_consumergroup_lag|^celery_queue_length$', role: backlog}
  - {match: '^rabbitmq_(queue_)?consumers$|^kafka_consumergroup_members$|^celery_active_(consumer|worker)_count$', role: consumers}
  - {match: '^rabbitmq_.*messages_(acked|acknowledged|delivered(_ack)?)_total$|^kafka_consumergroup_current_offset', role: work, type: counter}
  - {match: '^rabbitmq_alarms_memory', role: memory_errors, type: gauge}
  - {match: '^rabbitmq_alarms_free_disk', role: disk_errors, type: gauge}
  - {match: '^rabbitmq_disk_space_available_bytes$', role: disk_free}
  - {match: '^rabbitmq_process_resident_memory_bytes$', role: memory}
  - {match: '^rabbitmq_resident_memory_limit_bytes$', role: memory_limit}
  - {match: '^rabbitmq_', role: ignored}
  - {match: 'rebalanc|partitions?_(revoked|lost)', role: rebalances}
  - {match: '^beanstalkd_cmd_put$', role: enqueued, type: counter}
  - {match: '^beanstalkd_cmd_delete$', role: work, type: counter}
  - {match: '^beanstalkd_tube_current_watching$', role: consumers}
  - {match: '^celery_task_sent', role: published}
  - {match: '^celery_task_(received|started|succeeded)', role: work}
  - {match: '^celery_task_runtime', role: latency}

  # HikariCP, Micrometer and other client pools
  - {match: '^(hikaricp|jdbc)_connections_max$|pool_(max|size|limit|capacity)|max_pool|max_open_connections', role: pool_limit}
  - {match: '^(hikaricp|jdbc)_connections(_idle|_min)?$', role: ignored}
  - {match: 'pool|connections', labels: '=(idle|free|available)', role: ignored}
  - {match: '^hikaricp_connections_timeout', role: wait, type: counter}
  - {match: '^hikaricp_connections_(pending|acquire)|(conn|connections?|pool)_(wait|pending|acquire)', role: wait}
  - {match: '^(hikaricp|jdbc)_connections_active$|pool_(connections|active|in_use|used|usage)|in_use_connections|db_client_connections?_(usage|count)', role: pool}
  - {match: '^hikaricp_connections_(usage|creation)', role: call_latency}
  - {match: '^resilience4j_retry_calls', labels: 'without_retry', role: work}
  - {match: '^jvm_gc_|(^|_)gc_(pause|time|duration)', role: gc}
  - {match: '^jvm_memory_max_bytes$', role: memory_limit}
  - {match: '^jvm_(memory_committed|classes|buffer)', role: ignored}
  - {match: '^logback_events', labels: 'level=(?!error)', role: ignored}

  # cAdvisor, kube-state-metrics, node-exporter
  - {match: '^container_cpu_cfs_periods|^container_spec_cpu_(period|shares|quota)|^kube_.*_requests|^kube_.*_(labels|owner|generation)$', role: ignored}
  - {match: 'throttl.*(cpu|period|seconds)|cpu.*throttl|^node_pressure_cpu', role: throttling}
  - {match: '^kube_pod_container_resource_limits', labels: 'resource=cpu', role: cpu_limit}
  - {match: '^kube_pod_container_resource_limits', labels: 'resource=memory', role: memory_limit}
  - {match: '^kube_pod_container_status_(last_)?terminated_reason$', labels: 'oomkilled', role: memory_errors, type: gauge}
  - {match: '^kube_pod_container_status_(waiting|(last_)?terminated)_reason$', role: crashes, type: gauge}
  - {match: '^kube_(pod_status_ready|node_status_condition)$', labels: '(condition|status)=(false|unknown)|pressure|unavailable', role: ignored}
  - {match: '^kube_(deployment|statefulset)_status_replicas_(available|ready)$|^kube_pod_(container_)?status_ready$|^kube_node_status_condition$', role: replicas}
  - {match: '^node_cpu_seconds_total$', labels: 'mode=idle', role: ignored}
  - {match: '^node_cpu_seconds_total$', labels: 'mode=iowait', role: disk_io}
  - {match: '^node_(cpu_seconds_total|load1|load5)$', role: cpu}
  - {match: '^node_memory_mem_available', role: memory_free}
  - {match: '^node_memory_|^node_load15$|^node_filesystem_(files|files_free|free_bytes|readonly|device_error)$', role: ignored}
  - {match: '^node_filesystem_size_bytes$|^kubelet_volume_stats_capacity_bytes$|^container_fs_limit_bytes$', role: disk_limit}
  - {match: '^node_(cpu|mem|memory|network)_.*(usage|_bytes$)(?<!mtu_bytes)(?<!speed_bytes)', role: host}
  - {match: '(^|_)oom', role: memory_errors}
  - {match: '^node_netstat_.*(frag_fails|too_bigs?)|frag(mentation)?_(fail|need)|too_(big|long)|giants?(_|$)|oversize|mtu_(exceed|drop)|length_err', role: too_big, type: counter}
  - {match: '^node_netstat_.*(retrans|timeouts|attempt_fails)|retransmi', role: retransmits}
  - {match: '^node_netstat_.*no_routes', role: no_route, type: counter}
  - {match: '^node_netstat_.*(discards|listen_drops|listen_overflows)', role: drops, type: counter}
  - {match: '^node_netstat_tcp_curr_estab$', role: in_flight}
  - {match: '^node_netstat_ip_forw_datagrams$', role: bytes, type: counter}
  - {match: '^node_netstat_', role: ignored}
  - {match: '^node_network_(up|carrier)$', role: link_state}
  - {match: '^node_network_carrier_down_changes|^node_network_carrier_changes|carrier_transitions|(link|interface|port)_flaps?', role: link_down}
  - {match: '^node_network_(receive|transmit)_bytes_total$', role: link_traffic}
  - {match: '^node_network_(?!mtu|speed|(receive|transmit)_(drop|errs|frame))', role: ignored}
  - {match: '^(nft|iptables|firewall|acl).*bytes', role: ignored}
  - {match: '^(nft|iptables|firewall|acl)', labels: '=(accept|permit|allow)', role: ignored}
  - {match: '^(nft|iptables)', labels: 'chain=output', role: drops}
  - {match: '^(nftables|iptables)_rule|(^|_)(acl|firewall|filter)_.*(den|drop|discard|match|hit|packets)', role: denied}

  # Blackbox probes
  - {match: '(ssl|tls|cert|certificate|x509).*(expir|not_after).*|cert_not_after', role: certificate, read: not_expired}
  - {match: '^probe_success$|^(ping|icmp)_(success|up|reachable)$', role: probe}
  - {match: '^probe_(duration|http_duration|icmp_duration|dns_lookup_time)', role: call_latency}
  - {match: '^probe_', role: ignored}

  # SNMP IF-MIB, OpenConfig and routing daemons
  - {match: 'admin_(status|state)$', role: admin_state, read: is_one}
  - {match: 'admin_down', role: admin_state, read: negated}
  - {match: 'oper_(status|state)$', role: link_state, read: is_one}
  - {match: '(link|interface|port)_(up|state|status)$', role: link_state}
  - {match: '(^|_)mtu(_|$)', role: mtu}
  - {match: '^if_(high_)?speed$|^node_network_speed_bytes$|(port|link|interface)_speed', role: link_speed}
  - {match: '(rx|receive|input)_(optical_|laser_)?power|optical_(rx|power)|(^|_)dbm$', role: optical_power}
  - {match: '^ent_(phy_)?sensor_value$', labels: '(receive|rx) power', role: optical_power}
  - {match: 'vlan.*(mismatch|drop|discard|error)|unknown_vlan', role: vlan_errors}
  - {match: '(^|_)(pvid|vlan|vlan_id)$', role: vlan}
  - {match: '(^|_)(crc|fcs|symbol)(_|$)|^if_in_errors$|(^|_)(in|input)_errors|receive_(errs|frame)', role: link_errors}
  - {match: 'no_routes?(_|$)|null_(route|packets)|black_?hole|unreachable_packets', role: no_route}
  - {match: '(tail|queue|qdisc|wred|buffer)_?(drop|discard|overlimit)', role: congestion}
  - {match: '^bgp_peer_state$|^cbgp_peer2?_state$', role: bgp_state, read: is_six}
  - {match: '^ospf_nbr_state$', role: ospf_state, read: is_eight}
  - {match: 'prefix(es)?_(received|accepted|installed)|(received|accepted|installed)_prefix|(^|_)(routes?|rib|fib|path)_(count|total|entries|size)|_routes$', role: routes}
  - {match: 'bgp.*(state|established|_up)|established_neighbou?rs', role: bgp_state}
  - {match: '(ospf|isis).*(state|full|adjacenc|neighbou?rs|_up)', role: ospf_state}
  - {match: '(^|_)down_(\w+_)?count', role: sessions_down}
  - {match: '(^|_)up_(\w+_)?count', role: ignored}
  - {match: '(link|interface|port|if|bandwidth)_utili[sz]ation', role: link_usage}
  - {match: 'octets|(^|_)bytes_(sent|received|in|out)|(^|_)(rx|tx|in|out)_(bytes|bits|bps)', role: link_traffic}

  # Everything else, by its words
  - {match: 'last_(success|run|completed|sync)\w*_(time|timestamp|unixtime)|last_success(_seconds)?$', role: lag, read: age}
  - {match: '_timestamp(_seconds)?$', role: ignored}
  - {match: 'max_conn|conn(ection)?s?_(max|limit)|max_clients', role: connection_limit}
  - {match: 'mem(ory)?_(limit|max|quota)|(limit|max)_mem', role: memory_limit}
  - {match: 'cpu_(limit|quota)|limits?_cpu', role: cpu_limit}
  - {match: 'restart', role: restarts}
  - {match: '(^|_)(retry|retries|retried|requeued?|redeliver\w*|reconnects?|nack(ed|s)?)(_|$)', role: retries}
  - {match: '(total|count|requests|responses|calls)$', labels: '(result|status|outcome|state|kind)=(retr|requeue|nack)', role: retries}
  - {match: 'dns', labels: 'rcode=(servfail|refused|nxdomain)', role: dns_errors}
  - {match: '(dns|resolve).*(fail|error|timeout)', role: dns_errors}
  - {match: '(tls|ssl|handshake|x509).*(fail|error)', role: certificate_errors}
  - {match: 'deseriali[sz]|(decode|parse)_(error|fail)|poison', role: bad_message}
  - {match: '(^|_)(dead)?locks?_(wait|timeout)|deadlock', role: lock_timeouts}
  - {match: '(conn|connection)s?_(refused|rejected)|(refused|rejected)_conn', role: refusals}
  - {match: '(success|succ)_(rate|ratio|percent)|availability|(^|_)sr$', role: availability}
  - {match: '(^|_)(loss|lost)(_|$)|(call|session|bearer|message|event|request|job)s?_drop', role: loss}
  - {match: '(^|_)(drop|drops|dropped|discards?)(_|$)', role: drops}
  - {match: '(^|_)(timeouts?|timed_out)(_|$)(?!ms|seconds|config)', role: timeouts}
  - {match: '(client|upstream|outbound|connect)_.*(err|fail)', role: call_errors}
  - {match: '(^|_)(err|errs|errors?|fail|fails|failed|failures?|faults?|exceptions?|5xx|rejects?|rejected|rejections)(_|$)', role: errors}
  - {match: '(^|_)(client|upstream|outbound|outgoing|downstream|dependency|external)_.*(total|count)$', labels: &failing '(?<!grpc_status_)(code|status|status_class)=(5..|429|0|unavailable|internal|deadline\w*)(,|$)|(result|status|code|outcome|state|level)=\w*(err|fail|timeout|reject)', role: call_errors}
  - {match: '(total|count|requests|responses|calls|rate|rps)$', labels: *failing, role: errors}
  - {match: '(^|_)(lag|age|staleness|behind|freshness|lateness)(_|$)', role: lag}
  - {match: '(^|_)(backlog|pending|depth|unacked|queued|waiting)(_|$)|queue_(length|size|len)|(jobs|messages|tasks)_ready', role: backlog}
  - {match: '(^|_)(job|batch|run|sync)_(\w+_)?(duration|runtime|time)', role: job_duration}
  - {match: '(^|_)(cpu|cpus|processor)(_|$)|load_(avg|average)', role: cpu}
  - {match: '(^|_)(client|upstream|outbound|outgoing|downstream|dependency|external|db|sql|publish)_(\w+_)?(latency|duration|seconds|rtt|time)', role: call_latency}
  - {match: '(^|_)(latency|lat|duration|delay|rtt|rt|mrt|elapsed|jitter)(_|$)|(response|processing|service|server|requests?|resp)_(time|seconds|ms|milliseconds)|(^|_)p(50|75|90|95|99|999)(_|$)', role: latency}
  - {match: '(free|avail|available)_(\w+_)?mem|mem(ory)?_(free|avail)', role: memory_free}
  - {match: '(^|_)(mem|memory|rss|heap|working_set)(_|$)', role: memory}
  - {match: '(disk|filesystem|volume|storage|fs)_(\w+_)?(free|avail)|free_(disk|space|storage)', role: disk_free}
  - {match: 'disk_?io|iops|blkio|(^|_)io_(wait|time|util)|(disk|fs)_(\w+_)?(reads?|writes?|written|io)(_|$)', role: disk_io}
  - {match: '(^|_)(disk|filesystem|volume|storage|fs)_(\w+_)?(used|usage|util\w*)', role: disk}
  - {match: 'in_?(flight|progress)|concurren|(^|_)(sockets?|threads|goroutines|active_handles|busy_workers)(_|$)|active_requests', role: in_flight}
  - {match: '(^|_)(connections|conns|backends)(_(active|current|open|used|count|established))?$|(db|database)_sessions', role: connections}
  - {match: 'registration|(^|_)(attach|paging|signall?ing|rrc_conn\w*|nas|ngap|diameter)(_|$)|reg_?(init_?)?req', role: signalling}
  - {match: '(^|_)(published|produced|enqueued|submitted)(_|$)|(messages|records|events|jobs|tasks)_sent|sent_(messages|records)|record_send', role: published}
  - {match: '(^|_)(processed|consumed|handled|completed|acked|rows|runs|client_requests)(_|$)|(messages|records|events|jobs|tasks)_received|_(messages|jobs|tasks)_total$', role: work}
  - {match: '(^|_)(client|upstream|outbound|outgoing|db|sql)_\w*(requests|queries|calls)', role: work}
  - {match: '(^|_)(bytes|packets|pkts|bps|bits)(_|$)', role: bytes}
  - {match: '(^|_)(requests?|reqs?|queries|calls|qps|rps|tps|ops|throughput|workload|load|traffic|transactions|hits|responses)(_|$)', role: traffic}
