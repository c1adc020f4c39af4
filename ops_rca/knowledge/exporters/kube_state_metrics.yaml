# The state of Kubernetes objects.
peer: []
metrics:
  kube_pod_container_resource_limits:
    - {labels: resource=cpu, role: cpu_limit}
    - {labels: resource=memory, role: memory_limit}
    - capacity
  kube_pod_container_resource_limits_cpu_cores: cpu_limit
  kube_pod_container_resource_limits_memory_bytes: memory_limit
  kube_pod_container_resource_requests: capacity
  kube_pod_{,init_}container_status_restarts: restarts
  kube_pod_{,init_}container_status_{,last_}terminated_reason:
    - {labels: reason=oomkilled, role: memory_errors, type: gauge, family: state}
    - {labels: reason=completed, role: condition}
    - {role: crashes, type: gauge, family: state}
  kube_pod_{,init_}container_status_waiting_reason:
    - {labels: reason=(containercreating|podinitializing), role: condition}
    - {role: crashes, type: gauge, family: state}
  kube_pod_container_status_{running,waiting,terminated}: condition
  kube_pod_container_status_ready: replicas
  kube_pod_status_ready:
    - {labels: condition=(false|unknown), role: condition}
    - replicas
  kube_pod_status_phase:
    - {labels: phase=(failed|unknown), role: degraded}
    - condition
  kube_pod_status_{unschedulable,reason}: degraded
  kube_pod_status_scheduled: condition
  kube_node_status_condition:
    - {labels: '(condition|status)=(false|unknown)', role: condition}
    - {labels: 'pressure|unavailable|deadlock|readonly|frequent|problem', role: degraded}
    - replicas
  kube_node_spec_{unschedulable,taint}: condition
  kube_node_status_{allocatable,capacity}: capacity
  kube_{deployment,statefulset}_status_replicas_{available,ready}: replicas
  kube_daemonset_status_number_{available,ready}: replicas
  kube_endpoint_address_available: replicas
  kube_deployment_status_{replicas,replicas_unavailable,replicas_updated,condition}: condition
  kube_daemonset_status_number_{unavailable,misscheduled}: condition
  kube_{statefulset_status_replicas,replicaset_status_ready_replicas,endpoint_address_not_ready}: condition
  kube_{deployment_spec_replicas,statefulset_replicas,daemonset_status_desired_number_scheduled}: capacity
  kube_{horizontalpodautoscaler,hpa}_status_{current,desired}_replicas: occupancy
  kube_{horizontalpodautoscaler,hpa}_spec_max_replicas: capacity
  kube_{horizontalpodautoscaler,hpa}_status_condition: condition
  kube_job_{status_failed,failed}: {role: errors, type: gauge}
  kube_job_{status_active,status_succeeded,complete}: condition
  kube_cronjob_status_last_successful_time: {role: lag, read: age}
  kube_persistentvolume{,claim}_status_phase:
    - {labels: phase=(lost|failed), role: degraded}
    - condition
  kube_resourcequota:
    - {labels: type=hard, role: capacity}
    - occupancy
  kube_*: ignored
