global: {scrape_interval: 5s, scrape_timeout: 4500ms}
scrape_configs:
  - {job_name: lighttpd, static_configs: [{targets: ["127.0.20.10:3903"]}]}
  - {job_name: opac, params: {openmetrics: [""]}, static_configs: [{targets: ["127.0.20.11:9253"]}]}
  - {job_name: catalog, static_configs: [{targets: ["127.0.20.20:8000"]}]}
  - {job_name: circulation, static_configs: [{targets: ["127.0.20.30:8000"]}]}
  - {job_name: squid, static_configs: [{targets: ["127.0.20.50:9301"]}]}
  - {job_name: bind, static_configs: [{targets: ["127.0.20.53:9119"]}]}
  - {job_name: node, static_configs: [{targets: ["127.0.0.1:9100"]}]}
  - {job_name: process, static_configs: [{targets: ["127.0.0.1:9256"]}]}
  - job_name: blackbox
    metrics_path: /probe
    static_configs:
      - labels: {module: http, service: library.example.org}
        targets: ["http://library.example.org/search?q=river", "http://library.example.org/title?id=7"]
      - labels: {module: tcp, service: openldap}
        targets: ["127.0.20.40:636"]
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__address__], target_label: instance}
      - {source_labels: [module], target_label: __param_module}
      - {target_label: __address__, replacement: "127.0.0.1:9115"}
