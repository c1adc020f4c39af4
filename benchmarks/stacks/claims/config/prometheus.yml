global: {scrape_interval: 5s, scrape_timeout: 4s}
scrape_configs:
  - job_name: gateway
    metrics_path: /stats/prometheus
    params: {filter: ['^(cluster\.|http\.public\.|server\.(live|uptime|memory_allocated)|public\.)'], usedonly: [""]}
    static_configs: [{targets: ["gateway:9901"]}]
  - {job_name: claims-api, static_configs: [{targets: ["claims-api-1:9464", "claims-api-2:9464"]}]}
  - {job_name: documents, static_configs: [{targets: ["documents:9464"]}]}
  - {job_name: policy, static_configs: [{targets: ["policy-1:9464", "policy-2:9464"]}]}
  - {job_name: ledger, static_configs: [{targets: ["ledger:9464"]}]}
  - {job_name: fraud, static_configs: [{targets: ["fraud:9464"]}]}
  - {job_name: assessor, static_configs: [{targets: ["assessor:9464"]}]}
  - {job_name: postgres, static_configs: [{targets: ["postgres:9187"]}]}
  - {job_name: minio, metrics_path: /minio/v2/metrics/cluster, static_configs: [{targets: ["minio:9000"]}]}
  - {job_name: node, static_configs: [{targets: ["claims-host-1:9100"]}]}
  - {job_name: process, static_configs: [{targets: ["claims-host-1:9256"]}]}
  - job_name: blackbox
    metrics_path: /probe
    params: {module: [http]}
    static_configs:
      - {targets: ["http://gateway/v1/policies/3"], labels: {service: gateway}}
      - {targets: ["http://nats:8222/healthz"], labels: {service: nats}}
      - {targets: ["http://minio:9000/minio/health/live"], labels: {service: minio}}
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__address__], target_label: instance}
      - {target_label: __address__, replacement: "claims-host-1:9115"}
