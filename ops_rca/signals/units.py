"""The unit of a series, where its pack or its name gives one."""

import re
from functools import lru_cache

from ops_rca.knowledge.packs import Meaning
from ops_rca.knowledge.roles import words_in

TIMED_ROLES = {"latency", "call_latency", "transit", "wait", "lag", "job_duration", "time_spent"}
SECONDS = {"s": 1.0, "ms": 1e-3, "µs": 1e-6}
_TIME_UNITS = (
    ("ns|nanos|nanoseconds", "ns"),
    ("us|usec|usecs|micros|microseconds", "µs"),
    ("ms|msec|millis|milliseconds", "ms"),
    ("s|sec|seconds", "s"),
)


def unit_of(metric: str, meaning: Meaning) -> str:
    return _unit_by_name(metric, meaning.role) if meaning.unit is None else meaning.unit


def time_unit(metric: str) -> str:
    name = words_in(metric)
    return next((unit for words, unit in _TIME_UNITS if re.search(f"(?<!_per)_({words})(_|$)", name)), "")


@lru_cache(maxsize=20_000)
def _unit_by_name(metric: str, role: str) -> str:
    name = words_in(metric)
    if role in TIMED_ROLES:
        return time_unit(metric)
    for pattern, unit in (("percent|pct", "%"), ("dbm", "dBm"), ("bps", "bit/s"), ("bytes|octets", "B")):
        if role != "mtu" and re.search(f"(^|_)({pattern})(_|$)", name):
            return f"{unit}/s" if name.endswith("_per_s") else unit
    return "/s" if name.endswith("_per_s") else ""
