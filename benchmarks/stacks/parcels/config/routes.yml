http:
  routers:
    shipments:
      rule: PathPrefix(`/v1/shipments`) || PathPrefix(`/v1/quotes`)
      entryPoints: [web]
      middlewares: [headers, limit]
      service: shipments
    tracking:
      rule: PathPrefix(`/v1/track`)
      entryPoints: [web]
      middlewares: [headers, limit]
      service: tracking
  middlewares:
    headers:
      headers:
        stsSeconds: 86400
    limit:
      rateLimit:
        average: 60
        period: 1s
        burst: 20
  services:
    shipments:
      loadBalancer:
        healthCheck: {path: /healthz, interval: 5s, timeout: 3s}
        servers:
          - url: http://shipments-1:8080
          - url: http://shipments-2:8080
    tracking:
      loadBalancer:
        servers:
          - url: http://tracking:8080
