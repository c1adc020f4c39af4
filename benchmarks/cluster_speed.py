"""Diagnose a cluster of 5,000 pods, and compare that with parsing its JSON. The target is under 3 times.

    python benchmarks/cluster_speed.py [--pods 5000] [--runs 5]

Start-up is what the same command takes on a cluster of ten pods. Times are processor time, the least of the runs.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

REPLICAS = 10
BORN, BROKE, NOW = "2026-03-01T08:00:00Z", "2026-03-04T09:55:00Z", "2026-03-04T10:05:00Z"
PARSE = "import json, sys, time; text = open(sys.argv[1]).read(); began = time.process_time(); json.loads(text); "
PARSE += "print(time.process_time() - began)"


def metadata(name, namespace, labels, owner=None):
    own = {"name": name, "namespace": namespace, "labels": labels, "creationTimestamp": BORN, "generation": 1}
    own |= {"uid": f"{abs(hash(name)):032x}", "resourceVersion": "184467"}
    owners = [{"apiVersion": "apps/v1", "kind": owner[0], "name": owner[1], "controller": True}] if owner else []
    return own | {"ownerReferences": owners}


def pod_spec(name, callee, tag):
    """With the defaults that the API server fills in."""
    probe = {"httpGet": {"path": "/healthz", "port": 8080, "scheme": "HTTP"}, "failureThreshold": 3}
    probe |= {"periodSeconds": 10, "successThreshold": 1, "timeoutSeconds": 1}
    env = {"PORT": "8080", "LOG_LEVEL": "info", "POOL_SIZE": "20", "NEXT_URL": f"http://{callee}:8080", "ROLE": name}
    mount = {"mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "name": "kube-api-access", "readOnly": True}
    container = {
        "name": "main",
        "image": f"registry.example.com/{name}:{tag}",
        "imagePullPolicy": "IfNotPresent",
        "env": [{"name": key, "value": value} for key, value in env.items()],
        "ports": [{"containerPort": 8080, "name": "http", "protocol": "TCP"}],
        "livenessProbe": probe,
        "readinessProbe": probe,
        "resources": {"limits": {"cpu": "1", "memory": "512Mi"}, "requests": {"cpu": "100m", "memory": "256Mi"}},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
        "volumeMounts": [mount],
    }
    field = {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}, "path": "namespace"}
    sources = [
        {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
        {"configMap": {"items": [{"key": "ca.crt", "path": "ca.crt"}], "name": "kube-root-ca.crt"}},
        {"downwardAPI": {"items": [field]}},
    ]
    tolerations = [
        {"effect": "NoExecute", "key": f"node.kubernetes.io/{key}", "operator": "Exists", "tolerationSeconds": 300}
        for key in ("not-ready", "unreachable")
    ]
    return {
        "containers": [container],
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "serviceAccountName": "default",
        "terminationGracePeriodSeconds": 30,
        "tolerations": tolerations,
        "volumes": [{"name": "kube-api-access", "projected": {"defaultMode": 420, "sources": sources}}],
    }


def pod_status(image, is_well):
    kinds = ("PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled")
    conditions = [
        {"type": kind, "status": str(is_well or "Ready" not in kind), "lastTransitionTime": BORN if is_well else BROKE}
        for kind in kinds
    ]
    state = {"running": {"startedAt": BORN}} if is_well else {"waiting": {"reason": "ImagePullBackOff"}}
    container = {"name": "main", "ready": is_well, "restartCount": 0, "started": is_well, "state": state}
    container |= {"image": image, "imageID": f"{image}@sha256:{'a' * 64}", "containerID": f"containerd://{'b' * 64}"}
    addresses = {"hostIP": "10.0.0.1", "podIP": "10.1.0.1", "podIPs": [{"ip": "10.1.0.1"}], "qosClass": "Burstable"}
    phase = "Running" if is_well else "Pending"
    return {"phase": phase, "conditions": conditions, "containerStatuses": [container], "startTime": BORN, **addresses}


def objects(pods):
    """Each workload has two revisions and calls the next. The first cannot pull its image."""
    nodes = pods // 30 + 1
    for node in range(nodes):
        ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": NOW}
        yield {"kind": "Node", "metadata": {"name": f"node-{node}"}, "status": {"conditions": [ready]}}
    for index in range(pods // REPLICAS):
        name, namespace, labels = f"app{index}", f"team{index // 25}", {"app": f"app{index}"}
        for revision in (1, 2):
            spec = pod_spec(name, f"app{index - index % 25 + (index + 1) % 25}", revision)
            wanted = {"replicas": REPLICAS * (revision - 1), "template": {"metadata": {"labels": labels}, "spec": spec}}
            own = metadata(f"{name}-{revision}d4f8b7c9", namespace, labels, ("Deployment", name))
            own["annotations"] = {"deployment.kubernetes.io/revision": str(revision)}
            yield {"kind": "ReplicaSet", "metadata": own, "spec": wanted}
        yield {"kind": "Deployment", "metadata": metadata(name, namespace, labels), "spec": wanted}
        ports = [{"port": 8080, "targetPort": "http", "protocol": "TCP"}]
        service = {"selector": labels, "ports": ports}
        yield {"kind": "Service", "metadata": metadata(name, namespace, labels), "spec": service}
        for replica in range(REPLICAS):
            pod = metadata(f"{own['name']}-x7k2{replica}", namespace, labels, ("ReplicaSet", own["name"]))
            yield {
                "kind": "Pod",
                "metadata": pod if index else pod | {"creationTimestamp": BROKE},
                "spec": spec | {"nodeName": f"node-{(index * REPLICAS + replica) % nodes}"},
                "status": pod_status(spec["containers"][0]["image"], index > 0),
            }


def bundle(folder, pods):
    folder.mkdir()
    (folder / "incident.json").write_text(json.dumps({"title": "down", "start": BROKE, "end": NOW, "entity": None}))
    (folder / "kubernetes.json").write_text(json.dumps({"kind": "List", "items": list(objects(pods))}, indent=4))
    return folder


def diagnosis_seconds(folder):
    command = [Path(sys.executable).with_name("ops-rca"), "diagnose", "--bundle", folder, "--format", "json"]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        command, capture_output=True, check=True, env=os.environ | {"OPS_RCA_DATA_DIR": f"{folder}.data"}
    )
    assert json.loads(done.stdout)["candidates"][0]["entity"] == "app0"
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pods", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = bundle(Path(scratch, "small"), REPLICAS), bundle(Path(scratch, "large"), options.pods)
        parse = [sys.executable, "-c", PARSE, large / "kubernetes.json"]
        runs = [
            (float(subprocess.check_output(parse)), diagnosis_seconds(small), diagnosis_seconds(large))
            for _ in range(options.runs)
        ]
        size = (large / "kubernetes.json").stat().st_size
    parsing, start_up, whole = map(min, zip(*runs, strict=True))
    ratio = (whole - start_up) / parsing
    print(f"{options.pods:,} pods, {size / 1e6:.0f} MB: parsing {parsing:.2f} s, start-up {start_up:.2f} s, ", end="")
    print(f"diagnosis {whole:.2f} s; {ratio:.1f} times the parsing")
    return ratio >= 3


if __name__ == "__main__":
    sys.exit(main())
