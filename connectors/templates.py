"""Reduce log lines to templates whose words any log server can count."""

import re

import polars as pl

VARIABLE = "<*>"
TEMPLATE_CHARS = 400
MAX_WORDS = 24

# Whole tokens are masked, so that what is left splits into the same terms as the line does in a full-text index.
_TOKEN = r"[A-Za-z0-9_./:@%+#?&$*~-]"
# A pseudonym takes along what is joined to it, since the source has `-pSECRET` or `user:SECRET` as one term.
_VARIABLE_TOKEN = rf"{_TOKEN}*\[[a-z]+-[0-9a-f]{{6}}\]|{_TOKEN}*[0-9]{_TOKEN}*"
PORT_NAME = (
    r"(?:eth|swp|en[ops]|bond|port-?channel|bundle-ether|eth-trunk|ae|[gx]e-|et-|gi|te|hu|[0-9]*x?ge"
    r"|[a-z]*ethernet|[a-z]*gige)[0-9]+(?:[/.s][0-9]+)*"
)
# Where an access line has its status: after the request, under a name, after a balancer's timers or a cache's result.
STATUS_LEAD = (
    r"(?:(?:GET|POST|PUT|DELETE|PATCH|HEAD) \S+(?: HTTP/\S+)? (?:-> )?|[Ss]tatus(?:[ _]?[Cc]ode)?\"?[:= ] ?\"?|HTTP "
    r"|(?:-?[0-9]+/){4}\+?[0-9]+ |:[0-9]{2} \| | (?:TCP|NONE)[A-Z_]*/)"
)
_STATUS = rf"{STATUS_LEAD}([45][0-9]{{2}})\b"
FAILING_STATUS = re.compile(r"[45][0-9]{2}")
# In a line with one of these, `502` is a size or a part of the path, and does not count as the word.
SERVED = tuple(f"HTTP/{version} {code}" for version in ("1.1", "1.0", "2.0") for code in (200, 201, 302, 304))


def template_of(message: pl.Expr) -> pl.Expr:
    """Mask what varies. A port name and a failing HTTP status tell events apart, so they are kept at the end."""
    head = message.str.slice(0, TEMPLATE_CHARS).str.replace(r"(?s)\n.*", "")
    # Half a word would match no line.
    head = pl.when(head.str.len_chars() == TEMPLATE_CHARS).then(head.str.replace(f"{_TOKEN}+$", "")).otherwise(head)
    return pl.concat_str(
        head.str.replace_all(_VARIABLE_TOKEN, VARIABLE),
        head.str.extract(rf"(?i)(?:^|[\s=(\[,])({PORT_NAME})(?:$|[\s:,;@)\]]|\.(?:\s|$))"),
        head.str.extract(_STATUS),
        separator=" ",
        ignore_nulls=True,
    )


def words_of(template: str) -> tuple[str, ...]:
    """The constant words of a template, for a `LogPattern`."""
    tokens = re.split(r"""[\s=,;()\[\]{}"<>|]+""", template.replace(VARIABLE, " "))
    words = dict.fromkeys(word for token in tokens if (word := token.strip(".:'-/\\*!?")) and re.search(r"\w", word))
    kept = [word for word in words if re.search(r"[0-9]", word)]
    return (*[word for word in words if word not in kept][: MAX_WORDS - len(kept)], *kept)
