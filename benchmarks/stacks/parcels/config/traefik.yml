global: {checkNewVersion: false, sendAnonymousUsage: false}
entryPoints:
  web: {address: "127.0.12.10:80"}
  metrics: {address: "127.0.12.10:8082"}
providers:
  file: {filename: /srv/app/config/routes.yml}
serversTransport:
  forwardingTimeouts: {dialTimeout: 2s, responseHeaderTimeout: 5s}
log: {level: INFO, noColor: true}
accessLog: {format: common}
metrics:
  prometheus: {entryPoint: metrics}
