"""Fields that objects of every kind share."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from ops_rca_connectors.cluster.model import Condition, Labels, Requirement, Selector

Item = dict[str, Any]
NOTHING: Item = {}
MESSAGE_CHARS = 1_500


def at(item: Any, *path: str) -> Any:
    """None where any step is absent or null."""
    for key in path:
        if not item:
            return None
        item = item.get(key)
    return item


def moment(stamp: Any) -> float:
    if not stamp:
        return 0
    try:
        parsed = stamp if isinstance(stamp, datetime) else datetime.fromisoformat(stamp)
    except (TypeError, ValueError):
        return 0
    return max((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp(), 0)


def named(item: Item) -> Item:
    metadata = item["metadata"]
    created = moment(metadata.get("creationTimestamp"))
    return {"name": metadata["name"], "namespace": metadata.get("namespace") or "", "created": created}


def key_of(item: Item) -> tuple[str, str]:
    return item["metadata"].get("namespace") or "", item["metadata"]["name"]


def texts(mapping: Item | None) -> Labels:
    return {key: str(value) for key, value in mapping.items()} if mapping else {}


def version_of(item: Item) -> int:
    version = str(item["metadata"].get("resourceVersion"))
    return int(version) if version.isdecimal() else 0


def owner_of(item: Item) -> tuple[str, str] | None:
    """Its controller's kind and name."""
    owners = item["metadata"].get("ownerReferences")
    if not owners:
        return None
    owner = owners[0] if len(owners) == 1 else next((one for one in owners if one.get("controller")), owners[0])
    return owner["kind"], owner["name"]


def edited(item: Item) -> float:
    """The last write to its spec, if `managedFields` were kept. A write through `scale` carries no time."""
    writes = [one for one in item["metadata"].get("managedFields") or () if one.get("subresource") != "status"]
    times = [moment(one.get("time")) for one in writes if "f:spec" in (one.get("fieldsV1") or ("f:spec",))]
    return max(times) if times and all(times) else 0


def last_applied(item: Item) -> Item:
    """The spec as `kubectl apply` last sent it."""
    text = at(item, "metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
    try:
        return dict(json.loads(text)["spec"]) if text else NOTHING
    except (ValueError, LookupError, TypeError, RecursionError):
        return NOTHING


def message_of(text: Any) -> str:
    """The end of a long one is kept too, since a program's last words are the ones that count."""
    whole = str(text or "").strip()
    half = MESSAGE_CHARS // 2
    return whole if len(whole) <= MESSAGE_CHARS else f"{whole[:half]} … {whole[-half:]}"


def condition(raw: Item) -> Condition:
    return Condition(
        type=raw["type"],
        status=str(raw.get("status")),
        reason=raw.get("reason") or "",
        message=message_of(raw.get("message")),
        since=moment(raw.get("lastTransitionTime")),
    )


def conditions_in(item: Item, wanted: Iterable[tuple[str, str]]) -> tuple[Condition, ...]:
    """Those of these types and statuses."""
    found = at(item, "status", "conditions") or ()
    return tuple(condition(raw) for raw in found if (raw.get("type"), str(raw.get("status"))) in wanted)


def selector(raw: Item | None) -> Selector:
    equal = [Requirement(key=key, values=(value,)) for key, value in texts(at(raw, "matchLabels")).items()]
    others = [
        Requirement(key=one["key"], operator=one["operator"], values=tuple(map(str, one.get("values") or ())))
        for one in at(raw, "matchExpressions") or ()
    ]
    return (*equal, *others)
