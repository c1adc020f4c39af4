"""A healthy cluster for a seed: nodes, system workloads and one application."""

import base64
import json
from random import Random

from ops_rca_scenarios.labs.cluster import manifests
from ops_rca_scenarios.labs.cluster.addons import DISKS, LOCAL_PATHS
from ops_rca_scenarios.labs.cluster.applications import APPLICATIONS
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.nodes import Node
from ops_rca_scenarios.labs.cluster.objects import make
from ops_rca_scenarios.labs.cluster.programs import Program
from ops_rca_scenarios.labs.cluster.site import Site, Times

ZONE = "topology.kubernetes.io/zone"


def design(rng: Random, end: float) -> Site:
    application = rng.choice(APPLICATIONS)
    release = rng.choice((application.name, f"prod-{application.name}", "eu1"))
    site = Site(application, rng, Times.draw(rng, end), rng.choice(application.namespaces), release)
    _nodes(site)
    _system(site)
    registry = application.registry.partition("/")[0]
    site.world.private[registry] = site.secret()
    for namespace in site.namespaces:
        if namespace != "default":
            site.old.append(make("Namespace", namespace))
        site.old.append(pull_secret(namespace, registry, site.world.private[registry]))
    site.units = {part.key: manifests.declare(site, part) for part in application.parts}
    for unit in site.units.values():
        manifests.build(site, unit)
        if site.callers(unit) and rng.random() < (0.8 if application.policies else 0.1):
            manifests.ingress_policy(site, unit)
    return site


def pull_secret(namespace: str, registry: str, password: str) -> Object:
    login = json.dumps({"auths": {registry: {"username": "deploy", "password": password}}})
    data = {".dockerconfigjson": base64.b64encode(login.encode()).decode()}
    return make("Secret", manifests.PULL_SECRET, namespace, type="kubernetes.io/dockerconfigjson", data=data)


def _nodes(site: Site) -> None:
    rng, count = site.rng, site.rng.randint(3, 5)
    pattern = rng.choice(("ip-10-0-{index}-{host}.eu-west-1.compute.internal", "worker-{index}", "k8s-prod-n0{index}"))
    cpu, has_special = rng.choice((4, 8)), count > 3 and rng.random() < 0.5
    for index in range(1, count + 1):
        host, labels = rng.randint(10, 250), {ZONE: f"eu-west-1{'abc'[index % 3]}"}
        taints = ({"key": "nvidia.com/gpu", "value": "true", "effect": "NoSchedule"},) * (
            has_special and index == count
        )
        site.nodes.append(Node(pattern.format(index=index, host=host), f"10.0.{index}.{host}", cpu, labels, taints))


def _system(site: Site) -> None:
    for name, provisioner, mode in (("gp3", DISKS, "Immediate"), ("local-path", LOCAL_PATHS, "WaitForFirstConsumer")):
        site.old.append(make("StorageClass", name, provisioner=provisioner, volumeBindingMode=mode))
    for kind, name, image in (
        ("DaemonSet", "kube-proxy", "registry.k8s.io/kube-proxy:v1.34.3"),
        (
            "DaemonSet",
            *site.rng.choice((("fluent-bit", "fluent/fluent-bit:3.1.7"), ("vector", "timberio/vector:0.41.1"))),
        ),
        ("Deployment", "coredns", "registry.k8s.io/coredns/coredns:v1.12.1"),
    ):
        site.world.images[image] = Program(ports=(53,) * (name == "coredns"))
        labels = {"k8s-app": name}
        pod: Object = {"containers": [{"name": name, "image": image, "resources": manifests.resources(170, "50m")}]}
        spec: Object = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
        if kind == "DaemonSet":
            pod |= {"tolerations": [{"operator": "Exists"}], "hostNetwork": name == "kube-proxy"}
        else:
            spec["replicas"] = 2
        site.old.append(make(kind, name, "kube-system", labels, spec=spec))
    ports = [{"name": "dns", "port": 53, "protocol": "UDP"}, {"name": "dns-tcp", "port": 53}]
    dns = {"selector": {"k8s-app": "coredns"}, "clusterIP": "10.96.0.10", "ports": ports}
    site.old.append(make("Service", "kube-dns", "kube-system", spec=dns))
