"""Read what `kubectl get -o json` or `-o yaml` printed: a List, one object, or several of either in a row."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ops_rca_connectors.cluster import stored
from ops_rca_connectors.cluster.model import Cluster
from ops_rca_connectors.cluster.objects import KINDS, Objects
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files import limits
from ops_rca_connectors.files.text import PREAMBLE, json_documents, parse_yaml, read_text

_BYTES = 4 * limits.DOCUMENT_BYTES  # kubectl indents by four, so most of a file is spaces
_HOW = "make it with `kubectl get … -o json`"


def read_snapshot(path: Path) -> tuple[Objects, list[Cluster]]:
    """Its API objects, and the clusters that `capture` stored in it."""
    objects, kept, is_list = Objects(), [], False
    for document in _documents(path):
        is_list |= isinstance(document, dict) and "items" in document
        for kind, item in _items(document):
            if kind == stored.KIND:
                kept.append(_stored(item, path))
            elif kind == "Service" and "knative" in str(item.get("apiVersion")):
                continue
            elif kind not in KINDS and kind != "Endpoints":
                objects.malformed["object"] += not kind
            elif (namespace := objects.add(kind, item)) is not None:
                # A file does not say what was asked for, so a kind counts as read only where it has an object.
                objects.listed[kind].add(namespace)
    if not objects.by_kind and not kept and (not is_list or objects.malformed.total()):
        raise InputError(f"{path}: holds no Kubernetes object that says how a workload stands; {_HOW}")
    return objects, kept


def _documents(path: Path) -> Iterator[Any]:
    text = read_text(path, _BYTES)
    start = PREAMBLE.match(text).end()  # type: ignore[union-attr]
    if start == len(text):
        raise InputError(f"{path}: is empty; {_HOW}")
    if text[start] not in "{[":
        if len(text) > limits.YAML_BYTES or not re.search(r"(?m)^[ -]*kind:", text):
            raise InputError(f"{path}: is not JSON, nor YAML of at most {limits.size_text(limits.YAML_BYTES)}; {_HOW}")
        yield from filter(None, (parse_yaml(part, path) for part in re.split(r"(?m)^---\s*$", text)))
    else:
        yield from json_documents(text, path)


def _items(document: Any) -> Iterator[tuple[str, Any]]:
    """The API itself leaves the kind out of the items of a `PodList`."""
    waiting = [("", document)]
    while waiting:
        implied, one = waiting.pop()
        kind = str(one.get("kind") or implied) if isinstance(one, dict) else ""
        items = one.get("items") if isinstance(one, dict) else one
        if isinstance(items, list):
            waiting += [(kind.removesuffix("List"), item) for item in reversed(items)]
        elif not kind.endswith("List"):
            yield kind, one


def _stored(item: dict[str, Any], path: Path) -> Cluster:
    try:
        return Cluster.model_validate(item.get("state"))
    except ValidationError:
        raise InputError(f"{path}: its {stored.KIND} is damaged, or was captured by a later version") from None
