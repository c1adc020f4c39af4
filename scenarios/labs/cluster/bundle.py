"""Write what a user would hand over, and say what is true of it."""

import hashlib
import json
from pathlib import Path
from random import Random

from ops_rca_scenarios.labs.cluster import checks
from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.history import crash_loop
from ops_rca_scenarios.labs.cluster.objects import name_of, stamp
from ops_rca_scenarios.labs.cluster.plan import Case, kind_of
from ops_rca_scenarios.labs.cluster.stage import Stage
from ops_rca_scenarios.labs.processes import LabError

# How often people leave these out.
_OMISSIONS = {
    ("Secret",): 0.4,
    ("ConfigMap",): 0.15,
    ("NetworkPolicy",): 0.2,
    ("Node",): 0.15,
    ("Endpoints", "EndpointSlice"): 0.2,
    ("PersistentVolume", "StorageClass"): 0.2,
    ("ServiceAccount", "Namespace"): 0.25,
}
# Healthy clusters get the same complaints as broken ones, so that a title tells nothing.
_TITLES = {
    "outage": (
        "Users report errors in {}",
        "Something is wrong with {}",
        "Support is getting complaints about {}",
        "Requests to {} are failing",
    ),
    "rollout": ("Today's change to {} has not gone live", "Users still get the old behaviour in {}"),
    "job": ("We are still waiting for {}", "No sign of {} today"),
}


def case_name(seed: int) -> str:
    return "case-" + hashlib.sha256(f"cluster {seed}".encode()).hexdigest()[:10]


def write(case: Case, stage: Stage, items: list[Object], folder: Path) -> Object:
    """Gives the case's entry for truth.json."""
    site, fault, rng = case.site, case.fault, Random(f"bundle {case.seed}")
    kept = set(fault.kinds if fault else ())
    omitted = [
        kind for kinds, share in _OMISSIONS.items() if rng.random() < share and not kept & {*kinds} for kind in kinds
    ]
    items = [item for item in items if item["kind"] not in omitted]
    if fault and (complaint := checks.unshown(fault, items)):
        raise LabError(complaint)
    logs = _logs(case, stage) if rng.random() < 1 / 3 else []

    harm = fault.harm if fault else "outage"
    fronts = site.fronts(fault.unit) if fault else [u for u in site.units.values() if u.part.public and u.service]
    if fault and harm == "outage":
        fronts = [front for front in fronts if checks.suffers(front, stage)]
    front = fault.unit if fault and harm == "job" else rng.choice(fronts)
    # Only an outage makes a user-facing workload suffer. Naming a Job or a stalled rollout would give the answer.
    is_named = rng.random() < 0.6 and harm == "outage"
    incident = {
        "title": rng.choice(_TITLES[harm]).format(front.part.public),
        "start": stamp(site.times.noticed),
        "end": stamp(site.times.end),
        "entity": front.name if is_named else None,
    }
    folder.mkdir()
    (folder / "incident.json").write_text(json.dumps(incident, indent=1) + "\n")
    listing = {"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}}
    (folder / "kubernetes.json").write_text(json.dumps(listing, indent=4) + "\n")
    if logs:
        (folder / "logs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in logs))

    kind, variant = kind_of(case.seed)
    truth: Object = {"fault": kind, "variant": variant, "seed": case.seed, "application": site.application.name}
    if fault:
        truth["root_cause_entities"] = fault.culprits or [fault.unit.name]
        truth["mechanisms"] = list(dict.fromkeys([kind, *fault.also, *["stuck_rollout"] * (harm == "rollout")]))
        truth["harm"] = harm
        if fault.quote and checks.mentions([*items, *logs], fault.quote):
            truth["must_quote"] = fault.quote
    else:
        truth |= {"verdict": "no_incident", "root_cause_entities": []}
    return truth | {"decoys": case.decoys, "omitted_kinds": omitted, "planted_secrets": site.planted}


def _logs(case: Case, stage: Stage) -> list[Object]:
    """The last lines of each container of each workload's newest pod, as `kubectl logs` would give them."""
    lines: list[tuple[float, str, str | None, str]] = []
    end = case.site.times.end
    for kind in ("Deployment", "StatefulSet", "Job"):
        for workload in stage.view.all(kind):
            entity = workload["metadata"].get("ownerReferences", [workload["metadata"]])[0]["name"]
            pods = sorted(
                stage.view.pods(workload), key=lambda pod: (pod["metadata"]["creationTimestamp"], name_of(pod))
            )
            lives = [stage.kubelet.lives[uid] for pod in pods if (uid := pod["metadata"]["uid"]) in stage.kubelet.lives]
            for life in lives[-1:]:
                for name, outcome in life.outcomes.items():
                    if outcome.state == "exits" and outcome.reason != "StartError":
                        loop = crash_loop(max(life.since[name], life.started), outcome.seconds or 1, end)
                        began = loop.began if life.restarts_containers and outcome.code else life.started
                        lines.append((began, entity, "info", f"starting {name}"))
                        lines += [(began + outcome.seconds, entity, None, error) for error in outcome.errors]
                    elif outcome.state in ("ready", "unready") and not life.ended:
                        lines.append((life.started, entity, "info", f"starting {name}"))
                        lines += [(end - ago, entity, "error", e) for ago in (41, 23, 6) for e in outcome.errors]
    return [
        {"timestamp": stamp(at), "entity": entity, "level": level, "message": message}
        for at, entity, level, message in sorted(lines, key=lambda line: line[0])
    ]
