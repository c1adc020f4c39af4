global: {scrape_interval: 5s, scrape_timeout: 4s}
scrape_configs:
  - {job_name: nghttpx, static_configs: [{targets: ['127.0.10.10:3903']}]}
  - {job_name: storefront, static_configs: [{targets: ['127.0.10.11:8080']}]}
  - {job_name: search, static_configs: [{targets: ['127.0.10.12:8080']}]}
  - {job_name: rates, static_configs: [{targets: ['127.0.10.13:8080']}]}
  - {job_name: booking, static_configs: [{targets: ['127.0.10.14:8080']}]}
  - {job_name: confirmer, static_configs: [{targets: ['127.0.10.15:8080']}]}
  - {job_name: coredns, static_configs: [{targets: ['127.0.10.53:9153']}]}
  - {job_name: status, static_configs: [{targets: ['127.0.0.1:9418']}]}
  - {job_name: node, static_configs: [{targets: ['127.0.0.1:9100']}]}
  - {job_name: process, static_configs: [{targets: ['127.0.0.1:9256']}]}
  - job_name: probe
    metrics_path: /probe
    static_configs:
      - targets: ['http://127.0.10.10/hotel?hotel=1']
        labels: {entity: www.hotel.example, __param_module: http}
      - targets: ['127.0.10.22:9306']
        labels: {entity: sphinx, __param_module: tcp}
    relabel_configs:
      - {source_labels: [__address__], target_label: __param_target}
      - {target_label: __address__, replacement: '127.0.0.1:9115'}
