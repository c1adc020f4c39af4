"""Find the English that is left in a Chinese result."""

import re

from ops_rca.model.audience import addressing
from ops_rca.report.phrases import phrases
from ops_rca.report.wording import catalogue

SENTENCES = {"headline", "summary", "cause", "effect", "reason", "operation", "verify", "next_step", "read_as"}
SENTENCES |= {"unmet_rules", "notes"}
_VERBATIM = re.compile(
    r"“.*”|`.*`|\{.*\}|（[-+].*"
    r"|(?:kubectl|vtysh|nft|systemctl|show|display|ip|clear|reset|configure|system-view) [-\w].*"
)
# Without a digit or a joint, which would make it a name.
_WORD = re.compile(r"(?<![\w./:=@<\[-])[A-Za-z]{2,}(?![\w./:=@\]-])", re.ASCII)


def sentences(value, is_sentence=False):
    """Of a result's JSON."""
    if isinstance(value, dict):
        is_log_line = "at" in value and value.get("kind") == "error"  # on the timeline
        skipped = ("incident", "changes", "check", *["summary"] * is_log_line)
        return [s for key, item in value.items() if key not in skipped for s in sentences(item, key in SENTENCES)]
    if isinstance(value, list):
        return [sentence for item in value for sentence in sentences(item, is_sentence)]
    return [value] if is_sentence and isinstance(value, str) else []


def leftovers(texts, given=""):
    """The words that are neither quoted, nor in the `given` input, nor kept in Latin letters by the catalogue."""
    with addressing("zh"):
        kept = " ".join(re.sub(r"\{.*?\}|`.*?`", " ", text) for text in (*catalogue().values(), *phrases().values()))
    known = {*_WORD.findall(kept), *re.findall("[A-Za-z]+", given), "ms", "kB", "MB", "GB", "dBm"}
    return {word: text for text in texts for word in _WORD.findall(_VERBATIM.sub(" ", text)) if word not in known}
