"""Real etcd, API server, controller manager and scheduler on loopback ports. No kubelet runs."""

import base64
import json
import os
import secrets
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import requests
import yaml

from ops_rca_scenarios.labs.processes import LabError, NotInstalled, run, running, wait_until

Object = dict[str, Any]

_PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl")
_CONTEXT = "lab"


def _programs() -> Path:
    return Path(os.environ.get("OPS_RCA_TEST_KUBERNETES") or "/var/cache/ops-rca/kubernetes").absolute() / "bin"


def is_installed() -> bool:
    return all(os.access(_programs() / name, os.X_OK) for name in _PROGRAMS)


@dataclass(frozen=True)
class ControlPlane:
    kubeconfig: Path  # an administrator's
    context: str
    url: str
    session: requests.Session

    def kubectl(self, *args: str, stdin: str | None = None) -> str:
        cache = self.kubeconfig.parent / "cache"
        return run(
            _programs() / "kubectl", f"--kubeconfig={self.kubeconfig}", f"--cache-dir={cache}", *args, text=stdin
        )

    def apply(self, objects: list[Object]) -> None:
        if objects:
            self.kubectl("apply", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))

    def request(self, method: str, path: str, body: Object | None = None, *, allow: Sequence[int] = ()) -> Object:
        """One API call, for where starting kubectl is too slow. A status in `allow` gives an empty object."""
        kind = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        try:
            answer = self.session.request(
                method, self.url + path, json=body, headers={"Content-Type": kind}, timeout=60
            )
        except requests.RequestException as error:
            raise LabError(f"{method} {path} failed: {error}") from None
        if answer.status_code in allow:
            return {}
        if not answer.ok:
            raise LabError(f"{method} {path} failed: {answer.text[:600]}")
        return dict(answer.json())

    def add_node(
        self,
        name: str,
        cpu: str | int,
        memory: str,
        labels: Mapping[str, str] | None = None,
        taints: Sequence[Mapping[str, str]] = (),
    ) -> None:
        """A Ready node, such as `add_node("a", "4", "8Gi", taints=[{"key": "gpu", "effect": "NoSchedule"}])`."""
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        room = {"cpu": str(cpu), "memory": memory, "ephemeral-storage": "80Gi", "pods": "110"}
        conditions = [
            {"type": kind, "status": status, "reason": reason, "message": message}
            | {"lastHeartbeatTime": now, "lastTransitionTime": now}
            for kind, status, reason, message in (
                ("MemoryPressure", "False", "KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
                ("DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
                ("PIDPressure", "False", "KubeletHasSufficientPID", "kubelet has sufficient PID available"),
                ("Ready", "True", "KubeletReady", "kubelet is posting ready status"),
            )
        ]
        usual = {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"}
        node = {
            "metadata": {"name": name, "labels": {**usual, **(labels or {})}},
            "status": {"capacity": room, "allocatable": room, "conditions": conditions},
        }
        self.request("POST", "/api/v1/nodes", node)
        # Admission taints each new node as not ready, and the controller that would lift that is off.
        self.request("PATCH", f"/api/v1/nodes/{name}", {"spec": {"taints": [dict(taint) for taint in taints]}})


@contextmanager
def control_plane(folder: Path, *, without: Sequence[str] = ()) -> Iterator[ControlPlane]:
    """Start an empty cluster that keeps its data and logs in `folder`. Its `default` namespace is ready for pods.

    `without` names controllers to leave off.
    """
    if not is_installed():
        raise NotInstalled(
            f"Kubernetes is not installed: micromamba create -p {_programs().parent}"
            " -c conda-forge kubernetes-server kubernetes-client etcd"
        )
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    store, peer, port = _free_ports(3)
    url, token, certificate = f"https://127.0.0.1:{port}", secrets.token_hex(16), folder / "certs" / "apiserver.crt"
    _write_credentials(folder, url, token, certificate)

    with ExitStack() as stack:
        session = stack.enter_context(requests.Session())
        session.trust_env, session.verify = False, str(certificate)
        session.headers["Authorization"] = f"Bearer {token}"

        def answers(path: str) -> bool:
            try:
                return session.get(url + path, timeout=5).ok
            except OSError:  # also while the certificate is still to be written
                return False

        def start(name: str, flags: Mapping[str, object], ready: str | None = None) -> None:
            command = [str(_programs() / name), *(f"--{flag}={value}" for flag, value in flags.items())]
            log = folder / f"{name}.log"
            process = stack.enter_context(running(command, log, {"GOGC": "400"}))  # memory for CPU time
            if ready:
                wait_until(lambda: answers(ready), process, log)

        store_url = f"http://127.0.0.1:{store}"
        start(
            "etcd",
            {
                "data-dir": "etcd",
                "listen-client-urls": store_url,
                "advertise-client-urls": store_url,
                "listen-peer-urls": f"http://127.0.0.1:{peer}",
            },
        )
        start(
            "kube-apiserver",
            {
                "etcd-servers": store_url,
                "bind-address": "127.0.0.1",
                "advertise-address": "127.0.0.1",
                "secure-port": port,
                "cert-dir": "certs",
                "endpoint-reconciler-type": "none",
                "service-cluster-ip-range": "10.96.0.0/16",
                "token-auth-file": "tokens.csv",
                "authorization-mode": "RBAC",
                "allow-privileged": "true",
                "service-account-issuer": "https://kubernetes.default.svc.cluster.local",
                "service-account-key-file": "sa.key",
                "service-account-signing-key-file": "sa.key",
            },
            ready="/readyz",
        )
        client = {
            "kubeconfig": "kubeconfig",
            "secure-port": 0,
            "leader-elect": "false",
            "kube-api-qps": 500,
            "kube-api-burst": 1000,
        }
        start("kube-scheduler", client)
        start(
            "kube-controller-manager",
            client
            | {
                "service-account-private-key-file": "sa.key",
                # No node sends heartbeats, so this controller would soon declare them all lost.
                "controllers": ",-".join(("*", "node-lifecycle-controller", *without)),
                "pvclaimbinder-sync-period": "1s",
                "flex-volume-plugin-dir": folder / "plugins",
            },
            ready="/api/v1/namespaces/default/serviceaccounts/default",
        )
        yield ControlPlane(folder / "kubeconfig", _CONTEXT, url, session)


def _free_ports(count: int) -> list[int]:
    """Held together while they are chosen, so that they differ."""
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def _write_credentials(folder: Path, url: str, token: str, certificate: Path) -> None:
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": _CONTEXT,
        "clusters": [{"name": _CONTEXT, "cluster": {"server": url, "certificate-authority": str(certificate)}}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": _CONTEXT, "context": {"cluster": _CONTEXT, "user": "admin"}}],
    }
    files = {
        "kubeconfig": yaml.safe_dump(kubeconfig),
        "tokens.csv": f"{token},admin,1,system:masters\n",
        "sa.key": _signing_key(),
    }
    for name, text in files.items():
        (folder / name).touch(0o600)
        (folder / name).write_text(text)


def _signing_key() -> str:
    """A P-256 key for service account tokens. RFC 5915 lets the public half be left out, so random bytes will do."""
    der = (
        bytes.fromhex("30310201010420") + b"\x01" + secrets.token_bytes(31) + bytes.fromhex("a00a06082a8648ce3d030107")
    )
    return f"-----BEGIN EC PRIVATE KEY-----\n{base64.encodebytes(der).decode()}-----END EC PRIVATE KEY-----\n"
