"""The labels that name an entity or its scope, and the values in them that name nobody."""

import re


def with_dotted(*names: str) -> tuple[str, ...]:
    """OpenTelemetry's attributes keep their dots in Prometheus 3 and in VictoriaMetrics."""
    return tuple(dict.fromkeys(spelling for name in names for spelling in (name, name.replace("_", "."))))


# A mesh counts a call at both of its ends, and `reporter` says at which.
SOURCE, DESTINATION = MESH_LABELS = ("source_workload", "destination_workload")
WORKLOAD_LABELS = (
    *with_dotted("entity", "service", "service_name", "app", "app_kubernetes_io_name"),
    *("app.kubernetes.io/name", "application", "deployment", "statefulset", "daemonset"),
    *with_dotted("k8s_deployment_name", "k8s_statefulset_name", "k8s_daemonset_name"),
    *MESH_LABELS,
    *("job", "exported_job", "container_label_com_docker_compose_service", "groupname"),
    *with_dotted("pod", "pod_name", "kubernetes_pod_name", "k8s_pod_name", "container_name"),
)
HOST_LABELS = with_dotted("node", "k8s_node_name", "hostname", "host", "host_name", "instance")
SCOPE_LABELS = (
    with_dotted("cluster", "k8s_cluster_name"),
    with_dotted("env", "environment", "deployment_environment", "deployment_environment_name"),
    with_dotted("namespace", "kubernetes_namespace", "k8s_namespace_name", "service_namespace"),
)

# These values name whatever collected a series, so the next label decides whose it is.
COLLECTOR = (
    r".*(?:kubelet|cadvisor|kube-state-metrics|pushgateway|(?:node|snmp|blackbox|process|statsd)[-_]exporter"
    r"|otel-?col|opentelemetry-collector|envoy-stats|istio-(?:mesh|telemetry)).*|unknown(?:_service.*)?"
)
COLLECTING_JOB = COLLECTOR + (
    r"|nodes?|(?:snmp|blackbox|lldp)(?:[-_].*)?|federate|otel|otlp|telegraf|kubernetes-(?:pods|nodes|service).*"
)
# OpenTelemetry and the Prometheus operator write a job as `namespace/name`.
PLACED_JOB = re.compile(r"([\w.-]+)/([\w.-]+)")
