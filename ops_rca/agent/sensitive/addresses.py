"""Logins in URLs and connection strings, webhooks, cookies and bearer tokens. The host stays."""

from collections.abc import Iterator

from ops_rca.agent.sensitive.rule import Rule, Span, compiled, matching
from ops_rca.agent.sensitive.values import is_opaque, is_value

# People do not escape their passwords, so one may hold `/`, `#`, `?` and `@`.
_LOGIN = r"""://([^\s/:"'\[]{0,128}+):((?:(?!://|["'][,\s])\S){1,1024}+)"""
_CUT_LOGIN = r"(?m:://[A-Za-z0-9_.-]{0,64}:([A-Za-z][A-Za-z0-9]{3,64})$)"
_SURE_HOST = r"@(?:[\w-]++(?:\.[\w-]++)++(?::\d+)?|[\w-]++:\d+|[\w-]++(?=/[\w-]*+\?\w+=))(?:[/?,;]|$)"
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")


def _in_urls(text: str) -> Iterator[Span]:
    for login in compiled(_LOGIN).finditer(text):
        rest, start = login[2], login.start(2)
        host = compiled(_SURE_HOST).search(rest)
        password = rest[: host.start()] if host else rest.rpartition("@")[0]
        is_web = text[max(0, login.start() - 5) : login.start()].endswith(("http", "https", "ws", "wss", "oci"))
        has_port = compiled(r"\d{1,5}[/?#,;]" if is_web else r"\d{1,5}[/?,;].*[=:]").match(password)
        if password and not has_port and (is_value(password) or password.startswith("/") or password.isalpha()):
            yield start, start + len(password)
            # Some services take the token as the user. Apart, the password has the pseudonym that it has elsewhere.
            yield from [login.span(1)] * (login[1][:1] not in "$<{")


def _in_cookies(text: str) -> Iterator[Span]:
    at = 0
    while header := compiled(r"""(?i)(?:cookies?["']? ?[:= ]|\bcurl [^\n]{0,200}?-b) ?\[?["']?""").search(text, at):
        at = header.end()
        while cookie := compiled(r"""([\w.%-]{1,80}+)=("[^"\s]++"|[^\s;"'\\]*+)(?:; ?)?""").match(text, at):
            at = cookie.end()
            if cookie[1].lower() not in _COOKIE_ATTRIBUTES and is_value(cookie[2]):
                yield cookie.span(2)


RULES = (
    Rule(
        "secret",
        "@|%40|%2540",
        (
            _in_urls,
            matching(r"://([\w-]{16,256}+):?@", is_opaque),
            matching(
                r"""rediss?://([^\s:/@]{1,256}+)@|["']\w{2,20}+://(\w{1,64}+):(?!\d)([^\s"'@/]++ [^\s"'@/]++)@""",
                is_value,
            ),
            matching(r"(?<![\w.-])[\w.-]{1,64}+:(?!//)(\S{1,256}?)@(?:tcp|unix)\(", is_value),
            matching(
                r"""(?<![^\s="'(])(?!mailto:|sips?:)[\w.-]{1,64}+:(?!//)([^\s@"']{1,128}+)@(?!sha\d)[\w.-]{1,253}+[:/]\w""",
                is_value,
            ),
            matching(
                r"(?:oracle:\w{3,4}:|\b(?:sqlplus|expdp|impdp|rman) (?:-\w+ )?)\w{1,64}+/([^\s@]{1,128}+)@", is_value
            ),
        ),
    ),
    # A line that was cut off before the host.
    Rule("secret", "", (matching(_CUT_LOGIN),), shape=_CUT_LOGIN),
    Rule(
        "secret",
        "hook|api.telegram",
        (
            matching(
                r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|/bot/v2/hook|discord(?:app)?\.com/api/webhooks"
                r"|office\.com/webhook(?:b2)?)/([\w/@-]{8,400}+)"
            ),
            matching(r"telegram\.org/bot(\d{1,12}:[\w-]++)"),
        ),
    ),
    Rule("secret", "?code=|&code=|code%3d", (matching(r"[?&]code=([\w./~-]{8,}+)", is_opaque),)),  # of OAuth
    Rule("secret", "cookie|curl", (_in_cookies,)),
    Rule(
        "secret",
        "bearer|basic|digest",
        (
            matching(r"\b(?:[Bb]earer|BEARER|Basic)[ +]([\w.~+/=-]{8,}+)", is_opaque),
            matching(r'\bDigest [^\n]{0,400}?response="(\w++)"'),
        ),
    ),
)
