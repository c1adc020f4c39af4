# Traefik. An entry point's series are its own; a service's are about that service.
metrics:
  traefik_entrypoint_requests: traffic
  traefik_entrypoint_request_duration_seconds: latency
  traefik_router_requests: {role: work, peer: &service [exported_service, service, backend]}
  traefik_{service,backend}_requests: {role: work, peer: *service}
  traefik_{router,service,backend}_request_duration_seconds: {role: call_latency, peer: *service}
  traefik_{service,backend}_server_up: {role: replicas, peer: *service}
  traefik_{service,backend}_retries: retries
  traefik_{,entrypoint_}open_connections: connections
  traefik_{router,service,backend}_open_connections: in_flight
  traefik_{entrypoint,router,service}_{requests_bytes,responses_bytes,requests_tls}: activity
  traefik_tls_certs_not_after: {role: certificate, read: not_expired}
  traefik_config_reloads_failure: mishaps
  traefik_*: ignored
