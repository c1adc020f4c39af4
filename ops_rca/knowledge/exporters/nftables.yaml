# nftables and iptables exporters: packets by rule.
metrics:
  "{nftables,iptables}_rule_packets":
    - {labels: =(accept|permit|allow), role: ignored}
    - {labels: chain=output, role: drops}
    - denied
  "{nftables,iptables}_rule_bytes": ignored
