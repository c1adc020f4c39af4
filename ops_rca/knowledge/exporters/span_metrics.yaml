# Metrics made from spans, by the Collector's connectors or by Tempo. A client span is about what it calls.
peer: []
metrics:
  "{,traces_span_metrics_,traces_spanmetrics_,span_metrics_,spanmetrics_}calls":
    - labels: &outgoing span_kind=\w*(client|producer)
      role: work
      type: counter
      peer: &peer [peer_service, "server_address:server_port", net_peer_name, db_system]
    - {labels: span_kind=\w*internal, role: work, type: counter}
    - {labels: span_(kind|name)=, role: traffic, type: counter}
  "{,traces_span_metrics_,span_metrics_,spanmetrics_}duration_{milliseconds,seconds}":
    - {labels: *outgoing, role: call_latency, peer: *peer}
    - {labels: span_(kind|name)=, role: latency}
  traces_spanmetrics_{latency,duration_seconds}:
    - {labels: *outgoing, role: call_latency, unit: s, peer: *peer}
    - {role: latency, unit: s}
  traces_spanmetrics_size: ignored
  traces_service_graph_request: traffic
  traces_service_graph_request_failed: errors
  traces_service_graph_request_server{,_seconds}: {role: latency, unit: s}
  traces_service_graph_request_client{,_seconds}: {role: call_latency, unit: s}
  traces_service_graph_request_messaging_system_seconds: {role: lag, family: latency}
  traces_service_graph_*: ignored
