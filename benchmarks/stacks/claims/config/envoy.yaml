node: {id: gateway, cluster: gateway}
admin:
  address: {socket_address: {address: 10.40.0.10, port_value: 9901}}
static_resources:
  listeners:
    - name: public
      address: {socket_address: {address: 10.40.0.10, port_value: 80}}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: public
                generate_request_id: false
                access_log:
                  - name: envoy.access_loggers.stdout
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.access_loggers.stream.v3.StdoutAccessLog
                rds:
                  route_config_name: public
                  config_source: {path_config_source: {path: /srv/state/routes.json}}
                http_filters:
                  - name: envoy.filters.http.local_ratelimit
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit
                      stat_prefix: public
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: claims-api
      connect_timeout: 1s
      circuit_breakers: {thresholds: [{max_retries: 50}]}
      load_assignment:
        cluster_name: claims-api
        endpoints:
          - lb_endpoints:
              - endpoint: {address: {socket_address: {address: 10.40.0.11, port_value: 8080}}}
              - endpoint: {address: {socket_address: {address: 10.40.0.12, port_value: 8080}}}
      health_checks: &checks
        - timeout: 2s
          interval: 3s
          no_traffic_interval: 3s
          unhealthy_threshold: 2
          healthy_threshold: 1
          http_health_check: {path: /healthz}
    - name: documents
      connect_timeout: 1s
      load_assignment:
        cluster_name: documents
        endpoints:
          - lb_endpoints:
              - endpoint: {address: {socket_address: {address: 10.40.0.13, port_value: 8080}}}
      health_checks: *checks
