process_names:
  - {name: h2o, comm: [h2o]}
  - {name: influxdb, comm: [influxd]}
  - {name: nats, comm: [nats-server]}
  - {name: mosquitto, comm: [mosquitto]}
  - {name: "{{.Matches.service}}", cmdline: ['app/(?P<service>driver-api|stations|charges|tariffs|billing|meter-ingest)\.']}
