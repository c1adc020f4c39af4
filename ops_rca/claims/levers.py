"""What an edit turns, and which way."""

import math
import re

from ops_rca.claims.diffs import SettingEdit
from ops_rca.knowledge.roles import Roles, words_in
from ops_rca.model.finding import Direction

_NUMBER = r"-?\d+(?:[,_]\d{3})*(?:\.\d+)?(?:e[+-]?\d+)?"
_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1, "sec": 1, "min": 60, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_SIZES = {f"{prefix}{end}": 1024.0**power for power, prefix in enumerate("kmgt", 1) for end in ("", "b", "i", "ib")}
_ENDLESS = ("-1", "unlimited", "infinite", "infinity", "inf", "forever")
_SWITCH = dict.fromkeys(("true", "on", "yes", "enabled"), 1.0) | dict.fromkeys(("false", "off", "no", "disabled"), 0.0)
_ALERTING = re.compile(
    r"alert|alarm|(^|_)(page|paging|pager\w*|warn|warning|critical|notify|silences?|slo)(_|$)|告警|报警"
)
_MUTING = re.compile(r"silence|mute|inhibit|suppress|disable|ignore|snooze|屏蔽|静默")
_SEVERITIES = (
    "none",
    "info",
    "low",
    "ticket",
    "minor",
    "warning",
    "medium",
    "major",
    "error",
    "high",
    "page",
    "critical",
)
# Where the catalogue's words for a change are too coarse to say which way is better.
_FINER = {
    r"poll_records|max_qps|max_rps|throughput": "rate",
    r"(^|_)(replicas?|replica_count|instances)(_|$)": "concurrency",
    r"jitter|retry_(sleep|pause)|退避|重试间隔": "backoff",
    r"连接数|连接池": "connection_limit",
    r"(^|_)重试": "retry",
    r"超时": "timeout",
    r"max_(open|total|active)|(^|_)pool_(max_)?conn|max_overflow": "connection_limit",
    r"(wait|acquire)\w*_(ms|s|seconds|millis)$|max_wait": "timeout",
}
RULES = ("filter", "shutdown", "route")  # these are there or not; a number in them is no amount
_CAPS: dict[str, Direction] = {
    "retry": "down",
    "rate": "down",
    "backoff": "up",
}  # what setting one for the first time does


def roles_of(change: SettingEdit, roles: Roles) -> tuple[str, ...]:
    """By the setting's own name; failing that, together with its heading, as for `max` under `pool`."""
    if change.is_comment:
        return ("cosmetic",)
    is_command = " " in change.key
    for name in (change.key, f"{change.context[-1]} {change.key}" if change.context else ""):
        words = words_in(name)
        finer = [role for expression, role in _FINER.items() if re.search(expression, words)]
        found = tuple(finer[:1]) or roles.of_setting(f"{name.lstrip('#!/ -')}\n{words}\n{words.replace('_', ' ')}")
        if not is_command and not any(word in words for word in ("shutdown", "disable", "link_down")):
            found = tuple(role for role in found if role not in RULES) or found
        if found and (name == change.key or found != ("cosmetic",)):
            return ("backoff",) if "backoff" in found else found
    return ()


def direction_of(change: SettingEdit, role: str = "") -> Direction | None:
    """For a filter, a shutdown or a discard route, `down` takes it away."""
    old, new = change.old, change.new
    if role in RULES:
        lets_through = bool(re.search(r"\b(permit|accept|allow)\b", f"{change.key} {new}", re.IGNORECASE))
        is_discard = bool(re.search(r"null ?0|black ?hole|discard|reject", change.key, re.IGNORECASE))
        is_there = _SWITCH.get((new or "").lower()) != 0 if new is not None else _SWITCH.get((old or "").lower()) == 0
        if old is not None and new is not None and not {old.lower(), new.lower()} & _SWITCH.keys():
            return "down" if lets_through and not re.search(r"permit|accept|allow", old, re.IGNORECASE) else None
        return "up" if is_there != (lets_through or (role == "route" and not is_discard)) else "down"
    if old is None or new is None:
        is_a_cap = old is None and (role == "backoff" or re.search(r"max|limit", change.key, re.IGNORECASE))
        return _CAPS.get(role) if is_a_cap and quantity(new or "") not in (None, math.inf) else None
    if role in ("timeout", "rate") and 0 in (quantity(old), quantity(new)):
        return None  # zero often means no limit
    direction = compared(old, new, milli=role == "cpu")
    is_inverse = role == "rate" and re.search(r"interval|delay|sleep|pause", change.key, re.IGNORECASE)
    return opposite(direction) if is_inverse else direction


def opposite(direction: Direction | None) -> Direction | None:
    return None if direction is None else "down" if direction == "up" else "up"


def compared(old: str, new: str, *, milli: bool = False) -> Direction | None:
    """Which way a value went, in whatever units; in a longer text, the way of the last number that differs."""
    versions = [re.search(r"\d+(?:\.\d+){2,}", value) for value in (old, new)]
    if versions[0] and versions[1]:
        first, second = ([int(part[:18]) for part in version[0].split(".")] for version in versions if version)
        return None if first == second else "up" if second > first else "down"
    is_size = any(re.search(r"\d ?([kgt]i?b?|mi?b|mi)$", value.lower()) for value in (old, new))
    before, after = (quantity(value, is_size=is_size, milli=milli) for value in (old, new))
    if before is None or after is None:
        olds, news = (re.findall(rf"(?<![\w.]){_NUMBER}[a-z]*", value.lower()) for value in (old, new))
        differing = [pair for pair in zip(olds, news, strict=False) if pair[0] != pair[1]]
        is_alike = len(olds) == len(news) and differing and differing[-1] != (old.lower(), new.lower())
        return compared(*differing[-1]) if is_alike else None
    if old[-1:].isdigit() != new[-1:].isdigit() and not milli and math.inf not in (before, after) and before * after:
        return None  # only one of them names its unit
    return None if before == after else "up" if after > before else "down"


def quantity(value: str, *, is_size: bool = False, milli: bool = False) -> float | None:
    text = value.strip().lower()
    if text in _ENDLESS or text in _SWITCH:
        return _SWITCH.get(text, math.inf)
    if not (found := re.fullmatch(rf"({_NUMBER}) ?([a-z%]*)", text)):
        return None
    units = {"m": 1e-3} if milli else _SIZES if is_size else _SECONDS
    scale = units.get(found[2]) or units.get(found[2].removesuffix("s")[:3]) or (1 if found[2] in ("", "%") else None)
    return float(re.sub("[,_]", "", found[1])) * scale if scale else None


def is_alerting(change: SettingEdit, has_role: bool) -> bool:
    if _ALERTING.search(words_in(change.key)) or (
        change.key == "expr" and re.search("[<>]", change.old or change.new or "")
    ):
        return True
    under = [words_in(line) for line in change.context if not re.match(r"#|//", line)]
    in_a_file = not has_role and re.search(r"alert|alarm|rules|monitor", change.file.rpartition("/")[2].lower())
    return any(map(_ALERTING.search, under)) or bool(in_a_file) or change.key == "for"


def quietens(change: SettingEdit) -> bool | None:
    """Whether an alert will fire less after this edit; None if that cannot be told."""
    key, old, new = words_in(change.key), change.old, change.new
    is_muting = any(_MUTING.search(words_in(line)) for line in (change.key, *change.context))
    if old is None or new is None:
        is_off = _SWITCH.get((old or new or "").lower()) == 0
        return (old is None) == ((is_muting or key == "for") != is_off)
    if old.lower() in _SEVERITIES and new.lower() in _SEVERITIES:
        return _SEVERITIES.index(new.lower()) < _SEVERITIES.index(old.lower())
    if new.lower() in ("null", "none", "blackhole", "devnull") or _SWITCH.get(new.lower()) == 0:
        return not is_muting
    if not (direction := compared(old, new)):
        return None
    if old.lower() in _SWITCH:
        return is_muting
    comparisons = re.findall(r"[<>]", new)
    is_a_floor = (
        comparisons[-1] == "<" if comparisons else re.search(r"below|under|less|free|success|availab|^min_", key)
    )
    is_a_duration = key == "for" or (
        re.search(r"\bfor: ", new) and old.partition("for: ")[0] == new.partition("for: ")[0]
    )
    return (direction == "up") != bool(is_a_floor and not is_a_duration)
