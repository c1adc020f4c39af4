global: {scrape_interval: 5s, scrape_timeout: 4s}
scrape_configs:
  - {job_name: driver-api, static_configs: [{targets: ["driver-api.internal:8000"]}]}
  - {job_name: stations, static_configs: [{targets: ["stations.internal:8000"]}]}
  - {job_name: charges, static_configs: [{targets: ["charges.internal:8000"]}]}
  - {job_name: tariffs, static_configs: [{targets: ["tariffs.internal:8000"]}]}
  - {job_name: billing, static_configs: [{targets: ["billing.internal:8000"]}]}
  - {job_name: meter-ingest, static_configs: [{targets: ["meter-ingest.internal:8000"]}]}
  - {job_name: influxdb, static_configs: [{targets: ["influxdb.internal:8086"]}]}
  - {job_name: ev-host-1, static_configs: [{targets: ["127.0.0.1:9100"]}]}
  - {job_name: processes, static_configs: [{targets: ["127.0.0.1:9256"]}]}
  - {job_name: mtail, static_configs: [{targets: ["127.0.0.1:3903"]}]}
  - job_name: blackbox
    metrics_path: /probe
    static_configs:
      - {targets: ["http://charge.example.com/api/stations"], labels: {entity: charge.example.com, __param_module: http}}
      - {targets: ["http://nats.internal:8222/healthz"], labels: {entity: nats, __param_module: http}}
      - {targets: ["mosquitto.internal:1883"], labels: {entity: mosquitto, __param_module: tcp}}
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {source_labels: [__address__], target_label: instance}
      - {target_label: __address__, replacement: "127.0.0.1:9115"}
