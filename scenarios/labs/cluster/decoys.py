"""Things that look wrong and harm nobody. Every cluster has some."""

from collections.abc import Callable

from ops_rca_scenarios.labs.cluster import manifests, wording
from ops_rca_scenarios.labs.cluster.applications import Part
from ops_rca_scenarios.labs.cluster.objects import make
from ops_rca_scenarios.labs.cluster.programs import Episode
from ops_rca_scenarios.labs.cluster.site import DAY, MINUTE, Site, Unit


def scatter(site: Site) -> list[str]:
    """Add some, and name them."""
    chosen = site.rng.sample(_DECOYS, site.rng.randint(3, 7))
    if _long_broken not in chosen and site.rng.random() < 0.6:
        chosen.append(_long_broken)
    for decoy in chosen:
        decoy(site)
    return [decoy.__name__.lstrip("_") for decoy in chosen]


def _leftover(site: Site, keys: tuple[str, ...], *, kind: str = "Deployment", port: int = 0) -> Unit:
    rng = site.rng
    part = Part(
        rng.choice(keys), rng.choice(("go", "python")), port, kind=kind, namespace=rng.randrange(len(site.namespaces))
    )
    return manifests.build(site, manifests.declare(site, part))


def _keep(site: Site, unit: Unit) -> None:
    site.old.extend(item for item in (*unit.extras, unit.service, unit.workload) if item)


def _serving(site: Site) -> Unit:
    return site.rng.choice([unit for unit in site.units.values() if unit.is_own and unit.service])


def _long_broken(site: Site) -> None:
    for keys in (("admin-tools", "pdf-renderer", "ab-testing"), ("usage-exporter", "sandbox"))[
        : site.rng.randint(1, 2)
    ]:
        unit = _leftover(site, keys, port=site.rng.choice((0, 8080, 8080)))
        match site.rng.randrange(5):
            case 0:
                del site.world.images[unit.container["image"]]
            case 1:
                site.remodel(unit, bug=wording.BUGS[unit.part.runtime])
            case 2:
                unit.spec["nodeSelector"] = {"node-pool": "experiments"}
            case 3:
                unit.extras.remove(unit.add_secret("VENDOR_KEY", "unused"))
            case _:
                site.remodel(unit, memory=2000)
        _keep(site, unit)


def _old_failed_job(site: Site) -> None:
    unit = _leftover(site, ("backfill", "import-legacy", "reindex"), kind="Job")
    site.remodel(unit, bug="ERROR: duplicate key value violates unique constraint")
    _keep(site, unit)


def _retired_workload(site: Site) -> None:
    unit = _leftover(site, ("legacy-api", "maintenance-page", "loadtest"), port=8080)
    unit.workload["spec"]["replicas"] = 0
    _keep(site, unit)


def _suspended_cron(site: Site) -> None:
    unit = _leftover(site, ("cleanup", "sitemap"), kind="CronJob")
    unit.workload["spec"]["suspend"] = True
    _keep(site, unit)


def _unused_service(site: Site) -> None:
    name = site.rng.choice(("canary", "debug", "metrics-old"))
    spec = {"selector": {"app": name}, "ports": [{"port": 80, "targetPort": 8080}]}
    site.old.append(make("Service", name, site.rng.choice(site.namespaces), spec=spec))


def _unused_claim(site: Site) -> None:
    site.old.append(make("PersistentVolumeClaim", "scratch", site.namespaces[-1], spec=manifests.claim_spec("nfs")))


def _warnings_that_ended(site: Site) -> None:
    unit, at = _serving(site), site.times.end - site.rng.randint(38, 55) * MINUTE
    site.world.episodes.append(Episode(unit.container["image"], at, "slow"))


def _old_restart(site: Site) -> None:
    unit, at = _serving(site), site.times.end - site.rng.uniform(0.5, 2.5) * DAY
    site.world.episodes.append(
        Episode(unit.container["image"], at, "OOMKilled" if site.rng.random() < 0.6 else "Error")
    )


def _absent_optional_reference(site: Site) -> None:
    unit = _serving(site)
    unit.container.setdefault("envFrom", []).append(
        {"configMapRef": {"name": f"{unit.name}-overrides", "optional": True}}
    )
    unit.add_env("FLAGS_SDK_KEY", {"secretKeyRef": {"name": "feature-flags", "key": "sdk-key", "optional": True}})


def _stale_address(site: Site) -> None:
    """Of a Service that is gone. The program no longer reads it."""
    stale = (("OTEL_EXPORTER_OTLP_ENDPOINT", "http://otel-collector:4317"), ("ZIPKIN_ADDR", "zipkin.tracing:9411"))
    _serving(site).add_env(*site.rng.choice(stale))


def _roomy_quota(site: Site) -> None:
    hard = {"pods": "80", "requests.cpu": "200", "requests.memory": "800Gi", "services.loadbalancers": "0"}
    site.old.append(make("ResourceQuota", "default-quota", site.rng.choice(site.namespaces), spec={"hard": hard}))


_DECOYS: tuple[Callable[[Site], None], ...] = (
    _long_broken,
    _old_failed_job,
    _retired_workload,
    _suspended_cron,
    _unused_service,
    _unused_claim,
    _warnings_that_ended,
    _old_restart,
    _absent_optional_reference,
    _stale_address,
    _roomy_quota,
)
