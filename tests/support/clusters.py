"""Hand-built clusters, as `kubectl get -o json` prints them. The kubelet's words are those of its source."""

import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from ops_rca.api.running import investigate
from ops_rca.model.incident import Incident
from ops_rca_connectors.cluster.source import open_cluster_file
from tests.support.telemetry import END, ONSET

NOW = END
AGO = END - ONSET  # seconds since the fault
WEEKS = 21 * 86_400
INSTALLED = 40 * 86_400


def stamp(ago):
    return datetime.fromtimestamp(NOW - ago, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def http(port, path="/healthz", **timing):
    return {"httpGet": {"port": port, "path": path, "scheme": "HTTP"}, **timing}


class Objects:
    """Each method returns the objects, so that calls chain."""

    def __init__(self, namespace="shop"):
        self.items, self.namespace = [], namespace

    def add(self, kind, name, ago=INSTALLED, metadata=None, **parts):
        own = {"name": name, "creationTimestamp": stamp(ago), **(metadata or {})}
        if kind not in ("Node", "PersistentVolume", "StorageClass"):
            own["namespace"] = self.namespace
        self.items.append({"kind": kind, "metadata": own, **parts})
        return self

    def within(self, namespace):
        self.namespace = namespace
        return self

    def all(self, kind, name):
        here = [one for one in self.items if one["metadata"].get("namespace", self.namespace) == self.namespace]
        return [
            one
            for one in here
            if one["kind"] == kind and name in (one["metadata"]["name"], one["metadata"].get("labels", {}).get("app"))
        ]

    def node(self, name):
        ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": stamp(0)}
        return self.add("Node", name, metadata={"labels": {"disk": "hdd"}}, spec={}, status={"conditions": [ready]})

    def app(self, name, port=8080, env=None, node="node-a", has_service=True):
        container = {
            "name": "main",
            "image": f"registry.example.com/{name}:1.4",
            "ports": [{"containerPort": port}],
            "env": [{"name": key, "value": value} for key, value in (env or {}).items()],
            "resources": {"requests": {"cpu": "100m"}, "limits": {"memory": "256Mi"}},
            "readinessProbe": http(port),
            "livenessProbe": http(port, initialDelaySeconds=20),
        }
        template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
        status = {"replicas": 1, "readyReplicas": 1}
        self.add("Deployment", name, spec={"replicas": 1, "template": template}, status=status)
        self._revision(name, 1, INSTALLED, node)
        ports = [{"port": port, "targetPort": port, "protocol": "TCP"}]
        return self.add("Service", name, spec={"selector": {"app": name}, "ports": ports}) if has_service else self

    def _revision(self, name, number, ago, node):
        template = json.loads(json.dumps(self.all("Deployment", name)[0]["spec"]["template"]))
        digest = f"{number}d4f8b7c9"
        labels = {"app": name, "pod-template-hash": digest}
        owned = {
            "labels": labels,
            "annotations": {"deployment.kubernetes.io/revision": str(number)},
            "ownerReferences": [{"kind": "Deployment", "name": name, "controller": True}],
        }
        self.add("ReplicaSet", f"{name}-{digest}", ago, owned, spec={"replicas": 1, "template": template})
        owned = {"labels": labels, "ownerReferences": [{"kind": "ReplicaSet", "name": f"{name}-{digest}"}]}
        status = {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": stamp(ago)}],
            "containerStatuses": [{"name": "main", "ready": True, "state": {"running": {"startedAt": stamp(ago)}}}],
        }
        self.add("Pod", f"{name}-{digest}-x7k2p", ago, owned, spec=template["spec"] | {"nodeName": node}, status=status)

    def roll(self, name, ago=AGO, keeps_old=False, pod=None, **container):
        """A new revision, with these fields of its container and of its pod."""
        spec = self.all("Deployment", name)[0]["spec"]["template"]["spec"]
        spec["containers"][0].update(container)
        spec.update(pod or {})
        if not keeps_old:
            self.no_pods(name)
        self._revision(name, 2, ago, "node-a")
        return self

    def no_pods(self, name):
        gone = self.all("Pod", name)
        self.items = [one for one in self.items if not any(one is pod for pod in gone)]
        self.all("Deployment", name)[0]["status"]["readyReplicas"] = 0
        return self

    def unready(self, name, ago=AGO, phase="Running", **container):
        """Its newest pod, with these fields of the container's status."""
        status = self.all("Pod", name)[-1]["status"]
        status["phase"] = phase
        status["conditions"] = [{"type": "Ready", "status": "False", "lastTransitionTime": stamp(ago)}]
        status["containerStatuses"][0].update(ready=False, **container)
        self.all("Deployment", name)[0]["status"]["readyReplicas"] = len(self.all("Pod", name)) - 1
        return self

    def waiting(self, name, reason, message="", ago=AGO):
        return self.unready(name, ago, "Pending", state={"waiting": {"reason": reason, "message": message}})

    def crashing(self, name, code=1, reason="Error", message="", lasted=2, ago=AGO, restarts=5):
        ended = {"exitCode": code, "reason": reason, "message": message}
        ended |= {"startedAt": stamp(30 + lasted), "finishedAt": stamp(30)}
        waiting = {"waiting": {"reason": "CrashLoopBackOff"}}
        self.unready(name, 30, state=waiting, lastState={"terminated": ended}, restartCount=restarts)
        return self.event(name, "BackOff", "Back-off restarting failed container main in pod", ago=ago)

    def pending(self, name, why, ago=AGO):
        pod = self.waiting(name, "", ago=ago).all("Pod", name)[-1]
        text = f"0/2 nodes are available: {why}. preemption: 0/2 nodes are available: 2 No preemption victims found."
        unscheduled = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": text}
        pod["status"], pod["spec"]["nodeName"] = {"phase": "Pending", "conditions": [unscheduled]}, None
        pod["metadata"]["creationTimestamp"] = stamp(ago)
        return self.event(name, "FailedScheduling", text, ago=ago)

    def refused(self, name, why):
        text = f'pods "{name}-abcde" is forbidden: {why}'
        failure = {"type": "ReplicaFailure", "status": "True", "message": text, "lastTransitionTime": stamp(AGO)}
        self.no_pods(name).all("Deployment", name)[0]["status"]["conditions"] = [failure]
        return self.event(name, "FailedCreate", f"Error creating: {text}", "ReplicaSet")

    def event(self, name, reason, message, kind="Pod", ago=AGO, count=20):
        about = {"kind": kind, "name": self.all(kind, name)[-1]["metadata"]["name"], "namespace": self.namespace}
        times = {"firstTimestamp": stamp(ago), "lastTimestamp": stamp(5), "count": count}
        return self.add("Event", f"e{len(self.items)}", involvedObject=about, reason=reason, message=message, **times)

    def service(self, name, selector=None, **port):
        spec = self.all("Service", name)[0]["spec"]
        spec["selector"] = selector or spec["selector"]
        spec["ports"][0].update(port)
        return self

    def without(self, *kinds):
        self.items = [one for one in self.items if one["kind"] not in kinds]
        return self

    def write(self, path):
        path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": self.items}))
        return path

    def report(self, entity=None, title="something is wrong", settings=None):
        with tempfile.TemporaryDirectory() as folder:
            return diagnose(open_cluster_file(self.write(Path(folder) / "kubernetes.json")), entity, title, settings)


def diagnose(connectors, entity=None, title="something is wrong", settings=None, now=NOW):
    start, end = (datetime.fromtimestamp(time, UTC) for time in (now - AGO + 60, now))
    return investigate(Incident(title=title, start=start, end=end, entity=entity), connectors, settings, journal=False)


def shop():
    """web calls orders and catalog, and orders calls db. The address of `assistant` is for a feature that is off."""
    web = {"ORDERS_URL": "http://orders:8080", "CATALOG_ADDR": "catalog:8080", "ASSISTANT_ADDR": "assistant:80"}
    orders = {"DB_HOST": "db", "DB_PORT": "5432", "DB_PASSWORD": "hunter2-hunter2", "LICENCE": "opaque-value"}
    objects = Objects().node("node-a").node("node-b").app("web", env=web).app("orders", env=orders)
    return objects.app("catalog").app("db", 5432, node="node-b").app("mailer", has_service=False)


def answer(report):
    first = report.candidates[0] if report.candidates else None
    return (report.verdict, first.entity, first.mechanism) if first else (report.verdict,)
