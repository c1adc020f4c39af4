"""What a name says of the value that it holds, and how a connector hands on a value that must not be shown.

Connectors do not look for secrets in text. That is done once, as a reading enters a run.
"""

import hashlib
import re
from enum import IntEnum
from functools import lru_cache

WITHHELD = re.compile(r"\[(secret|value):([0-9a-f]{1,16})(?:\]|$)", re.MULTILINE)  # a long line may be cut inside it
# One of these is in every name that `secrecy` takes for a secret's.
STEMS = (
    "pass|pw|psk|secret|token|key|cred|auth|sig|sess|sid|salt|pepper|community|jwt|bearer|dockerc|_pat"
    "|密码|口令|密钥|秘钥|私钥|令牌|凭证|凭据|授权码"
)


class Secrecy(IntEnum):
    NONE = 0
    DOUBTFUL = 1  # such as `session`: only a value that looks generated is a secret
    KEY = 2  # such as `api_key`: anything but a small number is
    PASSWORD = 3  # a number is too


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\x00-\x7f]+")
# These are matched at the end of a name, whose words are in lower case with a space before each.
_PASSWORD = re.compile(
    r"(?:pass(?: ?word|wd| ?phrase|code)|pwd|(?: |root|bind|db|admin|user)pw| psk|masterauth|密码|口令"
    r"|(?:\w |db|ssh|store|key|require|user|admin|root|smtp|mail|ftp|sql|redis|bind)pass| pass(?:in|out))$"
)
_KEY = re.compile(
    r"(?:secret(?: id)?|token|credentials?| creds| pass|passwords| jwt| bearer| pepper|\w pat|dockerc(?:onfigjson|fg)"
    r"|(?:api|access|secret|private|priv|account|app|application|licen[cs]e|sign(?:ing)?|encrypt(?:ion)?|enc|crypto"
    r"|master|auth|hmac|aes|jwt|shared|client|session|subscription|admin|service|unseal|integration|consumer) ?key"
    r"|(?:snmp|ro|rw|read|write) ?community|(?:redis|rediscli|basic|http|proxy) auth|[密秘私]钥|令牌|凭[证据]|授权码)$"
)
_DOUBTFUL = re.compile(
    r"(?: keys?|apikeys|tokens|secrets| o?auth|authori[sz]ation|signature| sig| salt|community"
    r"|session(?: ?id)?|sess ?id| sid|(?:auth|authorization) code)$"
)
_SOMEWHERE = re.compile(r"password|passwd|secret|token|api ?key|(?:access|private) key")
# After a secret's name these say which one it is, or how it is written.
_QUALIFIERS = re.compile(
    r"(?: (?:base|b|v|value|val|hash|hex|raw|plain(?:text)?|text|str(?:ing)?|data|enc(?:rypted|oded)?|pem|json|old|new"
    r"|current|prev(?:ious)?|next|confirm(?:ation)?|primary|secondary|backup|replica|prod(?:uction)?|staging|dev|test"
    r"|live|admin|root|ro|rw|db))+$"
)
# A name that ends so says something about a secret, and does not hold it.
_ABOUT = re.compile(
    r" (?:files?|path|dir|names?|refs?|env|var|ur[li]|endpoint|host|addr(?:ess)?|port|service|svc|server|api|type|kind"
    r"|ids?|arn|version|ttl|timeout|expir\w+|at|in|age|time|seconds|ms|days|length|len|size|count|total|limit|policy"
    r"|mode|method|alg\w*|encryption|encoder|hasher|enabled?|required|header|field|param\w*|prefix|format|provider"
    r"|store|manager|source|issuer|audience|scopes?|user(?:name)?|error|exception|status|reason|authentication|class"
    r"|namespace|region|bucket|cache|usage|location|rotation|interval|command|image|py|go|js|ts|java|rb|ya?ml)$"
)
_NO_SECRET = re.compile(
    r"(?: (?:no|ask|skip|use|has|is|prompt|require|allow|show) (?:\w+ )?(?:pass(?:word)?|token|auth|secret)"
    r"|(?:proxy|cgi|wsgi|grpc|memcached|by|first|second|render) pass|oldpwd|nopasswd"
    r"| (?:existing|pull|tls|external|sealed) secrets?"
    r"| (?:page|next|continuation|continue|cancellation|fencing|[eb]os|pad|unk|stop|max|min|per|first) tokens?"
    r"| (?:cache|partition|sort|primary|foreign|routing|idempotency|shard(?:ing)?|pub(?:lic)?|topology|lock|object|s"
    r"|message|row|hash|range|group|unique|label|dedup|duplicate|config|flag|metric|issue|project|host|tag|page) keys?"
    r"| secret \w+ (?:\w+ )?(?:password|token) key)$"
)
_LONGEST = 120


@lru_cache(maxsize=8192)
def secrecy(name: str) -> Secrecy:
    """Of a setting, variable, header, flag or label, in any spelling: `DB_PASSWORD`, `clientSecret`, `--api-key`."""
    whole = "".join(f" {word.lower()}" for word in _WORD.findall(name[-_LONGEST:]))
    words = _QUALIFIERS.sub("", whole)
    if _NO_SECRET.search(words):
        return Secrecy.NONE
    if _PASSWORD.search(words):
        return Secrecy.PASSWORD
    if _KEY.search(words) or (name.isupper() and re.search(r"\w (?:key|auth)$| salt$", words)):
        return Secrecy.KEY
    if _DOUBTFUL.search(words):
        return Secrecy.DOUBTFUL
    if _SOMEWHERE.search(words) and not _ABOUT.search(words):
        return Secrecy.DOUBTFUL
    return Secrecy.NONE


def digest_of(value: str) -> str:
    return hashlib.sha256(value.encode(errors="replace")).hexdigest()[:16]


def withheld(value: str, kind: str = "secret") -> str:
    """For a value that only its place marks, as in a Kubernetes Secret.

    A guess could be checked against this digest, so redaction always replaces it, with the value's own pseudonym.
    """
    return f"[{kind}:{digest_of(value)}]"
