# Roles guessed from the words in a name, for series that no role file and no exporter pack knows. The first match wins.
#   match   a regular expression, searched in the name as lower-case words joined by _ (ifHCInOctets: if_hc_in_octets)
#   labels  one searched in the labels, as `key=value` pairs joined by commas; they end in `failed` if they say so
#   read    how to read the value: is_one, is_six, is_eight (1 when equal, else 0), age, not_expired, changes, negated
version: 1
series:
  # Bookkeeping, and being up
  - {match: '_(info|created)$|_scrapes?(_|$)|_exporter_|uptime|last_change|^sys_up_time', role: ignored}
  - {match: '^((?!link|port|interface|bgp|ospf|isis|ping|icmp)[a-z]+_)up$', role: up}
  - {match: '^(ping|icmp)_(success|up|reachable)$', role: probe}
  - {match: '(ssl|tls|cert|certificate|x509).*(expir|not_after)', role: certificate, read: not_expired}

  # Caches, consumers and pools
  - {match: 'cache_miss|cache_evict', role: cache_misses}
  - {match: 'cache', labels: '=miss', role: cache_misses}
  - {match: 'cache_hits(_total)?$', role: work}
  - {match: '(^|_)hit_(ratio|rate|percent)', role: cache_hits}
  - {match: 'rebalanc|partitions?_(revoked|lost)', role: rebalances}
  - {match: 'pool_(max|size|limit|capacity)|max_pool|max_open_connections', role: pool_limit}
  - {match: 'pool|connections', labels: '=(idle|free|available)', role: ignored}
  - {match: '(conn|connections?|pool)_(wait|pending|acquire)', role: wait}
  - {match: 'pool_(connections|active|in_use|used|usage)|in_use_connections', role: pool}

  # Runtimes and hosts
  - {match: '(^|_)gc_(pause|time|duration)', role: gc}
  - {match: 'throttl.*(cpu|period|seconds)|cpu.*throttl', role: throttling}
  - {match: '^node_(cpu|mem|memory|network)_.*(usage|_bytes$)', role: host}
  - {match: '(^|_)oom', role: memory_errors}

  # Networks
  - {match: 'frag(mentation)?_(fail|need)|too_(big|long)|giants?(_|$)|oversize|mtu_(exceed|drop)|length_err', role: too_big, type: counter}
  - {match: 'retransmi', role: retransmits}
  - {match: 'carrier_transitions|(link|interface|port)_flaps?', role: link_down}
  - {match: '^(nft|iptables|firewall|acl).*bytes', role: ignored}
  - {match: '^(nft|iptables|firewall|acl)', labels: '=(accept|permit|allow)', role: ignored}
  - {match: '(^|_)(acl|firewall|filter)_.*(den|drop|discard|match|hit|packets)', role: denied}
  - {match: 'admin_(status|state)$', role: admin_state, read: is_one}
  - {match: 'admin_down', role: admin_state, read: negated}
  - {match: 'oper_(status|state)$', role: link_state, read: is_one}
  - {match: '(link|interface|port)_(up|state|status)$', role: link_state}
  - {match: '(^|_)mtu(_|$)', role: mtu}
  - {match: '(port|link|interface)_speed', role: link_speed}
  - {match: '(rx|receive|input)_(optical_|laser_)?power|optical_(rx|power)|(^|_)dbm$', role: optical_power}
  - {match: '^ent_(phy_)?sensor_value$', labels: '(receive|rx) power', role: optical_power}
  - {match: 'vlan.*(mismatch|drop|discard|error)|unknown_vlan', role: vlan_errors}
  - {match: '(^|_)(pvid|vlan|vlan_id)$', role: vlan}
  - {match: '(^|_)(crc|fcs|symbol)(_|$)|(^|_)(in|input)_errors|receive_(errs|frame)', role: link_errors}
  - {match: 'no_routes?(_|$)|null_(route|packets)|black_?hole|unreachable_packets', role: no_route}
  - {match: '(tail|queue|qdisc|wred|buffer)_?(drop|discard|overlimit)', role: congestion}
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
  - {match: '(^|_)(drop|drops|dropped|discards?|discarded)(_|$)', role: drops}
  - {match: '(^|_)(timeouts?|timed_out)(_|$)(?!ms|seconds|config)', role: timeouts}
  - {match: '(client|upstream|outbound|connect)_.*(err|fail)', role: call_errors}
  - {match: '(^|_)(err|errs|errors?|fail|fails|failed|failures?|faults?|exceptions?|5xx|rejects?|rejected|rejections)(_|$)', role: errors}
  - {match: '(^|_)(client|upstream|outbound|outgoing|downstream|dependency|external)_.*(total|count)$', labels: &failing '(^|,)failed$', role: call_errors}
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
