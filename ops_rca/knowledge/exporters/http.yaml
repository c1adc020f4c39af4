# The names that most HTTP middleware gives: Flask, FastAPI, Django, Express, Gin, Rack and prometheus-net.
metrics:
  http_requests{,_received}_total: traffic
  http_server_requests_total: traffic
  http_request_duration{,_highr,_p50,_p90,_p95,_p99}_seconds: latency
  http_requests_{in_flight,in_progress,inprogress}: in_flight
  http_{request,response}_size_bytes: ignored
  http_server_exceptions: errors
  http_client_requests_total: {role: work, peer: [host, target, peer]}
  flask_http_request_total: traffic
  flask_http_request_duration_seconds: latency
  flask_http_request_exceptions: errors
  "{starlette,fastapi,gin}_requests_total": traffic
  "{starlette,fastapi,gin}_request{,s}_duration_seconds": latency
  "{starlette,fastapi}_requests_in_progress": in_flight
  django_http_responses_total_by_status{,_view_method}: {role: traffic, type: counter}
  django_http_requests_total_by_*: {role: activity, type: counter}
  django_http_requests_latency_{seconds_by_view_method,including_middlewares_seconds}: {role: latency, unit: s}
  django_http_exceptions_total_by_{type,view}: {role: errors, type: counter}
  django_db_execute: work
  django_db_query_duration_seconds: call_latency
  django_db_{errors,new_connection_errors}: call_errors
  django_cache_get_misses: cache_misses
  django_{http,migrations,model}_*: ignored
