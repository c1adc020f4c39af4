"""A stand-in for every node's kubelet.

It writes each pod's status as it will stand at the end of the story, so that a crash loop needs no waiting.
Events are held back until then, so that the passing states of a settling cluster leave none.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from ops_rca_scenarios.labs.cluster.clock import Clock
from ops_rca_scenarios.labs.cluster.control_plane import ControlPlane, Object
from ops_rca_scenarios.labs.cluster.events import pod_events
from ops_rca_scenarios.labs.cluster.fate import Surroundings, fate
from ops_rca_scenarios.labs.cluster.history import Life
from ops_rca_scenarios.labs.cluster.objects import is_finished, is_ready, moment, path
from ops_rca_scenarios.labs.cluster.programs import Episode, World
from ops_rca_scenarios.labs.cluster.status import pod_status
from ops_rca_scenarios.labs.cluster.view import View

_NOTICE_SECONDS = 20  # a running program takes a few probes or retries to show that something changed
GONE_OR_CHANGED = (404, 409)  # the next round sees what happened


@dataclass
class Kubelet:
    plane: ControlPlane
    clock: Clock
    world: World
    lives: dict[str, Life] = field(default_factory=dict)

    def failing(self) -> set[str]:
        return {uid for uid, life in self.lives.items() if any(outcome.errors for outcome in life.outcomes.values())}

    def sync(self, view: View) -> bool:
        """Whether there was anything to do."""
        around, busy = Surroundings(view, self.world, self.failing()), False
        for pod in view.all("Pod"):
            node = view.get("Node", "", pod["spec"].get("nodeName", ""))
            if not is_ready(node):
                continue
            if "deletionTimestamp" in pod["metadata"]:
                if life := self.lives.get(pod["metadata"]["uid"]):
                    life.pod, life.ended = pod, life.ended or self.clock.now()
                self.plane.request("DELETE", f"{path(pod)}?gracePeriodSeconds=0", allow=GONE_OR_CHANGED)
                busy = True
            elif not is_finished(pod):
                busy |= self._run(pod, node, around)
        return busy

    def events(self) -> Iterator[Object]:
        for life in self.lives.values():
            if life.outcomes:
                yield from pod_events(life, self.world, self.clock.end)

    def _run(self, pod: Object, node: Object, around: Surroundings) -> bool:
        uid, host = pod["metadata"]["uid"], node["status"]["addresses"][0]["address"]
        if uid not in self.lives:
            ip = f"10.244.{zlib.crc32(host.encode()) % 200}.{len(self.lives) % 250 + 2}"
            born = max(self.clock.now(), self.clock.story(moment(pod["metadata"]["creationTimestamp"])))
            self.lives[uid] = Life(
                pod, host if pod["spec"].get("hostNetwork") else ip, born, episode=self._episode(pod)
            )
        life = self.lives[uid]
        life.pod = pod
        outcomes = fate(pod, life.ip, self.clock.end - life.born, around, life.memory)
        if outcomes == life.outcomes:
            return False
        before = (life.outcomes, dict(life.since))
        for name, outcome in outcomes.items():
            old = life.outcomes.get(name)
            if not old or (old.state, old.probe) != (outcome.state, outcome.probe):
                is_new = self.clock.now() - life.born < 60
                life.since[name] = life.born if is_new else self.clock.now() + _NOTICE_SECONDS
        life.outcomes = outcomes
        update = pod | {"status": pod_status(life, host, self.clock.end)}
        if not self.plane.request("PUT", f"{path(pod)}/status", update, allow=GONE_OR_CHANGED):
            life.outcomes, life.since = before
        return True

    def _episode(self, pod: Object) -> Episode | None:
        taken = [life.episode for life in self.lives.values()]
        image, now = pod["spec"]["containers"][0]["image"], self.clock.now()
        return next((e for e in self.world.episodes if e.image == image and e.at > now and e not in taken), None)
