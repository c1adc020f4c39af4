# Linux hosts.
metrics:
  node_cpu_seconds:
    - {labels: mode=idle, role: ignored}
    - {labels: mode=iowait, role: disk_io}
    - cpu
  node_cpu_{guest_seconds,scaling_*,frequency_*}: ignored
  node_cpu_{core,package}_throttles: throttling
  node_load{1,5}: {role: cpu, type: gauge}
  node_load15: occupancy
  node_procs_{running,blocked}: occupancy
  node_{context_switches,intr,forks}: ignored
  node_pressure_cpu_waiting_seconds: throttling
  node_pressure_io_{waiting,stalled}_seconds: disk_io
  node_pressure_memory_{waiting,stalled}_seconds: occupancy
  node_schedstat_waiting_seconds: occupancy
  node_boot_time_seconds: {role: restarts, read: changes}
  node_time_*: ignored
  node_timex_sync_status: condition
  node_timex_offset_seconds: unknown
  node_timex_*: ignored
  node_memory_MemAvailable_bytes: {role: memory_free, limit: node_memory_MemTotal_bytes}
  node_memory_MemTotal_bytes: memory_limit
  node_memory_{MemFree,SwapFree}_bytes: occupancy
  node_memory_SwapTotal_bytes: capacity
  node_memory_*: ignored
  node_vmstat_oom_kill: {role: memory_errors, type: counter}
  node_vmstat_{pgmajfault,pswpin,pswpout}: {role: occupancy, type: counter}
  node_vmstat_*: ignored
  node_filesystem_avail_bytes: {role: disk_free, limit: node_filesystem_size_bytes}
  node_filesystem_free_bytes: occupancy
  node_filesystem_files_free: {role: disk_free, limit: node_filesystem_files}
  node_filesystem_{size_bytes,files}: disk_limit
  node_filesystem_{readonly,device_error}: condition
  node_filesystem_*: ignored
  node_disk_io_time{,_weighted}_seconds: disk_io
  node_disk_io_now: {role: disk_io, type: gauge}
  node_disk_{read,written}_bytes: {role: disk_io, family: traffic}
  node_disk_{reads,writes}_completed: {role: disk_io, family: traffic}
  node_disk_read_time_seconds: {role: disk_io, family: latency, unit: s, per: node_disk_reads_completed_total}
  node_disk_write_time_seconds: {role: disk_io, family: latency, unit: s, per: node_disk_writes_completed_total}
  node_disk_*: ignored
  node_md_degraded: degraded
  node_edac_uncorrectable_errors: errors
  node_hwmon_*: ignored
  node_entropy_*: ignored
  node_filefd_allocated: occupancy
  node_filefd_maximum: capacity
  node_nf_conntrack_entries: {role: table, limit: node_nf_conntrack_entries_limit}
  node_nf_conntrack_entries_limit: table_limit
  node_nf_conntrack_stat_{drop,early_drop,insert_failed}: {role: drops, type: counter}
  node_processes_{pids,threads}: occupancy
  node_processes_max_{processes,threads}: capacity
  node_systemd_unit_state:
    - {labels: state=failed, role: degraded}
    - condition
  node_systemd_service_restart: restarts
  node_sockstat_{TCP_inuse,TCP_tw,TCP_alloc,sockets_used}: occupancy
  node_sockstat_*: ignored
  node_softnet_dropped: drops
  node_softnet_*: ignored
  node_netstat_{Ip_FragFails,Icmp6_InPktTooBigs,Icmp6_OutPktTooBigs,Ip6_FragFails}: {role: too_big, type: counter}
  node_netstat_{Ip_InHdrErrors,Ip6_InHdrErrors,Icmp_OutTimeExcds,Icmp6_OutTimeExcds}: {role: ttl_expired, type: counter}
  node_netstat_Tcp_RetransSegs: {role: retransmits, type: counter}
  node_netstat_Tcp_AttemptFails: {role: retransmits, type: counter, family: errors}
  node_netstat_TcpExt_{TCPSynRetrans,TCPTimeouts,TCPLostRetransmit,TCPFastRetrans}: {role: retransmits, type: counter}
  node_netstat_*_no_routes: {role: no_route, type: counter}
  node_netstat_*_discards: {role: drops, type: counter}
  node_netstat_TcpExt_Listen{Drops,Overflows}: {role: drops, type: counter}
  node_netstat_{Tcp_InErrs,Tcp_OutRsts,Tcp_EstabResets}: {role: mishaps, type: counter}
  node_netstat_Udp_{InErrors,RcvbufErrors,SndbufErrors}: {role: mishaps, type: counter}
  node_netstat_Tcp_{ActiveOpens,PassiveOpens,InSegs,OutSegs}: {role: activity, type: counter}
  node_netstat_Tcp_CurrEstab: in_flight
  node_netstat_Ip_ForwDatagrams: {role: bytes, type: counter}
  node_netstat_*: ignored
  node_network_{up,carrier}: link_state
  node_network_carrier{,_down}_changes: link_down
  node_network_mtu_bytes: mtu
  node_network_speed_bytes: link_speed
  node_network_{receive,transmit}_bytes_total: {role: link_traffic, limit: node_network_speed_bytes}
  node_network_{receive,transmit}_packets: packets
  node_network_{receive,transmit}_drop: drops
  node_network_receive_{errs,frame}: link_errors
  node_network_transmit_errs: errors
  node_network_*: ignored
  node_{scrape,textfile,exporter}_*: ignored
