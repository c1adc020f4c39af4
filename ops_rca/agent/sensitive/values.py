"""Where a value ends, and whether it may be a secret or is plainly something else: a word, a reference, code."""

from typing import NamedTuple

from ops_rca.agent.sensitive.rule import Span, compiled
from ops_rca_connectors.secrecy import Secrecy, secrecy

# What a setting or a field holds in place of a secret: its state, its type, or how it is checked.
_STATES = """
    null none nil true false yes no on off ok empty blank unset undefined unknown required optional missing present
    invalid valid incorrect expired revoked failed error rejected refused denied accepted enabled disabled set redacted
    hidden masked filtered removed sensitive unauthorized forbidden eof variable include same-origin omit
    str string text bytes int bool boolean any object varchar secretstr
    md5 sha1 sha256 sha512 scram-sha-256 bcrypt hs256 rs256 oauth2 oidc ldap basic bearer plain
"""
# How an error or a sentence goes on after `password:`.
_SENTENCE_WORDS = """
    wrong bad expires expiring expiry failure fails errors err changed change updated rotated rotation reset get read
    open unauthenticated malformed mismatch unavailable unexpected unsupported unable cannot can't could couldn't must
    should may will does did has have was were is are be not too a an the this that it its for from to of in at by with
    without and or if as authentication authorization auth login user field value file found provided supplied given
    command connection connect context dial timeout timed request response status permission access signature rpc http
    post put verification validation length policy prompt called needed ignored encryption requires only
    await new lambda function
"""
_STATE = frozenset(_STATES.split())
_PLAIN = _STATE.union(_SENTENCE_WORDS.split())
_CJK = r"\u3000-\u303f\u4e00-\u9fff\uff00-\uffef“”"
_QUOTED = (
    r'(?:[brfu]{1,2}|[EN@])?(?:"""((?:[^"]|"(?!""))*+)|"((?:[^"\\\n]|\\.)*+)'
    r"|'((?:[^'\\\n]|\\.|''(?=\w))*+)|`([^`\n]*+)|[“「]([^“「”」\n]*+))[\"'`”」]?"
)
# It ends at a space, at the next `name=` of a list, or where a string or an element around it closes.
_BARE = (
    rf"""(?:[^\s"'`\\<,;&|{_CJK}]|[,;&|](?!amp;|quot;|["']?[\w.\[\]-]{{1,40}}+(?: \w{{1,20}}+){{0,2}}["']?[=:])"""
    r"""|["'`](?=\w)|<(?!/|br\b)|\\(?![nrt"']))++"""
)
_REFERENCE = (
    r"\$\{[^{}]*\}|\$?\{\{.*|\{%.*|\$\(.*|#\{.*|<%.*|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|env:\w+|\d)|%\(\w+\)s|%[A-Z_]+%"
    r"|%[sdvq]|\{[A-Za-z_.]*\}|\?|:[a-z_]+|<(?:[a-z_ -]*\d?|[A-Z_ -]*)>?"
    r"|\((?:sensitive|known|none|null|not|empty)\b.*|![A-Z][A-Za-z]+"
    r"|!(?:vault|secret)|(?:arn:aws|vault:|ref\+|op://|env:|file:|classpath:).*|(?i:\[(?:redacted|hidden|filtered)\])"
    r"|[xX]{3,}|[*.•]+|[^\w\s]{1,2}|\[(?:value|hidden)\b.*"
)
# What says where a secret is kept. Base64 may begin with a slash too, but is not in lower case.
_PLACE = r"(?:~|\.{1,2})?/[a-z_.][a-z0-9_.-]*(?:/[\w.-]*)*|[a-z]+://.*|[\w./-]+\.(?:pem|key|crt|json|ya?ml|p12|jks|txt)"
_NUMBER = r"[-+]?\d{1,5}(?:\.\d+)?(?:[a-zµ]{1,2}|[KMG]i?B?|%)?"
_ORDINARY = (
    r"v?\d+(?:[.:/-]\d+)+(?:T[\d:.+-]+)?Z?|[a-z][a-z0-9.-]*:\d{2,5}|\w*(?:Error|Exception)|(?:[a-z]+|[A-Z]+)(?:[_./-]"
    r"(?:[a-z]+|[A-Z]+))*(?:[_-]v?\d{1,3})?|[a-z]*(?:[A-Z][a-z]{2,})+|(?!sha\d)\w+=.*[^=]"
)
_CALL = (
    r"[A-Za-z_$][\w$]*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+!?"
    r"""(?:\(\)|[(\[](?:["':]|$|[A-Za-z_][A-Za-z_.]*+\d{0,2}[,)\](= ]))"""
    r"|(?:[a-z_]++(?:\.[A-Za-z_]++)*+|[A-Z][a-z]{3}[A-Za-z]*+)[(\[].*[)\]]"
)
_MEMBER = (
    r"[$&*]?(?:self|this|os|sys|settings|config|cfg|conf|env|process|var|local|data|module|request|req|args|opts"
    r"|options|secrets|props|params|ctx|app|form|body|[a-z]+_[a-z_]+)(?:\.|->)[A-Za-z_][\w.]*"
    r"|[a-z_]+\.(?:[a-z]+_[a-z_]+|(?:[A-Z][a-z]+){2,})"
)
_LONGEST_PLAIN = 256


class Value(NamedTuple):
    text: str
    start: int
    is_quoted: bool
    after: int  # behind its closing quote

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


def value_at(text: str, at: int) -> Value | None:
    if quoted := compiled(_QUOTED).match(text, at):
        inner = quoted[quoted.lastindex or 0]
        # In `log("password=" + given)` the quote closes a string.
        is_outside = inner[:1] == " " or inner[:2] in (", ", ",", ")", ");", "}")
        return None if is_outside else Value(inner, quoted.start(quoted.lastindex or 0), True, quoted.end())
    if unknown := compiled(r"\((?:sensitive|known)[a-z ]{0,20}\)").match(text, at):  # Terraform's
        return Value(unknown[0], at, False, unknown.end())
    if text[at - 1 : at] == "=" and (wide := compiled(r"[\u4e00-\u9fff]{1,20}+[!-~]*+(?=\s|$)").match(text, at)):
        return Value(wide[0], at, False, wide.end())
    if not (bare := compiled(_BARE).match(text, at)):
        return None
    word = bare[0].rstrip(",;.:")
    for opening, closing in ("()", "{}", "[]", "<>", "()"):
        if opening not in word:
            word = word.rstrip(f"{closing},;")
    return Value(word, at, False, at + len(word))


def is_plain(word: str) -> bool:
    return word.lower().rstrip(".:,!") in _PLAIN


def is_value(text: str, *, stands_alone: bool = False) -> bool:
    """False for what only stands for a secret (`${PASSWORD}`, `***`, a path), and for the next word of a sentence."""
    if len(text) > _LONGEST_PLAIN:
        return True
    is_a_word = text.lower() in _STATE if stands_alone else is_plain(text)
    return bool(text) and not is_a_word and not compiled(f"{_REFERENCE}|{_PLACE}").fullmatch(text)


def is_opaque(text: str) -> bool:
    """Whether it looks made up or generated, unlike a word, a name, a count or an address."""
    if len(text) > _LONGEST_PLAIN or (len(text) >= 24 and text.isalnum() and len(set(text)) > 16 and text.islower()):
        return True
    if len(text) < 6 or " " in text or not is_value(text) or compiled(f"{_NUMBER}|{_ORDINARY}").fullmatch(text):
        return False
    return bool(compiled(r"[A-Za-z]").search(text) and compiled(r"[\d!@#$%^&*+]|[a-z][A-Z]|[A-Z]{2}[a-z]").search(text))


def is_generated(text: str) -> bool:
    """Whether it is so unlike any word or name that it can only be the same thing wherever it appears."""
    if not 8 <= len(text) <= 4096 or not is_opaque(text) or text.startswith("["):
        return False
    return not compiled(r"[a-z]+\d{0,2}|[a-z0-9]+(?:[.-][a-z0-9]+)+").fullmatch(text)


def is_secret(text: str, name: str, *, stands_alone: bool = True) -> bool:
    """For a value that is set under this name."""
    level = secrecy(name)
    if level == Secrecy.PASSWORD:
        return is_value(text, stands_alone=stands_alone) and not compiled(r"\d\d?(?:\.\d+)?").fullmatch(text)
    if level == Secrecy.KEY:
        is_an_object = name.lower() == "secret" and compiled(r"[a-z0-9-]+/[a-z0-9.-]+|[a-z-]+-(?:tls|cert)").fullmatch(
            text
        )
        return is_value(text, stands_alone=stands_alone) and not is_an_object and not compiled(_NUMBER).fullmatch(text)
    if text.isalpha() and secrecy(text):  # as in `key="DbPassword"`
        return False
    if name.lower() in ("key", "keys"):  # mostly that of a cache, a map or a message
        return is_opaque(text) and bool(compiled(r"(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+/=]{8,}|\w{32,}").fullmatch(text))
    is_a_login = name.lower().endswith("auth") and compiled(r"\w+:[^\s\d/:]\S*").fullmatch(text)
    return level == Secrecy.DOUBTFUL and (is_opaque(text) or bool(is_a_login))


def is_code(text: str, value: Value) -> bool:
    """Whether an unquoted value is an expression, which fetches the secret and does not hold it."""
    if value.is_quoted:
        return False
    ahead = text[value.start : value.start + _LONGEST_PLAIN].partition("\n")[0]
    is_a_call = compiled(_CALL).match(ahead) and not compiled(r"[)\]]\w").search(value.text)
    if is_a_call or compiled(_MEMBER).fullmatch(value.text[:_LONGEST_PLAIN]):
        return True
    is_a_constant = compiled(r"[A-Z]+(?:_[A-Z]+)+|[A-Za-z_]+(?:\.[A-Za-z_]+)+").fullmatch(value.text)
    return bool(is_a_constant) and secrecy(value.text) >= Secrecy.KEY
