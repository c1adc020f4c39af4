"""Tell causes from effects and from background, and order the causes."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ops_rca.reasoning.cluster.addresses import address_troubles
from ops_rca.reasoning.cluster.jobs import failed_job
from ops_rca.reasoning.cluster.policies import policy_troubles
from ops_rca.reasoning.cluster.scaling import limited_autoscalers, scaled_to_zero
from ops_rca.reasoning.cluster.services import service_troubles
from ops_rca.reasoning.cluster.shared import with_shared_causes
from ops_rca.reasoning.cluster.trouble import Trouble
from ops_rca.reasoning.cluster.view import AT_ONCE, View
from ops_rca.reasoning.cluster.workloads import short_of_pods
from ops_rca.reasoning.topology import Topology

Route = tuple[str, ...]

OLD = 3 * 86_400  # seconds, from which trouble that harms nothing is background
_SLACK = 180  # by which a cause may show after its effect
_TOGETHER = 1800
_WEIGHTS = {"outage": 6.0, "rollout": 5.0, "partial": 4.5, "flapping": 4.0, "job": 2.5}
_PLATFORM = re.compile(
    r"kube-.*|.*-system|monitoring|observability|logging|cert-manager|local-path-storage|openshift-.*"
)
_VITAL = re.compile(r"dns|kube-(?:proxy|scheduler|controller)|calico-node|cilium$|flannel|aws-node|ingress|traefik")


@dataclass(frozen=True, eq=False)
class Effect:
    trouble: Trouble
    source: Trouble
    route: Route  # from the one to the other
    is_guess: bool = False


@dataclass(eq=False)
class Root:
    """Trouble that nothing else explains, with all that it explains."""

    trouble: Trouble
    effects: list[Effect] = field(default_factory=list)
    score: float = 0
    is_old: bool = False
    is_aside: bool = False  # it belongs to the platform, and no application is seen to need it

    @property
    def entities(self) -> list[str]:
        return [self.trouble.entity, *(effect.trouble.entity for effect in self.effects)]


def words_of(trouble: Trouble) -> str:
    return " ".join([trouble.cause.quote, *(event.message for event in trouble.cause.events)])


def names(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w/-]){re.escape(name)}(?![\w-])", text))


class Followed:
    def __init__(self, view: View, topology: Topology, noticed: float) -> None:
        self.view, self._topology, self._now = view, topology, min(noticed, view.now)
        troubles = with_shared_causes(_with_own_addresses(list(_troubles(view))), view)
        self._more: dict[str, list[str]] = defaultdict(list)  # uses that the topology lacks
        for place, holders in view.named_in_vain.items():
            for holder in holders if place in view.workloads else ():
                self._more[holder.entity].append(view.workloads[place].entity)
        self._effects = {v: Effect(v, one, (v.entity, one.entity)) for one in troubles for v in one.victims}
        everything = [*troubles, *self._effects]
        passive = [one for one in troubles if one.cause.is_passive and one.certainty != "hint"]
        # Of two that use each other, the later is taken for the effect.
        for trouble in sorted(passive, key=lambda one: -(one.since or 0)):
            if effect := self._explained(trouble, everything):
                self._effects[trouble] = effect
        roots = {one: Root(one) for one in troubles if one not in self._effects}
        for trouble, effect in self._effects.items():
            roots[self._lineage(trouble)[-1]].effects.append(effect)
        for root in roots.values():
            self._weigh(root)
        self.roots = sorted(
            roots.values(), key=lambda root: (-root.score, -(root.trouble.since or 0), root.trouble.entity)
        )

    def routes_from(self, entity: str) -> dict[str, Route]:
        """To all that it uses, nearest first."""
        routes: dict[str, Route] = {entity: (entity,)}
        for here in (frontier := [entity]):
            for other in (*self._topology.used_by(here), *self._more.get(here, ())):
                if other not in routes:
                    routes[other] = (*routes[here], other)
                    frontier.append(other)
        return routes

    def route_to(self, trouble: Trouble, routes: dict[str, Route]) -> Route | None:
        if not trouble.only_for or trouble.entity == next(iter(routes)):
            return routes.get(trouble.entity)
        barred = [routes[caller] for caller in trouble.only_for if caller in routes]
        return (*min(barred, key=len), trouble.entity) if barred else None

    def _lineage(self, trouble: Trouble) -> list[Trouble]:
        line = [trouble]
        while line[-1] in self._effects:
            line.append(self._effects[line[-1]].source)
        return line

    def _is_old(self, trouble: Trouble) -> bool:
        return trouble.since is not None and self._now - trouble.since > OLD

    def _cuts_off(self, trouble: Trouble) -> bool:
        """Whether those who call it get no answer."""
        if (
            trouble.extent not in ("outage", "flapping")
            or trouble.victims
            or trouble.cause.mechanism == "autoscaler_at_maximum"
        ):
            return False
        services = self.view.services_of(trouble.workload) if trouble.workload else []
        is_covered = bool(services) and all(map(self.view.is_served, services))
        return trouble.is_latent or trouble.extent == "flapping" or bool(trouble.cause.node) or not is_covered

    def _hosts_of(self, trouble: Trouble) -> list[str]:
        services = (
            [trouble.service]
            if trouble.service
            else self.view.services_of(trouble.workload)
            if trouble.workload
            else []
        )
        hosts = [one for service in services for one in (service.name, service.address) if one not in ("", "None")]
        return hosts or [trouble.entity]

    def _explained(self, trouble: Trouble, others: list[Trouble]) -> Effect | None:
        routes, words = self.routes_from(trouble.entity), words_of(trouble)
        found: list[tuple[tuple[object, ...], Effect]] = []
        for other in others:
            if other.entity == trouble.entity or not self._cuts_off(other) or trouble in self._lineage(other):
                continue
            route = self.route_to(other, routes)
            is_near = other.namespace == trouble.namespace or route is not None
            is_named = is_near and any(names(words, host) for host in self._hosts_of(other))
            is_late = other.since is not None and trouble.since is not None and other.since > trouble.since + _SLACK
            is_stale = self._is_old(other) and not self._is_old(trouble)
            if not is_named and (is_late or is_stale or other.certainty == "hint"):
                continue
            is_dns = "kube-dns" in self._hosts_of(other) and other.extent == "outage"
            is_guess = not (route or is_named or is_dns)
            if is_guess and not self._may_use(trouble, other):
                continue
            # One that is merely unsure explains only those who call it themselves.
            if route and other.certainty != "sure" and not is_named and len(route) > 3:
                continue
            effect = Effect(trouble, other, route or (trouble.entity, other.entity), is_guess)
            found.append(
                ((not is_named, is_guess, other.certainty != "sure", other.cause.is_passive, len(effect.route)), effect)
            )
        return min(found, key=lambda pair: pair[0])[1] if found else None

    def _may_use(self, user: Trouble, used: Trouble) -> bool:
        """Addresses may be built into an image. Then what failed for a reason of its own is the likelier cause."""
        if user.namespace != used.namespace or used.certainty != "sure" or user.extent == "rollout" or used.only_for:
            return False
        if used.cause.mechanism == "wrong_address" or (
            used.workload and not used.is_latent and not self.view.services_of(used.workload)
        ):
            return False
        is_together = used.since is None or user.since is None or user.since - used.since < _TOGETHER
        is_its_store = used.entity.startswith(f"{user.entity}-") or used.entity.endswith(f"-{user.entity}")
        is_unmapped = not self._topology.used_by(user.entity) and not self.view.knows_callers(user.namespace)
        return is_together and (is_its_store or (is_unmapped and not used.cause.is_passive))

    def _weigh(self, root: Root) -> None:
        trouble, view = root.trouble, self.view
        if trouble.certainty == "hint" and any(effect.trouble not in trouble.victims for effect in root.effects):
            trouble = replace(trouble, certainty="unsure")
            root.effects = [replace(one, source=trouble) if one.source is root.trouble else one for one in root.effects]
            root.trouble = trouble
        harmed = [effect.trouble for effect in root.effects if not self._is_old(effect.trouble)]
        root.is_old = self._is_old(trouble) and not any(one.since for one in harmed)
        spaces = {one.namespace for one in (trouble, *harmed)} - {""}
        is_platform = bool(spaces) and all(map(_PLATFORM.fullmatch, spaces))
        is_daemon = trouble.workload is not None and trouble.workload.kind in ("DaemonSet", "Pod")
        is_vital = bool(_VITAL.search(trouble.entity)) and (
            trouble.extent == "outage" or (is_daemon and trouble.extent != "flapping")
        )
        is_vital = (is_vital and not (trouble.is_latent and "dns" not in trouble.entity)) or not trouble.namespace
        has_applications = any(not _PLATFORM.fullmatch(one.namespace) for one in view.workloads.values())
        is_cores = all(space.startswith("kube-") for space in spaces)
        root.is_aside = (
            is_platform
            and not is_vital
            and has_applications
            and (is_cores or trouble.extent != "outage" or trouble.is_latent)
        )
        since = (
            max(filter(None, (one.since for one in (trouble, *harmed))), default=None)
            if self._is_old(trouble)
            else trouble.since
        )
        age = 600 if since is None else max(self._now - since, 0)
        root.score = sum(self._terms(trouble, len(harmed))) - 0.4 * math.log2(1 + age / 300)
        root.score -= (1.5 if is_vital else 3.5) * (is_platform and has_applications)

    def _terms(self, trouble: Trouble, harmed: int) -> Iterator[float]:
        view = self.view
        yield _WEIGHTS[trouble.extent]
        yield 0 if trouble.cause.is_passive else 1.5
        yield {"sure": 0, "unsure": -3, "hint": -6}[trouble.certainty]
        yield 0.75 * min(harmed, 2)
        workloads = [one.workload for one in (trouble, *trouble.victims) if one.workload]
        services = [*filter(None, [trouble.service]), *(one for w in workloads for one in view.services_of(w))]
        is_called = any(map(view.is_used, services)) or any(
            w.kind == "Ingress" or view.callers_of(w) for w in workloads
        )
        yield 1 if is_called else 0.5 if services else 0
        # What has been broken since it was installed is how this cluster always was.
        is_later = trouble.since is None or trouble.since > view.installed(trouble.namespace) + AT_ONCE
        yield 1 if is_later else -1 if trouble.cause.is_passive else 0


def _troubles(view: View) -> Iterator[Trouble]:
    for workload in (one for one in view.cluster.workloads if one.kind != "Ingress"):
        is_job = workload.kind in ("Job", "CronJob")
        examine = failed_job if is_job else scaled_to_zero if workload.wanted == 0 else short_of_pods
        if trouble := examine(workload, view):
            yield trouble
    for find in (limited_autoscalers, service_troubles, address_troubles, policy_troubles):
        yield from find(view)


def _with_own_addresses(troubles: list[Trouble]) -> list[Trouble]:
    """A workload that fails for no reason of its own, and holds a wrong address, fails for that."""
    wrong: dict[int, list[Trouble]] = defaultdict(list)
    for trouble in troubles:
        if trouble.cause.mechanism == "wrong_address" or (
            trouble.cause.mechanism == "network_policy" and not trouble.only_for
        ):
            wrong[id(trouble.workload)].append(trouble)
    joined = list(troubles)
    for sick in (one for one in troubles if one.cause.is_passive and id(one.workload) in wrong):
        if sick.certainty == "hint":
            continue
        words = words_of(sick)
        named = [one for one in wrong[id(sick.workload)] if names(words, one.cause.words[0])]
        likely = [one for one in wrong[id(sick.workload)] if one.certainty != "hint"]
        if address := min(named or likely, key=lambda one: one.certainty != "sure", default=None):
            doubt = None if named else address.cause.doubt
            cause = replace(address.cause, events=sick.cause.events, quote=sick.cause.quote, doubt=doubt)
            joined = [one for one in joined if one not in (sick, address)]
            joined.append(replace(address, cause=cause, since=sick.since, extent=sick.extent, certainty="sure"))
    return joined
