"""Turn an application's parts into API objects, and into the models of their programs."""

import yaml

from ops_rca_scenarios.labs.cluster.applications import STOCK, Link, Part
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.objects import make, name_of, stamp
from ops_rca_scenarios.labs.cluster.programs import Need, Program
from ops_rca_scenarios.labs.cluster.site import Site, Unit

PULL_SECRET = "regcred"
_SHELL, _SIDECAR = "busybox:1.36.1", "quay.io/prometheus/statsd-exporter:v0.27.1"
# MiB in use, MiB limit, seconds to start, liveness path, readiness path
_RUNTIMES = {
    "go": (70, 128, 2, "/healthz", "/readyz"),
    "java": (610, 1024, 40, "/actuator/health/liveness", "/actuator/health/readiness"),
    "node": (170, 256, 5, "/live", "/ready"),
    "python": (260, 512, 7, "/ping", "/health"),
}


def declare(site: Site, part: Part) -> Unit:
    """Name a part. Its objects come later, when the names of those it calls are known."""
    application, key = site.application, part.key
    name = application.workload.format(key=key, release=site.release)
    if application.labels != "helm" and (part.kind != "Deployment" or part.runtime in STOCK):
        name = key
    selector = {
        "app": {"app": key},
        "helm": {"app.kubernetes.io/instance": site.release, "app.kubernetes.io/name": key},
        "tiered": {"app": key, "tier": ("frontend", "backend", "data")[part.namespace]},
        "component": {"system": application.name, "component": key},
    }[application.labels]
    return Unit(part, name, site.namespaces[part.namespace], selector)


def service_name(site: Site, part: Part) -> str:
    return (part.service or site.application.service).format(key=part.key, release=site.release)


def port_of(part: Part) -> int:
    return STOCK[part.runtime][1] if part.runtime in STOCK else part.port


def build(site: Site, unit: Unit) -> Unit:
    part, labels = unit.part, dict(unit.selector)
    if site.application.labels == "helm":
        labels |= {"app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": f"{site.application.name}-4.2.0"}
    is_task = part.kind in ("Job", "CronJob")
    pod: Object = {"containers": [{"name": part.key}], **({"restartPolicy": "Never"} if is_task else {})}
    spec: Object = {"template": {"metadata": {"labels": labels}, "spec": pod}}
    if is_task:
        spec["backoffLimit"] = 1
    else:
        spec |= {"replicas": part.replicas, "selector": {"matchLabels": dict(unit.selector)}}
    if part.kind == "CronJob":
        spec = {"schedule": schedule(site.times.cron), "successfulJobsHistoryLimit": 1, "jobTemplate": {"spec": spec}}
    unit.workload = make(part.kind, unit.name, unit.namespace, labels, spec=spec)

    (_own if unit.is_own else _stock)(site, unit)
    if port_of(part):
        _expose(site, unit)
    if part.disk:
        _disk(unit)
    if part.scales:
        target = {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 70}}
        scaling = {
            "scaleTargetRef": {"apiVersion": "apps/v1", "kind": part.kind, "name": unit.name},
            "minReplicas": part.replicas,
            "maxReplicas": part.replicas + site.rng.randint(2, 4),
            "metrics": [{"type": "Resource", "resource": target}],
        }
        unit.extra("HorizontalPodAutoscaler", "", spec=scaling)
        site.remodel(unit, cpu=0.1 * part.replicas * site.rng.uniform(0.2, 0.6))
    return unit


def schedule(*moments: float) -> str:
    """Daily at these times, which share their minute."""
    return (
        f"{int(stamp(moments[0])[14:16])} {','.join(map(str, sorted(int(stamp(at)[11:13]) for at in moments)))} * * *"
    )


def claim_spec(storage_class: str, size: str = "10Gi", mode: str = "ReadWriteOnce") -> Object:
    return {"storageClassName": storage_class, "accessModes": [mode], "resources": {"requests": {"storage": size}}}


def resources(limit: int, cpu: str = "100m") -> Object:
    return {"requests": {"cpu": cpu, "memory": f"{limit // 2}Mi"}, "limits": {"memory": f"{limit}Mi"}}


def _stock(site: Site, unit: Unit) -> None:
    image, port, check = STOCK[unit.part.runtime]
    site.world.images[image] = Program(unit.part.runtime, (port,), "tcp", memory=330, start_seconds=6)
    ready = {"exec": {"command": check.split()}} if check else {"tcpSocket": {"port": port}}
    unit.container.update(image=image, resources=resources(1024, "250m"), readinessProbe=ready)
    unit.container["livenessProbe"] = {"tcpSocket": {"port": port}, "initialDelaySeconds": 30}
    unit.add_secret(f"{unit.part.runtime.upper()}_PASSWORD", site.secret())


def _own(site: Site, unit: Unit) -> None:
    part, rng, container = unit.part, site.rng, unit.container
    memory, limit, seconds, live, ready = _RUNTIMES[part.runtime]
    tag = f"{'v' * (site.application.labels == 'app')}{rng.randint(0, 4)}.{rng.randint(1, 30)}.{rng.randint(0, 8)}"
    container.update(image=f"{site.application.registry}/{part.key}:{tag}", resources=resources(limit))
    unit.spec["imagePullSecrets"] = [{"name": PULL_SECRET}]
    if site.application.labels in ("helm", "tiered"):
        unit.spec["serviceAccountName"] = name_of(unit.extra("ServiceAccount", ""))
    if rng.random() < 0.3:
        container["terminationMessagePolicy"] = "FallbackToLogsOnError"
    unit.add_env("LOG_LEVEL", "info")
    if rng.random() < 0.3:
        unit.add_env("POD_NAME", {"fieldRef": {"fieldPath": "metadata.name"}})
    if rng.random() < 0.4:
        unit.add_env(rng.choice(("API_TOKEN", "SESSION_SECRET", "LICENSE", "SIGNING_SALT")), site.secret())
    if rng.random() < 0.2:
        unit.add_env("SENTRY_DSN", f"https://{site.secret()}@errors.tracker.example/42")
    needs = tuple(_wire(site, unit, link) for link in part.links)
    site.world.images[container["image"]] = Program(
        part.runtime,
        (part.port,) if part.port else (),
        part.protocol,
        live,
        ready,
        memory,
        start_seconds=seconds,
        needs=needs,
        flags=tuple(need.source for need in needs if need.source.startswith("--")),
        finishes=part.kind in ("Job", "CronJob"),
    )
    if not part.port:
        return
    if rng.random() < 0.3:
        unit.add_env("LISTEN_ADDR", f"0.0.0.0:{part.port}")
    port = "http" if site.application.labels == "helm" else part.port
    is_http, delay = part.protocol == "http", 60 if part.runtime == "java" else 10
    container["readinessProbe"] = (
        {"httpGet": {"path": ready, "port": port}} if is_http else {"grpc": {"port": part.port}}
    )
    alive = {"httpGet": {"path": live, "port": port}} if is_http else {"tcpSocket": {"port": part.port}}
    container["livenessProbe"] = alive | {"initialDelaySeconds": delay}
    if not part.scales and rng.random() < 0.2:
        site.world.images[_SIDECAR] = Program(ports=(9102,), memory=12)
        unit.spec["containers"].append({"name": "metrics", "image": _SIDECAR, "resources": resources(64, "10m")})


def _wire(site: Site, unit: Unit, link: Link) -> Need:
    """Put a dependency's address where the program reads it."""
    if target := site.units.get(link.target):
        service, port = service_name(site, target.part), str(target.part.service_port or port_of(target.part))
        if target.part.kind == "StatefulSet" and target.part.runtime in ("mongo", "rabbitmq"):
            service = f"{target.name}-0.{target.name}-headless"
        host = site.application.host.format(service=service, namespace=target.namespace)
    else:
        host, port = link.target.split(":")
        site.world.hosts.add(host)
    names = link.setting.split()
    text = link.form.format(host=host, port=port, password=site.secret() if "{password}" in link.form else "")
    values = dict(zip(names, (host, port) if len(names) == 2 else (text,), strict=True))

    if link.setting.startswith("--"):
        unit.container.setdefault("args", []).append(f"{link.setting}={text}")
        return Need(link.setting, link.reaction)
    if link.via == "config":
        unit.add_config(values)
    elif link.via == "secret":
        unit.add_secret(link.setting, text)
    elif link.via == "file":
        file = unit.extra("ConfigMap", "config", data={"config.yaml": yaml.safe_dump(values)})
        unit.add_volume("config", "/etc/app", {"configMap": {"name": name_of(file)}})
    else:
        for name, value in values.items():
            unit.add_env(name, value)
    if link.reaction == "blocks":  # an init container waits for it, and once running the program turns unready
        site.world.images[_SHELL] = Program(memory=1, start_seconds=0, needs=(Need("nc", "blocks"),), finishes=True)
        command = ["sh", "-c", f"until nc -z {host} {port}; do sleep 2; done"]
        waiter = {"name": "wait-for-db", "image": _SHELL, "command": command, "resources": resources(32, "10m")}
        unit.spec["initContainers"] = [waiter]
    return Need(":".join(f"$({name})" for name in names), "unready" if link.reaction == "blocks" else link.reaction)


def _expose(site: Site, unit: Unit) -> None:
    part, port = unit.part, port_of(unit.part)
    name = part.protocol if unit.is_own else part.runtime
    unit.container["ports"] = [{"name": name, "containerPort": port}]
    target = name if site.application.labels in ("helm", "component") else port
    spec = {
        "selector": dict(unit.selector),
        "ports": [{"name": name, "port": part.service_port or port, "targetPort": target}],
    }
    unit.service = make("Service", service_name(site, part), unit.namespace, unit.selector, spec=spec)
    if part.kind == "StatefulSet":
        headless = {"clusterIP": "None", "selector": dict(unit.selector), "ports": [{"name": name, "port": port}]}
        unit.workload["spec"]["serviceName"] = name_of(unit.extra("Service", "headless", spec=headless))
    if part.public:
        backend = {"service": {"name": name_of(unit.service), "port": {"number": part.service_port or port}}}
        paths = [{"path": "/", "pathType": "Prefix", "backend": backend}]
        rule = {"host": f"{part.key}.{site.application.name}.example", "http": {"paths": paths}}
        unit.extra("Ingress", "", spec={"ingressClassName": "alb", "rules": [rule]})


def _disk(unit: Unit) -> None:
    if unit.part.kind == "StatefulSet":
        unit.workload["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": claim_spec("gp3")}]
        unit.add_volume("data", "/data", None)
    else:
        claim = unit.extra("PersistentVolumeClaim", "data", spec=claim_spec("gp3"))
        unit.add_volume("data", "/data", {"persistentVolumeClaim": {"claimName": name_of(claim)}})
        unit.workload["spec"]["strategy"] = {"type": "Recreate"}


def peer(unit: Unit, seen_from: Unit) -> Object:
    """How a NetworkPolicy names a unit's pods."""
    found: Object = {"podSelector": {"matchLabels": dict(unit.selector)}}
    if unit.namespace != seen_from.namespace:
        found["namespaceSelector"] = {"matchLabels": {"kubernetes.io/metadata.name": unit.namespace}}
    return found


def ingress_policy(site: Site, unit: Unit) -> Object:
    """The policy that lets in its callers, and nobody else."""
    rule = {"from": [peer(caller, unit) for caller, _ in site.callers(unit)], "ports": [{"port": port_of(unit.part)}]}
    spec = {"podSelector": {"matchLabels": dict(unit.selector)}, "policyTypes": ["Ingress"], "ingress": [rule]}
    return unit.extra("NetworkPolicy", "ingress", spec=spec)
