"""Go through every string of a reading or a query, whatever fields its types have or come to have."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from operator import attrgetter, is_
from typing import Any

from pydantic import BaseModel

from ops_rca_connectors.cluster.model import Requirement

# Given a field's name, its strings and, for labels, their keys: the new strings, or None to leave them.
Change = Callable[[str, list[str], Sequence[str] | None], list[Any] | None]

_LABELS = frozenset({"labels", "selector", "node_selector"})
# A query and its words are the run's own. Routes are parsed addresses, and there may be 200,000 of them.
_PASSED_OVER = frozenset({"query", "words", "routes"})


def changed(values: list[Any], change: Change, field: str = "", keys: Sequence[str] | None = None) -> list[Any] | None:
    """The values of one field with their strings changed, or None if none is. What does not change is not copied.

    It goes a column at a time, since a reading may hold tens of thousands of series or spans.
    """
    first = next(filter(None, values), None)
    kind = next((kind for kind in (str, tuple, dict, BaseModel) if isinstance(first, kind)), None)
    if kind is None:
        return None
    if len(set(map(type, values))) > 1:  # some are None, or numbers
        own = [value for value in values if type(value) is type(first)]
        if not (result := changed(own, change, field)):
            return None
        new = iter(result)
        return [next(new) if type(value) is type(first) else value for value in values]
    if kind is str:
        return change(field, values, keys)
    return _in_models(values, change) if kind is BaseModel else _in_collections(values, change, field, keys)


def _in_collections(values: list[Any], change: Change, field: str, keys: Sequence[str] | None) -> list[Any] | None:
    is_dict = isinstance(values[0], dict)
    if is_dict:
        keys = list(chain.from_iterable(values)) if field in _LABELS else None
    elif keys:
        keys = [key for key, items in zip(keys, values, strict=True) for _ in items]
    if not (
        flat := changed(list(chain.from_iterable(map(dict.values, values) if is_dict else values)), change, field, keys)
    ):
        return None
    rest, result = iter(flat), []
    for old in values:
        new = tuple(islice(rest, len(old)))
        is_same = all(map(is_, new, old.values() if is_dict else old))
        result.append(old if is_same else dict(zip(old, new, strict=True)) if is_dict else new)
    return result


def _in_models(models: list[Any], change: Change) -> list[Any] | None:
    updates: dict[int, dict[str, Any]] = {}
    for field, sample in vars(models[0]).items():
        if field not in _PASSED_OVER and isinstance(sample, str | tuple | dict | BaseModel | None):
            # A selector must go on matching the labels that it matched.
            keys = [one.key for one in models] if field == "values" and isinstance(models[0], Requirement) else None
            column = list(map(attrgetter(field), models))
            for index, new in enumerate(changed(column, change, field, keys) or ()):
                if new is not column[index]:
                    updates.setdefault(index, {})[field] = new
    if not updates:
        return None
    return [one.model_copy(update=updates[index]) if index in updates else one for index, one in enumerate(models)]
