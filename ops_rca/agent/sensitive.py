"""What counts as a secret or as personal data. Every repeat is bounded or possessive, so no text can hang a run."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ops_rca.agent.settings import RedactionKind


@dataclass(frozen=True)
class Rule:
    """The group `value` of `pattern` is replaced.

    `hint` is found, ignoring case, in every text that the pattern matches. It is valid for polars too, which uses it
    to pass over most texts quickly.
    """

    kind: RedactionKind
    hint: str
    pattern: str
    accepts: Callable[[str], bool] = lambda _: True


_PLAIN_WORD = re.compile(
    r"(?i)null|none|nil|true|false|yes|no|on|off|empty|unset|undefined|required|missing|invalid|incorrect|wrong"
    r"|expired|failed|error|rejected|denied|changed|redacted|<redacted>|\*+|\$\{?[A-Z_]+\}?|[{\[|>-]+"
)
# What follows the @ in systemd units, file names and cluster addresses.
_NOT_MAIL = re.compile(
    r"\.(?:service|socket|timer|target|slice|scope|mount|device|path|svc|internal|localdomain|cluster\.local"
    r"|png|jpe?g|gif|svg|js|css|json|ya?ml|log|conf)$|^(?:git|rabbit|emqx|ejabberd)@"
)


def _is_value(text: str) -> bool:
    return not _PLAIN_WORD.fullmatch(text.rstrip(".:"))


def _is_opaque(text: str) -> bool:
    """Whether it looks generated, unlike the next word of a sentence or a small count."""
    if not _is_value(text) or len(text) < 6 or re.fullmatch(r"[\d.]{1,15}[a-z]{0,2}", text):
        return False
    return bool(re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]", text)) or (len(text) >= 20 and text.isalnum())


def _is_phone(text: str) -> bool:
    return 8 <= sum(map(str.isdigit, text)) <= 15 and not re.match(r"\+?\d{4}-\d\d-\d\d", text)


_PASSWORD = r"pass(?:word|wd|phrase)|[_.-]pass|pwd|密码|口令"
_KEY = r"(?:api|access|secret|private|account|app|license|signing|encryption|routing_api)[_-]?key"
_TOKEN = rf"secret|token|{_KEY}|credentials?|signature|[?&]sig|community|密钥"
_ASSIGN = r"""\\?["']?[ \t]{0,8}(?:=>|[:=：])[ \t]{0,8}"""
_VALUE = (
    r"""(?:\\?["'])?(?P<value>(?<=")(?:[^"\\\n]|\\[^"\n]){1,4096}+|(?<=')[^'\n]{1,4096}+"""
    r"""|[^\s"'\\,;&)}，。]{1,4096}+)"""
)
_LINE_START = r"(?m:^)[-+ \t]{0,40}+"
_PHONE_KEY = r"phone|mobile|msisdn|tel|caller|callee|sms to|手机号?码?|电话|号码"

RULES = (
    Rule(
        "secret",
        "PRIVATE KEY",
        r"(?P<value>-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----(?:[A-Za-z0-9+/=\s\\:,]|-(?!----))*+"
        r"(?:-----END [A-Z ]{0,30}PRIVATE KEY-----)?)",
    ),
    # With the user name, which a full-text index would join to the password as one term.
    Rule("secret", r"://[^\s/]*@", r"""://(?P<value>[^\s/:@"']{0,128}+:[^\s/"']{1,256}|[\w-]{20,256}+)@"""),
    Rule("secret", r"@(?:tcp|unix)\(", r"(?<![\w.-])(?P<value>[\w.-]{1,64}+:[^\s@]{1,256}+)@(?:tcp|unix)\("),
    Rule(
        "secret",
        "authorization",
        rf"""(?i)authorization{_ASSIGN}\\?["']?(?:bearer|basic|apikey|token) (?P<value>[\w.~+/=-]{{4,8192}}+)""",
    ),
    Rule("secret", "authorization", rf"(?i)authorization{_ASSIGN}{_VALUE}", _is_opaque),
    Rule("secret", "bearer ", r"(?i)\bbearer (?P<value>[\w.~+/=-]{8,8192}+)", _is_opaque),
    Rule("secret", "cookie", rf"""(?i)cookie{_ASSIGN}\\?["']?(?P<value>[\w.-]{{1,64}}+=[^\n"']{{1,8192}}+)"""),
    Rule(
        "secret",
        r"eyJ|A[KS]IA|gh[pousr]_|github_pat_|glpat-|glsa_|xox[a-z]-|xapp-|[sr]k[-_]|AIza|hvs\.",
        r"(?a)(?<![\w-])(?P<value>eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+|A[KS]IA[A-Z0-9]{16}\b|gh[pousr]_\w{20,}+"
        r"|(?:github_pat_|glpat-|glsa_|hvs\.|AIza)[\w-]{20,}+|(?:xox[a-z]|xapp)-[\w-]{10,}+"
        r"|sk-(?=[\w-]{0,40}[A-Z]|[a-z0-9]{20})[\w-]{20,}+|[sr]k_(?:live|test)_\w{16,}+)",
    ),
    Rule("secret", "/services/T|/hook/", r"(?:slack\.com/services|/bot/v2/hook)/(?P<value>[\w/-]{16,200}+)"),
    Rule("secret", _PASSWORD, rf"(?i)(?:{_PASSWORD}){_ASSIGN}{_VALUE}", _is_value),
    Rule("secret", _TOKEN, rf"(?i)(?:{_TOKEN}){_ASSIGN}{_VALUE}", _is_opaque),
    # Without a space, in quotes or on a line of its own it is a setting and not a sentence, whatever its value.
    Rule(
        "secret",
        _TOKEN,
        rf"""(?i)(?:secret|token|{_KEY})(?:=|\\?["']?[ \t]?[:=][ \t]?(?=\\?["'])){_VALUE}""",
        lambda value: _is_value(value) and not re.fullmatch(r"[\d.]{1,5}", value),
    ),
    Rule(
        "secret",
        _TOKEN,
        rf"(?i){_LINE_START}[\w.-]{{0,60}}(?:secret|token|{_KEY}) ?[:=] (?P<value>\S{{6,4096}}+)[ \t]*+(?m:$)",
        _is_value,
    ),
    Rule(
        "secret",
        r"--\S*(?:pass|token|secret|key)",
        rf"(?i)--[\w-]{{0,30}}(?:password|token|secret|{_KEY}) +(?!-){_VALUE}",
    ),
    Rule("secret", r"password '|identified by", r"(?i)(?:password|identified by) '(?P<value>[^'\n]{1,256}+)'"),
    # A Kubernetes environment variable, whose name and value are on separate lines.
    Rule(
        "secret",
        r"value:",
        rf"""(?i)name: ["']?\w{{0,60}}(?:{_PASSWORD}|secret|token|{_KEY})["']?\r?\n"""
        rf"""(?:[-+ \t]{{0,40}}+value: [^\n]{{0,4096}}+\n)?[-+ \t]{{0,40}}+value: {_VALUE}""",
        _is_value,
    ),
    Rule(
        "secret",
        r"value:",
        rf"""(?i)name: ["']?\w{{0,60}}(?:{_PASSWORD}|secret|token|{_KEY})["']?\r?\n[-+ \t]{{0,40}}+value: {_VALUE}""",
        _is_value,
    ),
    # Device configurations.
    Rule(
        "secret",
        r"(?:password|secret|key|key-string|md5|read|write) (?:[0-9] |cipher |simple |irreversible-cipher )",
        r"\b(?:password|secret|key|key-string|md5|community read|community write) "
        r"(?:[05789]|cipher|simple|irreversible-cipher) (?P<value>\S{4,512}+)",
        lambda value: not value.isalpha() or not value.islower() or len(value) > 10,
    ),
    Rule(
        "secret",
        r"community |key-string |-key |-password ",
        r"(?:snmp(?:-server)? community|key-string|(?:pre-shared|authentication)-key|encrypted-password)"
        rf"(?: ascii-text| cipher| [0-9])?+ {_VALUE}",
    ),
    Rule(
        "secret",
        r"md5 |password |plain |community |-server |auth |priv |isakmp ",
        r"(?:message-digest-key \d+ md5|ntp authentication-key \d+ md5|(?:isis |area-|domain-)password(?: md5| clear)?"
        r"|(?:neighbor|peer) \S{1,64}+ password(?: simple| cipher)?|authentication-mode [\w -]{1,30}? (?:plain|cipher)"
        r"|snmp-agent community (?:read|write)(?: cipher)?"
        r"|snmp-server host \S{1,64}+(?: traps| informs)? version (?:1|2c)"
        r"|(?:tacacs|radius)-server(?: host \S{1,64}+)? key|auth (?:md5|sha)|priv (?:3?des|aes \d+)|crypto isakmp key)"
        r"(?: [05-7])?+ (?P<value>[^\s\"']{3,512}+)",
        _is_value,
    ),
    Rule(
        "secret",
        r"password |secret ",
        rf"{_LINE_START}(?:(?:enable|neighbor \S{{1,64}}+|username \S{{1,64}}+(?: privilege \d\d?)?) )?"
        r"(?:password|secret)(?: [0-9])? (?P<value>\S{1,512}+)[ \t]*+(?m:$)",
        _is_value,
    ),
    Rule(
        "email",
        r"(?:@|%40)[a-z0-9-]+\.",
        r"(?a)(?<![\w.%+-])[-+]?(?P<value>\w[\w.+-]{0,63}+(?:@|%40)(?:[A-Za-z0-9-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)"
        r"(?![\w-]|\.\w|:\d)",
        lambda value: not _NOT_MAIL.search(value),
    ),
    Rule("imsi", "imsi|supi|imei", r"""(?i)(?:imsi|supi|imei)[-\s"'\\:=：\[(]{0,6}(?P<value>\d{14,16})(?!\d)"""),
    # A bare number only with a common country and network code, since other ids have 15 digits too.
    Rule(
        "imsi",
        r"(?:4600[0-9]|4601[15]|31026|31041|31148|00101)[0-9]{10}",
        r"(?a)(?<![\w.-])(?P<value>(?:4600\d|4601[15]|31026|31041|31148|00101)\d{10})(?![\w-]|\.\d)",
    ),
    Rule(
        "phone",
        _PHONE_KEY,
        rf"""(?i)(?:(?<![a-z])|(?=phone|mobile))(?:{_PHONE_KEY})(?:[_ -]?(?:number|num|no))?[\s"'\\:=：]{{0,6}}"""
        r"(?P<value>\+?\(?\d{1,15}+(?:\)?[ -]?\d{2,8}+){0,4})(?![.:]\d)",
        _is_phone,
    ),
    Rule(
        "phone",
        r"(?:用户|客户|user|customer)[ :=：]*1[3-9]",
        r"(?:用户|客户|user|customer)[ :=：]{0,3}(?P<value>1[3-9]\d{9})(?!\d)",
    ),
    # Not at the start of a line, where a plus marks an added line of a diff, nor a signed change in size or time.
    Rule(
        "phone",
        r"\+[1-9][0-9 (-]{7}",
        r"""(?a)(?<=[^\w\n.+-])(?P<value>\+[1-9]\d{0,14}+(?:[ -]\(?\d{2,8}+\)?){0,4})"""
        r"(?![\w%]|[.:]\d| ?(?:bytes|[kKMG]i?B|[mnu]?s)\b)",
        lambda value: _is_phone(value) and sum(map(str.isdigit, value)) >= 11,
    ),
    Rule(
        "phone",
        r"[0-9]{3}(?:\) |-)[0-9]{3}-[0-9]{4}",
        r"(?<![\w.-])(?P<value>(?:\([2-9]\d\d\) |[2-9]\d\d-)[2-9]\d\d-\d{4})(?![\w-])",
    ),
)
