"""Make seconds of real time stand for weeks.

The API server and the controllers stamp everything with the present. So the lab plays a cluster's history in acts,
each of which begins on a fresh second and stands for a moment of the story. Afterwards `age` moves every real
timestamp to its act's moment, and does to Events what the passing time would have done. Nothing else is edited.
The stand-ins write story time from the start. All of it lies before the first act, which is how `age` tells them apart.
"""

import math
import re
import time
from dataclasses import dataclass, field
from typing import Any

from ops_rca_scenarios.labs.cluster.control_plane import Object
from ops_rca_scenarios.labs.cluster.objects import condition, moment, stamp

EVENT_LIFE = 3600  # the API server's default --event-ttl
_RETRY = 300  # how often the scheduler tries an unschedulable pod again
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z")


@dataclass
class Clock:
    end: float  # when the snapshot is taken, in the story
    acts: list[tuple[float, float]] = field(default_factory=list)  # real start, story start

    def begin(self, story: float) -> None:
        real = math.floor(time.time()) + 1
        time.sleep(max(real - time.time(), 0) + 0.01)
        self.acts.append((real, story))

    def now(self) -> float:
        return self.story(time.time())

    def story(self, real: float) -> float:
        limit = self.end
        for began, story in reversed(self.acts):
            if real >= began:
                return min(story + real - began, limit)  # a slow machine must not push one act into the next
            limit = story
        return real


def age(items: list[Object], clock: Clock) -> list[Object]:
    def shifted(value: Any) -> Any:
        if isinstance(value, list):
            return [shifted(inner) for inner in value]
        if isinstance(value, dict):
            result = {key: shifted(inner) for key, inner in value.items()}
            if grace := value.get("deletionGracePeriodSeconds"):  # that timestamp is a deadline, not a past moment
                result["deletionTimestamp"] = stamp(clock.story(moment(value["deletionTimestamp"]) - grace) + grace)
            return result
        if isinstance(value, str) and (found := _TIMESTAMP.fullmatch(value)):
            return f"{stamp(clock.story(moment(value)))[:-1]}{found[1] or ''}Z"
        return value

    aged: list[Object] = shifted(items)
    waiting = {
        (pod["metadata"]["uid"], condition(pod, "PodScheduled").get("message")) for pod in aged if pod["kind"] == "Pod"
    }
    for event in (item for item in aged if item["kind"] == "Event"):
        if first_seen := event.get("firstTimestamp"):  # the stand-ins send theirs in the last act
            event["metadata"]["creationTimestamp"] = first_seen
        if event.get("reason") == "FailedScheduling" and (event["involvedObject"]["uid"], event["message"]) in waiting:
            first = moment(event["eventTime"])
            if retries := int(clock.end - first) // _RETRY:
                last = stamp(first + retries * _RETRY).replace("Z", ".000000Z")
                event["series"] = {"count": retries + 1, "lastObservedTime": last}
    return [item for item in aged if item["kind"] != "Event" or _last_seen(item) > clock.end - EVENT_LIFE]


def _last_seen(event: Object) -> float:
    return moment(event.get("series", {}).get("lastObservedTime") or event.get("lastTimestamp") or event["eventTime"])
