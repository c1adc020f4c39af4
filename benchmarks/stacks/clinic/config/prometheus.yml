global: {scrape_interval: 5s, scrape_timeout: 4s}
scrape_configs:
  - {job_name: apache, static_configs: [{targets: ["clinic.example.org:9117"]}]}
  - {job_name: portal, static_configs: [{targets: ["portal-1:8000", "portal-2:8000"]}]}
  - {job_name: scheduling, static_configs: [{targets: ["scheduling:8080"]}]}
  - {job_name: records, static_configs: [{targets: ["records:8000"]}]}
  - {job_name: notifier, static_configs: [{targets: ["notifier:9400"]}]}
  - {job_name: reports, static_configs: [{targets: ["reports:9400"]}]}
  - {job_name: mariadb, static_configs: [{targets: ["mariadb:9104"]}]}
  - {job_name: beanstalkd, static_configs: [{targets: ["beanstalkd:8080"]}]}
  - {job_name: node, static_configs: [{targets: ["vm-clinic-1:9100"]}]}
  - job_name: blackbox
    metrics_path: /probe
    params: {module: [http_2xx], target: ["http://clinic.example.org/doctors/3/slots"]}
    static_configs: [{targets: ["vm-clinic-1:9115"], labels: {instance: "http://clinic.example.org/doctors/3/slots"}}]
