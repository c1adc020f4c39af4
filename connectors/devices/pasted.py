"""Take out what a terminal adds to a command's output. Every line keeps its number."""

import re
from textwrap import dedent

# A pager wipes its prompt with backspaces or cursor moves, of which a copy may keep only the blanks.
_PAGER = re.compile(
    r" ?--More-- ?(?:\x08+ +\x08+|(?:\^H)+ +(?:\^H)+| {8})?"
    r"| {0,2}-{4} More -{4}(?:\x1b?\[\d+D +\x1b?\[\d+D| {42}| {16})?"
)
_PROMPT = re.compile(
    r"(?m)^(?:[\w.@:/~$()-]{1,80}[#>$]|<[\w.:/-]{1,80}>|\[[~*]?[A-Za-z][\w.:/@ ~-]{0,80}\][#$]?)[^\n]*"
)
_FENCE = re.compile(r"(?m)^```\w*$")  # of a chat or a ticket
_CONTROLS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f\x85\u2028\u2029\ufeff\u200b]")


def without_terminal(text: str) -> str:
    text = _CONTROLS.sub("", _PAGER.sub("", text).replace("\x03", "^C")).replace("\xa0", " ")
    text = _FENCE.sub("", text)
    return dedent(_PROMPT.sub(lambda found: "^C" * ("^C" in found[0]), text))  # ^C ends a banner


def stops_at_pager(text: str) -> bool:
    """Whether the last thing shown, prompts aside, is the pager's question."""
    last = [*_PAGER.finditer(text[-2000:])][-1:]
    return bool(last) and not without_terminal(text[-2000:][last[0].end() :]).strip()
