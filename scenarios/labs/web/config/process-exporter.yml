process_names:
  - name: "{{.Matches.service}}"
    cmdline: ['shop\.(?P<service>storefront|catalog|orders):app']
  - name: "{{.Comm}}"
    comm: [nginx, redis-server, pgbouncer, postgres]
