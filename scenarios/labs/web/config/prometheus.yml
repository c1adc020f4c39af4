global:
  scrape_interval: 5s
  scrape_timeout: 4s

scrape_configs:
  - job_name: storefront
    static_configs: [{targets: ["localhost:8001", "localhost:8002"]}]
  - job_name: catalog
    static_configs: [{targets: ["localhost:8010"]}]
  - job_name: orders
    static_configs: [{targets: ["localhost:8020"]}]
  - job_name: nginx
    static_configs: [{targets: ["localhost:9113"]}]
  - job_name: redis
    static_configs: [{targets: ["localhost:9121"]}]
  - job_name: pgbouncer
    static_configs: [{targets: ["localhost:9127"]}]
  - job_name: postgres
    static_configs: [{targets: ["localhost:9187"]}]
  - job_name: node
    static_configs: [{targets: ["localhost:9100"]}]
  - job_name: process
    static_configs: [{targets: ["localhost:9256"]}]
  - job_name: blackbox
    metrics_path: /probe
    params: {module: [http_2xx]}
    static_configs: [{targets: ["https://shop.example.com/"]}]
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__param_target], target_label: instance}
      - {target_label: __address__, replacement: "localhost:9115"}
