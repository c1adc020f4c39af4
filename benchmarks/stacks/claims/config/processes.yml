process_names:
  - {name: "{{.Matches.name}}", cmdline: ['--name (?P<name>(claims-api|documents|policy|ledger|fraud|assessor|reserves)\S*)']}
  - {name: gateway, comm: [envoy]}
  - {name: postgres, comm: [postgres]}
  - {name: nats, comm: [nats-server]}
  - {name: minio, comm: [minio]}
