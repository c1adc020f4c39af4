global: {scrape_interval: 5s, scrape_timeout: 4s}
scrape_configs:
  - {job_name: traefik, static_configs: [{targets: ["traefik:8082"]}]}
  - {job_name: shipments, static_configs: [{targets: ["shipments-1:8080", "shipments-2:8080"]}]}
  - {job_name: tracking, static_configs: [{targets: ["tracking:8080"]}]}
  - {job_name: rates, static_configs: [{targets: ["rates:8080"]}]}
  - {job_name: labeler, static_configs: [{targets: ["labeler:8080"]}]}
  - {job_name: reports, static_configs: [{targets: ["reports:8080"]}]}
  - {job_name: etcd, static_configs: [{targets: ["etcd:2379"]}]}
  - {job_name: rabbitmq, static_configs: [{targets: ["rabbitmq:15692"]}]}
  - {job_name: node, static_configs: [{targets: ["node-1:9100"]}]}
  - job_name: blackbox
    metrics_path: /probe
    params: {module: [http_2xx], target: ["http://parcels.example.com/v1/track/PX0000001"]}
    static_configs: [{targets: ["node-1:9115"]}]
