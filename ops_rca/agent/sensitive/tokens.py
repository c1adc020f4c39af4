"""Secrets that their own shape gives away: vendors' tokens, password hashes and private keys."""

import importlib
import re
from collections.abc import Iterator
from functools import cache

from ops_rca.agent.sensitive.rule import Rule, Span, compiled, matching

# Those of detect-secrets' detectors that know a token by its shape. Its others go by entropy, which would take ids and
# hashes too, or by keywords in source code, and find no value in a log line.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
# Formats that it lacks, and those of its own that a log line may have cut short.
_MORE = (
    r"(?:gh[pousr]_|github_pat_|glpat-|gl(?:sa|c)_|hv[sbr]\.|AIza|ya29\.|GOCSPX-|dckr_pat_|do[opr]_v1_|shp(?:at|ss|ca)_"
    r"|NRAK-|sntry[su]_|lin_api_|ATATT|AGE-SECRET-KEY-|dp\.(?:pt|st)\.|tskey-|xox[a-z]-|xapp-|sk-(?:ant|proj|or)-)[\w.-]{16}"
    r"|(?:hf_|npm_|gsk_|xai-|pplx-|whsec_|[sr]k_(?:live|test)_|sk-)(?:[A-Za-z0-9]{20}|(?=[\w-]{0,40}[A-Z])[\w-]{16})"
    r"|md5[0-9a-f]{32}|dapi[0-9a-f]{32}|key-[0-9a-f]{32}|LTAI[A-Za-z0-9]{12}|AKID[A-Za-z0-9]{28}|AKCp[A-Za-z0-9]{20}"
)
_WORD = r"(?a)(?<!\w)((?:\d{8,10}:)?\w[\w.-]{14,}+)"
_BASE64_LINE = r"[-+ \t]*+([A-Za-z0-9+/]{%s}+={0,2})[ \r]*+$"


@cache
def _shapes() -> list[re.Pattern[str]]:
    modules = {name: importlib.import_module(f"detect_secrets.plugins.{name}") for name in _DETECTORS}
    kept = [pattern for name, detector in _DETECTORS.items() for pattern in getattr(modules[name], detector).denylist]
    return [re.compile(_MORE), *kept]


def _vendors(text: str) -> Iterator[Span]:
    """The shapes are tried only where a word begins: searched for, some of them take quadratic time."""
    for word in compiled(_WORD).finditer(text):
        if any(shape.match(word[1]) for shape in _shapes()):
            yield word.start(), word.start() + len(word[1].rstrip("."))


def _key_bodies(text: str) -> Iterator[Span]:
    """A diff of a key, or a log that has a record for each line, shows the body without its `BEGIN`."""
    at = 0
    while line := compiled("(?m)^" + _BASE64_LINE % "60,").search(text, at):
        at = line.end()
        if not line[1].islower() and not line[1].isupper() and not line[1].isdecimal() and line[1].count("/") < 7:
            yield line.span(1)
            if last := compiled(r"(?m)\n" + _BASE64_LINE % "4,59").match(text, at):
                yield last.span(1)


RULES = (
    Rule(
        "secret",
        "eyj|akia|asia|aiza|sk-|k_live_|k_test_|xox|xapp-|glpat-|dapi",
        (_vendors,),
        # Letters and digits mixed as in no word or id, or a long run of them after a prefix.
        shape=r"(?:[A-Z][a-z]?[0-9]|[0-9][a-z]?[A-Z])[A-Za-z0-9_-]{8}|[a-z][_.-][A-Za-z0-9]{20}|[A-Z]{2}[a-f0-9]{32}"
        r"|md5[a-f0-9]{32}|[a-f0-9]-us[0-9]|LTAI|AKID|SG\.",
    ),
    Rule("secret", "", (_key_bodies,), shape=r"(?m:^)[-+ \t]{0,40}[A-Za-z0-9+/]{60}"),
    Rule(
        "secret",
        "-----begin",
        (
            matching(
                r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
                r"(?:[\w+/=\s\\:,.()\"']|-{1,4}+(?!-)|-(?=-----END))*+"
                r"(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)?)"
            ),
        ),
    ),
    Rule(
        "secret",
        "$1$|$5$|$6$|$8$|$9$|$y$|$2a$|$2b$|$2y$|$apr1$|$argon2|$pbkdf2|scram-sha-256$|{sha|{ssha",
        (
            matching(
                r"(?<![\w$])((?:\$(?:[15689y]|2[aby]|apr1|argon2\w{1,2}|pbkdf2[\w-]{0,8})\$"
                r"|SCRAM-SHA-256\$|\{S?SHA\d{0,3}\})"
                r"[\w./$+=,:-]{8,}+)"
            ),
        ),
    ),
)
