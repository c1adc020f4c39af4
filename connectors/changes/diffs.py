"""Diffs that read alike for manifests and device configurations: the section, then `- old` and `+ new` settings."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from ops_rca_connectors.secrecy import Secrecy, secrecy, withheld

MAX_DIFF_CHARS = 6_000
MAX_LINE_CHARS = 300

# Lines that a device rewrites by itself.
_VOLATILE = re.compile(
    r"[!#]*$|[!#]+ ?(?:last (?:configuration|commit|changed)|nvram config|no configuration change|time:|uptime)"
    r"|ntp clock-period|current configuration ?:|building configuration",
    re.IGNORECASE,
)


class Setting(NamedTuple):
    section: tuple[str, ...]
    line: str


def settings_of_text(text: str) -> list[Setting]:
    """A line's section is the less indented lines above it, such as its `interface`."""
    settings: list[Setting] = []
    parents: list[tuple[int, str]] = []
    for raw in text.splitlines():
        if _VOLATILE.match(line := raw.strip()):
            continue
        indent = len(raw) - len(raw.lstrip())
        while parents and parents[-1][0] >= indent:
            parents.pop()
        settings.append(Setting(tuple(parent for _, parent in parents[-6:]), line))
        parents.append((indent, line))
    return settings


def settings_of_tree(tree: Any) -> list[Setting]:
    """YAML or JSON as `key = value`, so that an environment variable's name and value share a line."""
    is_secret = isinstance(tree, dict) and str(tree.get("kind")).endswith("Secret")
    return list(_flatten(tree, (), is_secret))


def diff(old: Sequence[Setting], new: Sequence[Setting]) -> str:
    """Empty if no setting differs."""
    same = next((index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    old, new = old[same:], new[same:]
    lines: list[str] = []
    section: tuple[str, ...] = ()
    for action, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if action == "equal":
            continue
        for sign, settings in (("-", old[old_from:old_to]), ("+", new[new_from:new_to])):
            for setting in settings:
                if setting.section != section:
                    lines += [f"  {parent[:MAX_LINE_CHARS]}" for parent in setting.section]
                section = setting.section
                lines.append(f"{sign} {setting.line[:MAX_LINE_CHARS]}")
    return shortened(lines)


def shortened(lines: Sequence[str]) -> str:
    size = 0
    for index, line in enumerate(lines):
        if (size := size + len(line) + 1) > MAX_DIFF_CHARS:
            return "\n".join([*lines[:index], f"  ({len(lines) - index} more lines)"])
    return "\n".join(lines)


def changes_image(text: str) -> bool:
    return bool(re.search(r"(?m)^\+ (?:image|tag|newTag|digest|version|appVersion) ?[=:]", text))


def _flatten(value: Any, path: tuple[str, ...], is_secret: bool) -> Iterator[Setting]:
    """A diff keeps only the lines that differ, so a value is withheld here if other lines mark it as a secret."""
    if isinstance(value, dict):
        for key in sorted(value, key=str):
            yield from _flatten(value[key], (*path, str(key)), is_secret)
    elif isinstance(value, list):
        for before, item in zip([None, *value], value, strict=False):
            if isinstance(item, dict) and "name" in item:
                rest = {key: inner for key, inner in item.items() if key != "name"}
                body = rest["value"] if list(rest) == ["value"] else rest or ""
                yield from _flatten(body, (*path, str(item["name"])), is_secret)
            else:
                is_flagged = isinstance(before, str) and before.startswith("-") and "=" not in before
                is_flagged = is_flagged and secrecy(before) >= Secrecy.KEY and not str(item).startswith("-")
                yield from _flatten(item, path, is_secret or is_flagged)
    elif value is not None:
        key, text = "".join(path[-1:]), str(value).strip()
        is_secret = is_secret or "PRIVATE KEY" in text or ("\n" in text and secrecy(key) >= Secrecy.KEY)
        if "\n" in text and not is_secret:  # a whole file inside a ConfigMap
            yield from (Setting((*_dotted(path), *inner.section), inner.line) for inner in settings_of_text(text))
        else:
            yield Setting(_dotted(path[:-1]), f"{key} = {withheld(text) if is_secret else text}")


def _dotted(path: tuple[str, ...]) -> tuple[str, ...]:
    kept = [part for part in path if part not in ("spec", "template")]
    return (".".join(kept),) if kept else ()
