"""Passwords, keys and communities in the configurations of routers and switches, as diffs and logs quote them."""

from ops_rca.agent.sensitive.rule import Rule, matching
from ops_rca.agent.sensitive.values import is_opaque, is_value

_FORM = (
    r"(?:[03-9]|cipher|simple|plain|irreversible-cipher|encrypted|clear|ENC|ascii(?:-text)?|hex(?:adecimal)?|sha512"
    r"|md5|hmac-md5|text|local|remote|level \d{1,2}|key-string|key|password|pass-phrase)"
)
_SECRET = r"""(?:"([^"\n]{1,512}+)"|(\S{0,511}[^\s;,"']))"""
_WORD = r"\S{1,64}+"
# Whatever follows one of these, and the words for its form, is the secret.
_COMMANDS = (
    r"snmp(?:-server)? community|snmp-agent community (?:read|write)|\br[ow]community6?|\bsecurityname"
    rf"|snmp-server host {_WORD}(?: vrf {_WORD}| traps| informs| version (?:1|2c)){{0,3}}+(?! version| use-vrf| source)"
    r"|key-string|(?:pre-?shared|server|shared)-key(?: authentication| accounting)?"
    r"(?: address \S{1,64}+(?: [\d.]++)?)?"
    r"|authentication-key(?: \d{1,10}+ (?:type )?(?:md5|sha\S{0,4}|hmac\S{0,12})(?: value)?)?"
    r"|message-digest-key \d{1,3} md5"
    r"|(?:encrypted|simple|plain|plaintext|area|domain|hello|lsp|authentication|privacy)-password|wpa-psk|psksecret"
    rf"|\b(?:isis|vtp|chap|enable|super|ftp|(?:neighbor|peer) {_WORD}|sent-username {_WORD}) (?:password|secret)"
    rf"|\b(?:username|local-user) {_WORD}(?: privilege \d\d?| role {_WORD}| algorithm-type \w{{1,9}}){{0,3}}"
    r" (?:password|secret)"
    r"|(?:isis|ospf|rip) authentication key(?! chain)"
    r"|authentication-mode (?:simple|md5|hmac-[\w-]{1,12})(?: key-id)?(?: \d{1,3})?"
    r"|(?:(?:standby|vrrp|glbp)(?: \d{1,4})?|nhrp) authentication(?! md5 key-chain)|crypto isakmp key"
    rf"|(?:(?:tacacs|radius)-server|server-private)(?: {_WORD}){{0,8}}? (?:key|secret)"
    r"|\bauth (?:md5|sha[\d-]{0,4})|\bpriv (?:3?des|aes[ -]?\d{3})"
)


def _is_a_key(word: str) -> bool:
    return is_value(word) and not (word.isdecimal() and len(word) < 4)


RULES = (
    Rule(
        "secret",
        "password|passwd|secret|key|community|securityname|snmp|authentication|psk|md5|auth sha|priv |%^%#",
        (
            matching(rf"(?:{_COMMANDS})(?: {_FORM}(?= \S)){{0,3}}+ {_SECRET}", _is_a_key),
            matching(
                rf"\b(?:password|passwd|secret|key|md5)(?: (?:[05-9]|cipher|simple|irreversible-cipher|ENC)) {_SECRET}",
                lambda word: _is_a_key(word) and (is_opaque(word) or not word.islower() or len(word) > 10),
            ),
            # On a line of its own, under a terminal line or a server.
            matching(
                rf"(?m)^(?:[-+ \t]{{0,40}}+(?:set )?(?:password|passwd|secret)|[-+]?[ \t]{{1,40}}+key)"
                rf"(?: {_FORM}(?= \S)){{0,2}}+[ \t]{_SECRET};?(?: encrypted| ## SECRET-DATA)?[ \t\r]*+$",
                _is_a_key,
            ),
            matching(r"(%\^%#\S{1,512}?%\^%#)"),
        ),
    ),
)
