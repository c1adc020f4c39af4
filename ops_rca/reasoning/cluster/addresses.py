"""Addresses that name no Service, or a port that it lacks.

Healthy clusters are full of them, for features that are turned off. One counts if something else points at it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher

from ops_rca.model.message import Message, said
from ops_rca.reasoning.account import Question
from ops_rca.reasoning.cluster.creation import full_quota
from ops_rca.reasoning.cluster.services import SIDE_CHANNEL, service_trouble, was_edited
from ops_rca.reasoning.cluster.trouble import Cause, Certainty, Extent, Trouble
from ops_rca.reasoning.cluster.view import View, path_of, ready_pods
from ops_rca_connectors.cluster.model import Service, Target, Workload

_PUBLIC = re.compile(r"\.(?:com|net|org|io|cloud|dev|cn|internal|corp)$")
_ALIKE = 0.85
_COMMON_PORTS = ("", "80", "443", "8080")
_CUSTOM = 8  # workloads with a Service each, from which one without stands out
_GENERIC = re.compile(r"[-_]?(?:service|svc|server)")


def address_troubles(view: View) -> Iterator[Trouble]:
    strays: dict[tuple[str, str, str], list[tuple[Workload, Target]]] = defaultdict(list)
    for holder in (one for one in view.cluster.workloads if one.wanted != 0 and not one.is_paused):
        for target in (one for one in holder.template.targets if one.origin != "file"):
            service = view.wiring.resolve(target.host, holder.namespace)
            if service is None:
                yield from _dangling(holder, target, view)
            elif not _offers(service, target.port) and not any(one is holder for one in view.wiring.backends(service)):
                strays[service.namespace, service.name, target.port].append((holder, target))
    for (namespace, name, port), holders in strays.items():
        yield from _stray_port(view.wiring.services[namespace, name], port, holders, view)
    yield from _missing_services(view)
    for namespace in dict.fromkeys(one.namespace for one in view.cluster.services):
        yield from _unexposed(namespace, view)


def _spelt(target: Target) -> str:
    return f"{target.host}:{target.port}".rstrip(":")


def _offers(service: Service, port: str) -> bool:
    is_direct = service.address == "None" or service.type == "ExternalName" or not service.ports
    return not port or is_direct or any(port in (str(one.number), one.name) for one in service.ports)


def _earlier(holder: Workload, target: Target, view: View) -> Target | None:
    """What the revision before had in its place, if that worked and is no longer there."""
    now = {_spelt(one) for one in holder.template.targets if one.place == target.place}
    for old in holder.earlier.targets if holder.earlier else ():
        service = view.wiring.resolve(old.host, holder.namespace)
        if old.place == target.place and _spelt(old) not in now and service and _offers(service, old.port):
            return old
    return None


def _dangling(holder: Workload, target: Target, view: View) -> Iterator[Trouble]:
    place, old = view.wiring.place_of(target.host, holder.namespace), _earlier(holder, target, view)
    if not view.cluster.lists("Service", holder.namespace):
        return
    if place is None:
        # It may have moved out of the cluster, to a managed database for one.
        is_public = bool(_PUBLIC.search(target.host))
        if old and (not is_public or old.host in target.host):
            gist = said("cluster.address.outside", place=target.place, address=_spelt(target), before=_spelt(old))
            yield _wrong(holder, target, gist, _spelt(old), "unsure", view)
        elif not is_public and target.origin == "env" and not SIDE_CHANNEL.search(target.place):
            meant = _meant((holder.namespace, target.host.partition(".")[0]), target, holder, view)
            is_local = target.host == "localhost" or target.host[0].isdigit()
            if meant and meant.namespace == holder.namespace and not (is_local and view.calls_to(meant)):
                gist = said("cluster.address", place=target.place, address=_spelt(target))
                yield _wrong(holder, target, gist, f"{meant.name}:{target.port}".rstrip(":"), "unsure", view)
        return
    elsewhere = [one for one in view.cluster.services if one.name == place[1]]
    is_unread = not view.cluster.lists("Service", place[0])
    if (place in view.workloads and not old) or (
        is_unread and not old and not any(one.namespace == holder.namespace for one in elsewhere)
    ):
        return
    meant = _meant(place, target, holder, view)
    is_aside = bool(SIDE_CHANNEL.search(f"{target.place} {target.host}"))
    certainty: Certainty = "hint"
    if old or target.origin == "rule":
        certainty = "unsure" if is_aside or is_unread else "sure"
    elif meant and not is_aside:
        certainty = "unsure"
    right = _spelt(old) if old else ""
    if meant and not old:
        host = meant.name if meant.namespace == holder.namespace else f"{meant.name}.{meant.namespace}"
        right = f"{host}:{target.port}".rstrip(":")
    gist = said("cluster.address", place=target.place, address=_spelt(target))
    gist = said("cluster.address.meant", what=gist, right=right) if right else gist
    yield _wrong(holder, target, gist, right, certainty, view)


def _meant(place: tuple[str, str], target: Target, holder: Workload, view: View) -> Service | None:
    """A Service that the holder does not otherwise call, and that the host or its variable nearly names."""
    called = {
        id(view.wiring.resolve(one.host, holder.namespace)) for one in holder.template.targets if one.origin != "file"
    }
    own, name = {id(one) for one in view.services_of(holder)}, _GENERIC.sub("", place[1])
    variable = _GENERIC.sub("", re.sub(r"_(?:addr(?:ess)?|host(?:name)?|ur[li]|endpoint)$", "", target.place.lower()))
    is_mapped = view.knows_callers(holder.namespace)

    def likeness(service: Service) -> float:
        other = _GENERIC.sub("", service.name)
        if service.name == place[1]:
            return 2 if service.namespace == holder.namespace else 1
        if service.namespace != place[0] or not other or not _offers(service, target.port):
            return 0
        is_unused = not view.calls_to(service)
        is_longer = (name.startswith(other) or name.endswith(f"-{other}")) and is_unused and len(other) > 2
        is_named = re.sub(r"[-_]", "", variable) == other.replace("-", "")
        # A Service that has lost its last caller, and an address that has lost its Service, belong together.
        is_akin = set(re.split(r"[-_]", variable)) <= set(other.split("-"))
        has_its_port = target.port not in _COMMON_PORTS and any(str(p.number) == target.port for p in service.ports)
        is_left = (is_akin or has_its_port) and is_mapped and not view.is_used(service) and service.address != "None"
        return max(SequenceMatcher(None, name, other).ratio(), 0.9 * (is_longer or is_named), _ALIKE * is_left)

    others = [
        one
        for one in view.cluster.services
        if (id(one) not in called | own and one.namespace in (place[0], holder.namespace)) or one.name == place[1]
    ]
    best = max(others, key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE else None


def _stray_port(service: Service, port: str, holders: list[tuple[Workload, Target]], view: View) -> Iterator[Trouble]:
    offered, backends = [str(one.number) for one in service.ports], view.wiring.backends(service)
    changed = [pair for pair in holders if _earlier(*pair, view)]
    others_agree = any(call.target.port and _offers(service, call.target.port) for call in view.calls_to(service))
    is_aside = all(SIDE_CHANNEL.search(f"{target.place} {target.host}") for _, target in holders)
    is_edited = was_edited(service, backends)
    is_common = (
        len(
            {
                (holder.name, target.config_map) if not target.config_map else target.config_map
                for holder, target in holders
            }
        )
        > 1
    )
    if not changed and not others_agree and (is_edited or is_common):
        gist = said("cluster.service_port", port=port, ports=offered, callers=[holder.entity for holder, _ in holders])
        mend = said(
            "cluster.service_port.mend",
            port=port,
            command=view.kubectl(service.namespace, "edit", "service", service.name),
        )
        yield service_trouble(
            service, gist, mend, backends, "sure" if is_edited else "hint" if is_aside else "unsure", view
        )
        return
    for holder, target in holders:
        old = _earlier(holder, target, view)
        # A URL with no port may get one from elsewhere.
        is_implied = port in ("80", "443") and target.origin != "rule"
        certainty: Certainty = (
            "sure" if old or target.origin == "rule" else "hint" if is_aside or is_implied else "unsure"
        )
        gist = said(
            "cluster.address.port", place=target.place, address=_spelt(target), name=service.name, ports=offered
        )
        yield _wrong(holder, target, gist, _spelt(old) if old else f"{target.host}:{offered[0]}", certainty, view)


def _wrong(holder: Workload, target: Target, gist: Message, right: str, certainty: Certainty, view: View) -> Trouble:
    holds = f"configmap/{target.config_map}" if target.config_map else path_of(holder)
    command, look = view.kubectl(holder.namespace, "edit", holds), view.kubectl(holder.namespace, "describe", holds)
    mend = said(
        "cluster.address.mend" if right else "cluster.address.find", place=target.place, right=right, command=command
    )
    step = said(
        "cluster.doubt.address.next", command=view.kubectl(holder.namespace, "logs", path_of(holder)), host=target.host
    )
    doubt = (
        None
        if certainty == "sure"
        else Question(holder.entity, said("cluster.doubt.address", entity=holder.entity, place=target.place), step)
    )
    cause = Cause("wrong_address", gist, mend, words=(target.host, target.place), doubt=doubt)
    state = said("cluster.address.state", kind=holder.kind, name=holder.name, what=gist)
    verify = said("cluster.verify.calls", entity=holder.entity)
    since = max(holder.rolled_out, holder.edited if holder.kind == "Ingress" else holder.created) or None
    extent: Extent = "job" if holder.kind in ("Job", "CronJob") else "outage"
    since = None if target.config_map and certainty != "hint" else since
    return Trouble(
        holder.entity, holder.namespace, cause, state, look, verify, extent, since, certainty, holder, is_latent=True
    )


def _missing_services(view: View) -> Iterator[Trouble]:
    """A workload runs, others hold its name as an address, and no Service has that name."""
    for (namespace, name), holders in view.named_in_vain.items():
        workload, callers = view.workloads.get((namespace, name)), [one for one in holders if one.name != name]
        if not workload or not callers or not ready_pods(workload) or not view.cluster.lists("Service", namespace):
            continue
        gist = said("cluster.no_service", name=name, callers=list(dict.fromkeys(one.entity for one in callers)))
        look, verify = view.kubectl(namespace, "get", "services"), said("cluster.verify.service", name=name)
        if fronts := view.services_of(workload):
            for holder in callers:
                for target in (
                    one
                    for one in holder.template.targets
                    if one.origin != "file" and one.host.partition(".")[0] == name
                ):
                    wrong = said("cluster.address", place=target.place, address=_spelt(target))
                    if not _earlier(holder, target, view):
                        yield _wrong(
                            holder, target, wrong, f"{fronts[0].name}:{target.port}".rstrip(":"), "unsure", view
                        )
            continue
        mend = said("cluster.no_service.mend", command=view.kubectl(namespace, "expose", path_of(workload)))
        cause = full_quota(namespace, "services$", view) or Cause("service_mismatch", gist, mend)
        yield Trouble(
            workload.entity, namespace, cause, gist, look, verify, "outage", None, workload=workload, is_latent=True
        )


def _unexposed(namespace: str, view: View) -> Iterator[Trouble]:
    """Where addresses are built into images, a Service that is gone shows only as a break with custom."""
    listening = [
        (one, ports)
        for one in view.workloads_in(namespace)
        if one.kind in ("Deployment", "StatefulSet") and ready_pods(one)
        if (ports := [p.number for c in one.template.containers for p in c.ports if not SIDE_CHANNEL.search(p.name)])
    ]
    bare = [pair for pair in listening if not view.services_of(pair[0])]
    if len(bare) != 1 or len(listening) <= _CUSTOM or view.knows_callers(namespace):
        return
    workload, ports = bare[0]
    idle = [s for s in view.cluster.services if s.namespace == namespace and not view.wiring.backends(s)]
    is_told = view.callers_of(workload) or any(workload.name in one.name or one.name in workload.name for one in idle)
    if is_told or not view.cluster.lists("Service", namespace):
        return
    entity, gist = workload.entity, said("cluster.no_service.alone", ports=list(map(str, ports)))
    mend = said("cluster.no_service.mend", command=view.kubectl(namespace, "expose", path_of(workload)))
    doubt = Question(entity, said("cluster.doubt.unexposed", entity=entity), said("cluster.doubt.callers.next"))
    cause = full_quota(namespace, "services$", view) or Cause("service_mismatch", gist, mend, doubt=doubt)
    look, verify = view.kubectl(namespace, "get", "services"), said("cluster.verify.service", name=workload.name)
    # It is no younger than its workload, so that one which has gone without for weeks is background.
    since = workload.created or None
    yield Trouble(entity, namespace, cause, gist, look, verify, "outage", since, "unsure", workload, is_latent=True)
