modules:
  http: {prober: http, timeout: 3s, http: {preferred_ip_protocol: ip4}}
  tcp: {prober: tcp, timeout: 3s, tcp: {preferred_ip_protocol: ip4}}
