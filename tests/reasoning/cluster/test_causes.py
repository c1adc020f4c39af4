"""Each kind of fault: its name, its words, and what is left of it when Events or whole kinds are missing."""

import pytest

from tests.support.clusters import AGO, answer, http, shop, stamp

PULL = 'Failed to pull image "registry.example.com/orders:1.5": '
REFUSED = 'probe failed: Get "http://10.0.0.7:{}/healthz": dial tcp 10.0.0.7:{}: connect: connection refused'


def pulled(why):
    objects = shop().roll("orders", image="registry.example.com/orders:1.5")
    return objects.waiting("orders", "ErrImagePull", why).event("orders", "Failed", PULL + why)


def cordoned():
    objects = shop().pending("orders", "2 node(s) were unschedulable")
    for node in ("node-a", "node-b"):
        objects.all("Node", node)[0]["spec"]["unschedulable"] = True
    return objects


def claimed(**claim):
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    objects = shop().roll("orders", pod={"volumes": volumes}).add("StorageClass", "local")
    spec = {"storageClassName": "local", "accessModes": ["ReadWriteOnce"]}
    objects.add("PersistentVolume", "pv", spec=spec | {"capacity": {"storage": "2Gi"}}, status={"phase": "Available"})
    spec = spec | {"resources": {"requests": {"storage": "1Gi"}}} | claim
    objects.add("PersistentVolumeClaim", "data", AGO, spec=spec, status={"phase": "Pending"})
    return objects.pending("orders", "pod has unbound immediate PersistentVolumeClaims")


def configured(why):
    return (
        shop()
        .roll("orders")
        .waiting("orders", "CreateContainerConfigError", why)
        .event("orders", "Failed", f"Error: {why}")
    )


def killed(probe, why, lasted):
    objects = shop().roll("orders", livenessProbe=probe).crashing("orders", 143, lasted=lasted)
    objects.event("orders", "Killing", "Container main failed liveness probe, will be restarted")
    return objects.event("orders", "Unhealthy", f"Liveness {why}")


def unready(probe, why):
    return (
        shop().roll("orders", readinessProbe=probe).unready("orders").event("orders", "Unhealthy", f"Readiness {why}")
    )


def mounted():
    volumes = [{"name": "conf", "configMap": {"name": "settings"}}]
    objects = shop().add("ConfigMap", "kube-root-ca.crt").roll("orders", pod={"volumes": volumes})
    why = 'MountVolume.SetUp failed for volume "conf" : configmap "settings" not found'
    return objects.waiting("orders", "ContainerCreating").event("orders", "FailedMount", why)


def scaled():
    objects = shop().no_pods("orders")
    objects.all("Deployment", "orders")[0]["spec"]["replicas"] = 0
    objects.all("ReplicaSet", "orders")[0]["spec"]["replicas"] = 0
    return objects.event(
        "orders", "ScalingReplicaSet", "Scaled down replica set orders-1d4f8b7c9 from 3 to 0", "Deployment"
    )


FAULTS = {
    "too large": (
        lambda: shop().roll("orders", resources={"requests": {"cpu": "64"}}).pending("orders", "2 Insufficient cpu"),
        "unschedulable",
        "requests 64 cpu",
    ),
    "taint": (
        lambda: shop().pending("orders", "2 node(s) had untolerated taint {dedicated: batch}"),
        "unschedulable",
        "taint dedicated",
    ),
    "cordon": (cordoned, "unschedulable", "uncordon node-a node-b"),
    "selector": (
        lambda: (
            shop()
            .roll("orders", pod={"nodeSelector": {"disk": "ssd"}})
            .pending("orders", "2 node(s) didn't match Pod's node affinity/selector")
        ),
        "unschedulable",
        "node selector disk=ssd",
    ),
    "anti-affinity": (
        lambda: shop().pending("orders", "2 node(s) didn't match pod anti-affinity rules"),
        "unschedulable",
        "pod anti-affinity",
    ),
    "class": (lambda: claimed(storageClassName="fast"), "volume_unbound", "no storage class fast"),
    "size": (lambda: claimed(resources={"requests": {"storage": "9Gi"}}), "volume_unbound", "has 2Gi"),
    "mode": (lambda: claimed(accessModes=["ReadWriteMany"]), "volume_unbound", "ReadWriteMany"),
    "secret": (lambda: configured('secret "stripe" not found'), "missing_reference", "Secret stripe"),
    "key": (lambda: configured("couldn't find key url in ConfigMap shop/conf"), "missing_reference", "key url"),
    "mount": (mounted, "missing_reference", "ConfigMap settings"),
    "account": (
        lambda: shop().refused("orders", 'error looking up service account shop/a: serviceaccount "a" not found'),
        "missing_reference",
        "ServiceAccount a",
    ),
    "tag": (
        lambda: pulled("failed to resolve reference: not found"),
        "image_pull_failure",
        "main=registry.example.com/orders:1.4",
    ),
    "registry": (lambda: pulled("dial tcp: lookup x: no such host"), "image_pull_failure", "cannot be reached"),
    "denied": (lambda: pulled("401 Unauthorized"), "image_pull_failure", "pull secret"),
    "liveness port": (lambda: killed(http(9090), REFUSED.format(9090, 9090), 30), "probe_failure", "port 9090"),
    "liveness timing": (
        lambda: killed(http(8080, periodSeconds=1, failureThreshold=1), REFUSED.format(8080, 8080), 2),
        "probe_failure",
        "too little time",
    ),
    "readiness path": (
        lambda: unready(http(8080, "/rdy"), "probe failed: HTTP probe failed with statuscode: 404"),
        "probe_failure",
        "/rdy",
    ),
    "readiness protocol": (
        lambda: unready(
            {"httpGet": {"port": 8080, "scheme": "HTTPS"}}, "probe failed: server gave HTTP response to HTTPS client"
        ),
        "probe_failure",
        "speaks HTTPS",
    ),
    "memory": (lambda: shop().crashing("orders", 137, "OOMKilled"), "out_of_memory", "256Mi"),
    "memory at start": (
        lambda: shop().crashing("orders", 128, "StartError", "container init was OOM-killed (memory limit too low?)"),
        "out_of_memory",
        "--limits=memory=512Mi",
    ),
    "crash": (
        lambda: shop().crashing("orders", 2, message="starting\npanic: nil map\n"),
        "crash_loop",
        "panic: nil map",
    ),
    "zero": (scaled, "scaled_to_zero", "--replicas=3"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_state_and_an_event_confirm(name):
    build, mechanism, words = FAULTS[name]
    report = build().report()
    assert answer(report) == ("confirmed", "orders", mechanism)
    assert words in f"{report.headline} {report.actions[0].operation}"
    assert report.actions[0].command.startswith("kubectl -n shop ")
    assert answer(build().report("web")) == ("confirmed", "orders", mechanism)


@pytest.mark.parametrize("name", FAULTS)
def test_state_alone_is_suspected(name):
    build, mechanism, _ = FAULTS[name]
    assert answer(build().without("Event").report()) == ("suspected", "orders", mechanism)


@pytest.mark.parametrize("kinds", [("Deployment",), ("ReplicaSet", "Node", "Service"), ("Pod",)], ids=" ".join)
@pytest.mark.parametrize("name", ["taint", "secret", "account", "tag", "readiness path", "liveness port", "zero"])
def test_whole_kinds_may_be_missing(name, kinds):
    build, mechanism, _ = FAULTS[name]
    objects = build()
    if name == "account" and kinds == ("Deployment",):
        objects.all("ReplicaSet", "orders")[0]["status"] = objects.all("Deployment", "orders")[0]["status"]
    assert answer(objects.without(*kinds).report())[1:] == ("orders", mechanism)


@pytest.mark.parametrize(
    "why",
    [
        "exceeded quota: team, requested: pods=1, used: pods=4, limited: pods=4",
        "failed quota: team: must specify limits.cpu for: main",
        "maximum memory usage per Container is 128Mi, but limit is 256Mi",
    ],
)
def test_a_quota_is_the_namespaces(why):
    assert answer(shop().refused("orders", why).refused("catalog", why).report()) == (
        "confirmed",
        "shop",
        "quota_exceeded",
    )


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"selector": {"app": "order"}}, "app=order "),
        ({"targetPort": 9090}, "target port 9090"),
        ({"targetPort": "http"}, "target port http"),
        ({"protocol": "UDP"}, "is UDP"),
    ],
)
def test_a_service_that_fits_no_pod(edit, words):
    report = shop().service("orders", **edit).report()
    assert answer(report) == ("suspected", "orders", "service_mismatch")
    assert words in report.headline
    assert "kubectl -n shop patch service orders" in report.actions[1].operation


def test_a_service_that_was_deleted():
    objects = shop()
    objects.items.remove(objects.all("Service", "db")[0])
    assert answer(objects.report()) == ("suspected", "db", "service_mismatch")


@pytest.mark.parametrize("kinds", [(), ("ReplicaSet",)], ids=["changed", "no history"])
@pytest.mark.parametrize("address", ["http://ordres:8080", "http://orders:8081", "http://orders-v2.shop.svc:8080"])
def test_a_wrong_address(address, kinds):
    objects = shop().roll("web", env=[{"name": "ORDERS_URL", "value": address}]).without(*kinds)
    report = objects.report()
    assert answer(report) == ("suspected", "web", "wrong_address")
    assert "Point ORDERS_URL at orders:8080" in report.actions[1].operation


def test_a_node_takes_its_pods_down():
    objects = shop().unready("web").unready("orders").unready("catalog").unready("mailer")
    lost = {"type": "Ready", "status": "Unknown", "message": "Kubelet stopped posting node status."}
    objects.all("Node", "node-a")[0]["status"]["conditions"] = [lost | {"lastTransitionTime": stamp(AGO)}]
    report = objects.event("node-a", "NodeNotReady", "Node node-a status is now: NodeNotReady", "Node").report()
    assert answer(report) == ("confirmed", "node-a", "node_failure")
    assert {one.status for one in report.candidates[1:]} == {"symptom"}


def test_a_failed_job():
    failure = {"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded", "lastTransitionTime": stamp(AGO)}
    objects = shop().add("Job", "invoices-29012345", AGO, spec={}, status={"conditions": [failure]})
    objects.event("invoices-29012345", "BackoffLimitExceeded", "Job has reached the specified backoff limit", "Job")
    assert answer(objects.report()) == ("confirmed", "invoices", "job_failed")
    objects.add("Job", "invoices-29012350", 60, status={"conditions": [{"type": "Complete", "status": "True"}]})
    assert answer(objects.report()) == ("no_incident",)


def test_an_autoscaler_at_its_maximum_is_only_suspected():
    limited = {
        "type": "ScalingLimited",
        "status": "True",
        "reason": "TooManyReplicas",
        "lastTransitionTime": stamp(AGO),
    }
    spec = {"scaleTargetRef": {"name": "orders"}, "maxReplicas": 1}
    objects = shop().add(
        "HorizontalPodAutoscaler", "orders", spec=spec, status={"currentReplicas": 1, "conditions": [limited]}
    )
    assert answer(objects.report()) == ("suspected", "orders", "autoscaler_at_maximum")


@pytest.mark.parametrize(
    ("allowed", "expected"), [("web", ("suspected", "db", "network_policy")), ("orders", ("no_incident",))]
)
def test_a_policy_that_cuts_a_call(allowed, expected):
    rule = {"from": [{"podSelector": {"matchLabels": {"app": allowed}}}], "ports": [{"port": 5432}]}
    spec = {"podSelector": {"matchLabels": {"app": "db"}}, "ingress": [rule]}
    assert answer(shop().add("NetworkPolicy", "lock", AGO, spec=spec).report("web")) == expected


def test_a_rollout_that_nothing_explains():
    objects = shop().roll("orders", 900, keeps_old=True).waiting("orders", "ContainerCreating", ago=900)
    assert answer(objects.report()) == ("suspected", "orders", "stuck_rollout")


def test_a_pod_whose_volume_is_on_a_failed_node_is_that_nodes_victim():
    why = "1 node(s) had untolerated taint(s), 1 node(s) didn't match PersistentVolume's node affinity"
    objects = shop().pending("db", why)
    pressure = {"type": "MemoryPressure", "status": "True", "lastTransitionTime": stamp(AGO)}
    objects.all("Node", "node-b")[0]["status"]["conditions"].append(pressure)
    assert answer(objects.report()) == ("confirmed", "node-b", "node_failure")


@pytest.mark.parametrize(("holes", "verdict"), [(["10.0.0.0/8"], "suspected"), ([], "no_incident")])
def test_a_block_of_addresses_allows_only_the_pods_in_it(holes, verdict):
    rule = {"to": [{"ipBlock": {"cidr": "0.0.0.0/0", "except": holes}}]}
    spec = {"podSelector": {"matchLabels": {"app": "orders"}}, "policyTypes": ["Egress"], "egress": [rule]}
    objects = shop().add("NetworkPolicy", "out", AGO, spec=spec)
    objects.all("Pod", "db")[0]["status"]["podIP"] = "10.1.0.7"
    assert objects.report().verdict == verdict
