# go-grpc-prometheus and its ports, and gRPC's own OpenTelemetry metrics.
peer: []
metrics:
  grpc_server_handled: traffic
  grpc_server_{started,msg_received,msg_sent,call_started}: activity
  grpc_server_{handling,handled_latency,call_duration,processing_duration}{,_seconds}: {role: latency, unit: s}
  grpc_client_{handled,completed}: {role: work, peer: &callee [grpc_target, target, grpc_service]}
  grpc_client_{started,msg_received,msg_sent,attempt_started}: activity
  grpc_client_{handling,completed_latency,call_duration,attempt_duration,processing_duration}{,_seconds}:
    {role: call_latency, unit: s, peer: *callee}
  grpc_client_msg_{recv,send}_handling_seconds: time_spent
  grpc_client_call_{retries,transparent_retries}_sum: retries
