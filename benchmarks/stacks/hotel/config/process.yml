process_names:
  - {name: tarantool, cmdline: ['tarantool\.lua']}
  - {name: sphinx, comm: [searchd]}
  - {name: '{{.Comm}}', comm: [nghttpx, gearmand, coredns, storefront, search, rates, booking, confirmer]}
