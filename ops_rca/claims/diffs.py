"""Read a diff as edits, one for each setting that it changes. Full diffs and bare pasted lines are read alike."""

import re
import textwrap
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from ops_rca_connectors.errors import InputError

MAX_EDITS = 500
MAX_CHARS = 1_000_000
_LINE_CHARS = 1000
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "－": "-", "＋": "+", "＝": "=", "：": ":", "\xa0": " ", "\u3000": " "}
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_NOISE = re.compile(r"```|~~~|\\ No newline|index \w+\.\.|(old|new|deleted|new file|deleted file) mode|-{2,3} ?$|={5,}")
_ARROW = re.compile(r"\s*(?:[-*] )?`?([\w.-]+)`?\s*[:= ]\s*(?:from )?(\d[\w.,]*(?: \w+)?)\s*(?:→|-+>|=>| to )\s*(\S.*)")
_COMMENT = re.compile(r"(#|//|;|!|-- |/\*|<!--)")
_PREFIX = re.compile(r"(?:- +|--?(?=\w)|export +|env +|alter system set +|set (?:global|persist) +)+", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"""["']?([\w.@/\[\]-]+)["']?\s*(?:=|:(?=\s|$|["\d{\[])|\sto\s)\s*(.*)""", re.IGNORECASE)
_ELEMENT = re.compile(r"<([\w.-]+)>([^<]*)</")
_PAIR = re.compile(r"""["']?(?<![\w.-])[\w.-]+["']?\s*[:=]\s*(?:"[^"]*"|[^,{}\s][^,{}]*)""")
_UNDOING = re.compile(r"(no|undo|delete|del|deactivate) +", re.IGNORECASE)
_SECTION = re.compile(r"\[.*\]$|(interface|iface|router|chain|ip access-list|acl) ", re.IGNORECASE)
_COMMENT_DEPTH = -2  # a comment heads all that follows, until the next one
_RULE_KEYS = ("alert", "alertname")


@dataclass(frozen=True)
class SettingEdit:
    """One setting's edit. `old` is None where the diff only adds, and `new` where it only removes."""

    text: str
    key: str
    old: str | None
    new: str | None
    context: tuple[str, ...] = ()  # the lines that it stands under, outermost first
    file: str = ""
    is_comment: bool = False


@dataclass
class _Line:
    sign: str
    raw: str
    key: str
    value: str
    context: tuple[str, ...]
    file: str
    hunk: int
    is_comment: bool = False
    more: list[str] = field(default_factory=list)  # the body of a rule that is added or removed whole


def read_diff(diff: str, name: str = "the diff") -> list[SettingEdit]:
    if len(diff) > MAX_CHARS:
        raise InputError(f"{name} is longer than {MAX_CHARS:,} characters; review the fix alone")
    changes = changes_in(diff)
    if not changes:
        raise InputError(f"{name} holds no edit: give a unified diff, or lines that begin with - and +")
    if len(changes) > MAX_EDITS:
        raise InputError(f"{name} holds {len(changes):,} edits; review at most {MAX_EDITS} at a time")
    return changes


def changes_in(diff: str) -> list[SettingEdit]:
    """Comments, and lines that only moved or were laid out anew, are edits only if there is no other."""
    changes = list(_paired(list(_edited_lines(_tidy(diff)))))
    return [one for one in changes if not one.is_comment and one.old != one.new] or changes


def _tidy(diff: str) -> list[str]:
    lines = [
        line[:_LINE_CHARS].translate(_SIGNS).rstrip() for line in _COLOUR.sub("", diff).lstrip("\ufeff").splitlines()
    ]
    if any(re.fullmatch(r"\d+(,\d+)?[acd]\d+(,\d+)?", line) for line in lines):  # the output of a plain `diff`
        lines = [{"<": "-", ">": "+"}[line[0]] + line[1:] for line in lines if line[:1] in ("<", ">") and line]
    if not any(line.startswith("@@") for line in lines):
        lines = [re.sub(r"^(> ?)+", "", line) for line in lines]  # quoted in a chat
        signs = {line[0] for line in lines if line[:1] in ("-", "+")}
        if not signs:
            lines = textwrap.dedent("\n".join(line for line in lines if not _NOISE.match(line))).splitlines()
        if len(signs) < 2 and any(re.match(r"\s+\+", line) for line in lines):  # pasted with uneven indentation
            lines = [line.lstrip() if line.lstrip()[:1] in ("-", "+") else line for line in lines]
        if not any(line.startswith("+") for line in lines):
            lines = [part for line in lines for part in _from_arrow(line)]
    return lines


def _from_arrow(line: str) -> list[str]:
    found = _ARROW.fullmatch(line)
    return [f"-{found[1]} = {found[2]}", f"+{found[1]} = {found[3]}"] if found else [line]


def _edited_lines(lines: list[str]) -> Iterator[_Line]:
    file, hunk, rule = "", 0, None
    parents: list[tuple[int, str]] = []
    # A commit's message stands before its diff, and may have a list in it.
    start = next((number for number, line in enumerate(lines) if line.startswith("diff --git")), 0)
    for number, line in enumerate(lines[start:], start):
        following = lines[number + 1] if number + 1 < len(lines) else ""
        if line == "--" and re.match(r"\d+\.\d+", following):  # the signature of a mailed patch
            break
        if line.startswith(("+++ ", "diff ")) or (line.startswith("--- ") and following.startswith("+++ ")):
            path = line.split("\t")[0].split()[-1]
            file, hunk, parents, rule = file if path == "/dev/null" else path, hunk + 1, [], None
        elif line.startswith("@@"):
            heading = line.rpartition("@@")[2].strip()
            hunk, parents, rule = hunk + 1, [(-1, heading)] if heading else [], None
        elif line.strip() and not _NOISE.match(line):
            sign, body = (line[0], line[1:]) if line[0] in "+- " else (" ", line)
            depth, text = len(body) - len(body.lstrip()), body.strip()
            if rule and sign == rule[0].sign and depth > rule[1]:
                rule[0].more.append(line)
                continue
            is_comment = bool(_COMMENT.match(text))
            if not is_comment:
                depth = -1 if _SECTION.match(text) else depth
                parents = [parent for parent in parents if parent[0] < depth]
            context = tuple(parent for _, parent in parents)
            rule = None
            if sign != " " and text.strip("{}[](),; "):
                for key, value, raw in [(text, "", line)] if is_comment else _settings(sign, text, line, context):
                    edited = _Line(sign, raw, key, value, context, file, hunk, is_comment)
                    rule = (edited, depth) if key in _RULE_KEYS and following[:1] == sign else None
                    yield edited
            if is_comment:
                parents = [parent for parent in parents if parent[0] != _COMMENT_DEPTH]
            if _is_a_heading(text, sign):
                parents.append((_COMMENT_DEPTH if is_comment else depth, text))


def _is_a_heading(text: str, sign: str) -> bool:
    if _SECTION.match(text):
        return True
    if len(text.split()) > 3:  # prose around a pasted diff
        return False
    opens = not _COMMENT.match(text) and (text.endswith((":", "{", "[")) or text.startswith("- "))
    return opens or (sign == " " and not _ASSIGNMENT.match(text))


def _settings(sign: str, text: str, line: str, context: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """The key, the value and the text to show of each setting on a line."""
    inline = re.search(r"\{.*\}", text)
    pairs = _PAIR.findall(inline[0]) if inline and not re.match(r"expr\b|.*\{\{", text) else []
    if len(pairs) > 1 or (pairs and text.startswith("{")):
        return [(*_key_and_value(pair), f"{sign}{pair.strip()}") for pair in pairs]
    key, value = _key_and_value(text)
    if key == "value" and context and (named := re.match(r"-? *name: *(\S+)", context[-1])):  # a container's variable
        key = named[1].strip("\"'")
    return [(key, value, line)]


def _key_and_value(text: str) -> tuple[str, str]:
    text = " ".join(re.split(r"\s(?:#|//|-- )", text, maxsplit=1)[0].split()).rstrip(",;")
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    if found := _ELEMENT.match(text) or _ASSIGNMENT.fullmatch(text.strip("\"'") if "=" in text else text):
        return found[1], found[2].strip("\"' ")
    # A device's command: a number at its end is the value, and `no` is a value of its own.
    undone = _UNDOING.match(text)
    command = text[undone.end() :] if undone else text.removeprefix("set ")
    key, _, last = command.rpartition(" ")
    if key and re.fullmatch(r"\d[\d.,]*[a-zA-Z%]{0,3}", last) and not _SECTION.match(command):
        return key, "off" if undone else last
    return command, "off" if undone else "on"


def _paired(lines: list[_Line]) -> Iterator[SettingEdit]:
    partners: dict[int, int] = {}
    # First the same key under the same heading, then the same key, then commands that begin alike.
    for likeness in (
        lambda line: (line.key.lower(), line.context),
        lambda line: line.key.lower(),
        lambda line: None if line.is_comment or " " not in line.key else (*line.key.split()[:2], line.context),
    ):
        taken = {*partners, *partners.values()}
        removed: dict[object, deque[int]] = defaultdict(deque)
        for number, line in enumerate(lines):
            if line.sign == "-" and number not in taken and likeness(line):
                removed[line.hunk, likeness(line)].append(number)
        for number, line in enumerate(lines):
            if line.sign == "+" and number not in taken and (waiting := removed[line.hunk, likeness(line)]):
                partners[waiting.popleft()] = number
    added = set(partners.values())
    for number, line in enumerate(lines):
        if number not in added:
            yield _change([line, lines[partners[number]]] if number in partners else [line])


def _change(sides: list[_Line]) -> SettingEdit:
    first, last = sides[0], sides[-1]
    values = {
        side.sign: " ".join([side.key] * (first.key.lower() != last.key.lower()) + [side.value, *_bodies(side)])
        for side in sides
    }
    text = "\n".join(line for side in sides for line in (side.raw, *side.more))
    return SettingEdit(text, first.key, values.get("-"), values.get("+"), last.context, last.file, first.is_comment)


def _bodies(side: _Line) -> list[str]:
    return [line[1:].strip() for line in side.more]
