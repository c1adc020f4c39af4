global: {scrape_interval: 5s, scrape_timeout: 4500ms}
scrape_configs:
  - {job_name: haproxy, static_configs: [{targets: ["$haproxy_exporter"]}]}
  - {job_name: web, static_configs: [{targets: ["$web_1", "$web_2"]}]}
  - {job_name: inventory, static_configs: [{targets: ["$inventory"]}]}
  - {job_name: orders, static_configs: [{targets: ["$orders"]}]}
  - {job_name: fulfilment, static_configs: [{targets: ["$fulfilment"]}]}
  - {job_name: mariadb, static_configs: [{targets: ["$mysqld_exporter"]}]}
  - {job_name: memcached, honor_timestamps: false, static_configs: [{targets: ["$collectd"]}]}
  - {job_name: node, static_configs: [{targets: ["$node_exporter"]}]}
  - job_name: blackbox
    metrics_path: /probe
    params: {module: [http_2xx], target: ["http://$haproxy/events"]}
    static_configs: [{targets: ["$blackbox"]}]
