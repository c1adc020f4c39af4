"""Containers that cannot start, or do not stay up."""

from ops_rca_scenarios.labs.cluster import wording
from ops_rca_scenarios.labs.cluster.design import pull_secret
from ops_rca_scenarios.labs.cluster.faults.base import Fault, delivery, is_own, misspelt, pick, restarted, rollout
from ops_rca_scenarios.labs.cluster.manifests import resources
from ops_rca_scenarios.labs.cluster.objects import name_of
from ops_rca_scenarios.labs.cluster.programs import Program
from ops_rca_scenarios.labs.cluster.site import Site
from ops_rca_scenarios.labs.cluster.stage import Stage


def missing_reference(site: Site, variant: str) -> Fault:
    unit = pick(site)
    harm = delivery(site, unit)
    if variant == "secret_key":
        unit.add_secret("ENCRYPTION_KEY", site.secret())
        draft = unit.draft()
        draft.container["env"][-1]["valueFrom"]["secretKeyRef"]["key"] = key = "encryptionKey"
        return Fault(unit, rollout(draft), f"couldn't find key {key}", key, harm)
    if variant == "config_key":
        config, draft = unit.extra("ConfigMap", "tuning", data={"pool-size": "20"}), unit.draft()
        draft.add_env("MAX_IDLE", {"configMapKeyRef": {"name": name_of(config), "key": "max-idle"}})
        return Fault(unit, rollout(draft), "couldn't find key max-idle", "max-idle", harm)

    if variant == "secret":
        needed = unit.add_secret("ENCRYPTION_KEY", site.secret())
    elif variant == "config_map":
        needed = unit.add_config({"TZ": "UTC"})
    elif variant == "volume":
        needed = unit.extra("Secret", "tls", stringData={"tls.key": site.secret()})
        unit.add_volume("tls", "/etc/tls", {"secret": {"secretName": name_of(needed)}})
    else:
        needed = unit.extra("ServiceAccount", "")
        unit.spec["serviceAccountName"] = name_of(needed)

    def strike(stage: Stage) -> None:  # running pods do not miss it; their successors do
        stage.delete(needed)
        stage.settle()
        stage.put(restarted(site, unit).workload)

    return Fault(unit, strike, f'{needed["kind"].lower()} "{name_of(needed)}" not found', name_of(needed), harm)


def image_pull_failure(site: Site, variant: str) -> Fault:
    unit = pick(site, bool if variant in ("tag", "name") else is_own)
    harm, first = delivery(site, unit), []
    draft = site.next_release(unit) if variant in ("no_login", "stale_login") else unit.draft()
    repository, _, tag = draft.container["image"].rpartition(":")
    if variant == "tag":
        draft.container["image"] = f"{repository}:{tag}{site.rng.choice(('-rc1', '0', '-hotfix'))}"
    elif variant == "name":
        draft.container["image"] = f"{misspelt(site, repository)}:{tag}"
    elif variant == "registry":
        mirror = "mirror.build.example"
        errors = (f"dial tcp: lookup {mirror}: no such host", "dial tcp 10.40.0.12:443: i/o timeout")
        site.world.unreachable[mirror] = site.rng.choice(errors)
        draft.container["image"] = f"{mirror}/{repository.partition('/')[2]}:{tag}"
    elif variant == "no_login":
        del draft.spec["imagePullSecrets"]
    else:
        first = [pull_secret(unit.namespace, repository.partition("/")[0], site.secret())]
    image = draft.container["image"]
    return Fault(unit, rollout(draft, first), f'Back-off pulling image "{image}"', image, harm)


def probe_failure(site: Site, variant: str) -> Fault:
    protocol = (
        "grpc" if variant == "protocol" and any(u.part.protocol == "grpc" for u in site.units.values()) else "http"
    )
    unit = pick(site, lambda u: u.is_own and u.part.protocol == protocol)
    harm, draft = delivery(site, unit), unit.draft()
    kind = "liveness" if variant.startswith("liveness") else "readiness"
    probe = draft.container[f"{kind}Probe"]
    if variant.endswith("port"):
        probe["httpGet"]["port"], sign = unit.part.port + 1, f":{unit.part.port + 1}: connect: connection refused"
    elif variant.endswith("path"):
        probe["httpGet"]["path"], sign = site.rng.choice(("/status", "/api/health")), "statuscode: 404"
    elif protocol == "grpc":
        draft.container["readinessProbe"], sign = {"httpGet": {"path": "/", "port": unit.part.port}}, "malformed HTTP"
    elif variant == "protocol":
        probe["httpGet"]["scheme"], sign = "HTTPS", "HTTP response to HTTPS client"
    else:  # liveness_timing
        site.remodel(unit, start_seconds=35)
        probe |= {"initialDelaySeconds": 5, "periodSeconds": 5, "failureThreshold": 2}
        sign = "failed liveness probe"
    return Fault(unit, rollout(draft), sign, f"{kind.capitalize()} probe failed", harm)


def out_of_memory(site: Site, variant: str) -> Fault:
    unit = pick(site, bool if variant == "limit" else is_own)
    used = site.program(unit).memory
    if variant == "growth":  # nothing in the cluster changes
        return Fault(unit, lambda _: site.remodel(unit, memory=used * 4), "OOMKilled", "OOMKilled")
    harm = delivery(site, unit)
    draft = unit.draft() if variant == "limit" else site.next_release(unit, memory=used * 4)
    if variant == "limit":
        draft.container["resources"] = resources(used // 32 * 16, unit.container["resources"]["requests"]["cpu"])
    return Fault(unit, rollout(draft), "OOMKilled", "OOMKilled", harm)


def crash_loop(site: Site, variant: str) -> Fault:
    unit = pick(site, is_own)
    harm, runtime = delivery(site, unit), unit.part.runtime
    if variant == "bug":
        draft, words = site.next_release(unit, bug=wording.BUGS[runtime]), wording.BUGS[runtime]
    elif variant == "setting":
        draft, words = site.next_release(unit, settings=("TENANT_ID",)), "TENANT_ID"
    elif variant == "flag":
        draft, words = unit.draft(), "enable-tracing"
        draft.container.setdefault("args", []).append("--enable-tracing")
    elif variant == "command":
        draft, words = unit.draft(), "no such file or directory"
        draft.container["command"] = ["/app/bin/start"]
    else:
        draft, words = site.next_release(unit), 'ERROR: column "tenant_id" of relation "events" already exists'
        image = draft.container["image"].replace(":", "-migrations:")
        site.world.images[image] = Program(runtime, finishes=True, bug=words)
        draft.spec.setdefault("initContainers", []).append(
            {"name": "migrate", "image": image, "resources": resources(128)}
        )
    return Fault(unit, rollout(draft), "Back-off restarting failed container", words, harm)
