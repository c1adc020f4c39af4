process_names:
  - {name: lighttpd, comm: [lighttpd], cmdline: [lighttpd\.conf]}
  - {name: opac, comm: [php-fpm8.2]}
  - {name: openldap, comm: [slapd]}
  - {name: bind, comm: [named]}
  - {name: squid, comm: [squid]}
