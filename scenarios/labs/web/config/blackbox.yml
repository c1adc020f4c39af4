modules:
  http_2xx:
    prober: http
    http:
      preferred_ip_protocol: ip4
      tls_config: {ca_file: /srv/tls/ca.crt}
