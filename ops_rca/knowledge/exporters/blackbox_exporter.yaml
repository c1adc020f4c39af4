# Probes from outside.
metrics:
  probe_success: probe
  probe_{,http_,icmp_,dns_,grpc_}duration_seconds: call_latency
  probe_dns_lookup_time_seconds: call_latency
  probe_ssl_{earliest_cert_expiry,last_chain_expiry_timestamp_seconds}: {role: certificate, read: not_expired}
  probe_{http_status_code,grpc_status_code,failed_due_to_regex}: condition
  probe_icmp_reply_hop_limit: condition  # moves when the way back changes
  probe_*: ignored
