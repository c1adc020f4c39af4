process_names:
  - name: "{{.Matches.entity}}"
    cmdline:
      - '^\S*(caddy|varnishd|python3|ruby|puma|mongod|beanstalkd) .*@DIR@/(?P<entity>caddy|varnish|stations|accounts|rides|billing|mongodb|beanstalkd)\b'
