modules:
  http: {prober: http, timeout: 3s, http: {preferred_ip_protocol: ip4}}
