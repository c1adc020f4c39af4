modules:
  http: {prober: http, timeout: 4s, http: {preferred_ip_protocol: ip4}}
  tcp: {prober: tcp, timeout: 4s, tcp: {preferred_ip_protocol: ip4}}
