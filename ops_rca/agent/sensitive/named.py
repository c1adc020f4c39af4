"""Values that follow a secret's name: settings in any syntax, flags, headers, elements and sentences."""

import string
from collections.abc import Iterator

from ops_rca.agent.sensitive.blocks import lines_under
from ops_rca.agent.sensitive.rule import Rule, Span, compiled, matching
from ops_rca.agent.sensitive.values import Value, is_code, is_opaque, is_plain, is_secret, is_value, value_at
from ops_rca_connectors.secrecy import STEMS, Secrecy, secrecy

_NAME_CHARS = f"{string.ascii_letters}{string.digits}_.-"
_STEM = rf"(?ai)(?:{STEMS})(?!-[0-9a-f]{{6}}\])(?:[\w-]|\.(?=\w))*+"  # not a pseudonym's own word
_NAME_GOES_BACK = r"(?i)(?<![\w:=])(?:(?:api|access|secret|private|client|license|app|key) ){1,2}$"  # as in `API key`
_SETS_IT = r"(?i:\b(?:setenv|setx|configure set|config set|\w+_param|\w+_header)|ENV) $"
_CONTEXT = 200  # characters before a name
_LINE_START = r"""[-+~<> \t#]*+(?:(?:export|set|ENV|ARG) )?["']?"""
_ASSIGNMENT = (
    r"""["'`\]*]{0,2}(?:(?:: ?[A-Za-z][\w\[\] |]{1,30}?| string) = """
    r"""|[ \t]{0,60}+(?:={1,3}>?|[:?]=|:-(?=\w)|[:：＝])(?:\*\* )?[ \t]{0,60}+)"""
)
_WRAPPED = (
    r"""(?:\[ ?|(?:Secret\w*|String|PASSWORD|password|Some)\(|\{\s{0,40}+"value": ?|\(["'][^"'\n]{0,128}+["'], ?)"""
    r"""(?=["'])|(?:&|!!)[a-z_-]{1,40}+ (?=\S)"""
)
_SCHEME = r"""(?i)\[?f?["']?(?:bearer|basic|token|api-?key|negotiate|ntlm|splunk|ssws|bot|key|geniekey|oauth)[ +]"""
_NEXT_ARGUMENT = r"""["']?,\s{0,60}+(?:[-+] {1,60}+)?(?=["'])|["']?\r?\n[-+ ]{0,60}?- (?!-)"""
_FALLBACK = r"""(?:["'\])]{0,2} (?:\|\||\?\?|or) |, <<)(?=["'])"""
_SETTER = r"(?i)(?:^|\.)(?:set|with)_?[a-z]|\.password$"
_ELEMENT = r"(?: [^<>]{0,200}+)?>\s{0,80}+(?:<!\[CDATA\[(.{1,4096}?)\]\]>|([^<]{0,4095}[^<\s]))\s{0,80}+</"
_VERB = (
    r"(?: (?:is|was|to|of)(?: now)?:?| (?:(?:was |is )?(?:changed|rotated|updated|reset|set) )?(?:from|to)"
    r"| for(?: user)? [\w'\"@.-]{1,60} is| for '[^'\n]{1,200}+':) "
    r"| ?(?:已?(?:[修更]?改|设置?|重置|更新)?[为成]|是|从|由)[:：]? ?"
)
_FURTHER = r" {0,4}(?:-+>|=>|→|to |[修更]?改[为成]) {0,4}"
_LONG = 256


def _named(text: str) -> Iterator[Span]:
    at = 0
    while stem := compiled(_STEM).search(text, at):
        at = stem.end()
        before = text[max(0, stem.start() - _CONTEXT) : stem.start()].rpartition("\n")[2]
        lead = before.rstrip(_NAME_CHARS)
        name = before[len(lead) :] + stem[0]
        if name.lower() in ("key", "secret", "token") and (words := compiled(_NAME_GOES_BACK).search(lead[-40:])):
            lead, name = lead[: -len(words[0])], words[0] + name
        if secrecy(name):
            spans, reached = _after(text, at, name, lead)
            yield from spans
            at = max(at, reached, *(end for _, end in spans))


def _after(text: str, at: int, name: str, lead: str) -> tuple[list[Span], int]:
    """The secrets that this name introduces, and how far there is no need to look for names. `lead` is before it."""
    if compiled(r"<(?:\w+:)?$").search(lead[-20:]) and (element := compiled(_ELEMENT).match(text, at)):
        inner = element.lastindex or 0
        return [element.span(inner)] * is_secret(element[inner], name), at
    is_flag = name.startswith("--") or (name.startswith("-") and lead.endswith((" ", '"', "'")))
    opens_line = bool(compiled(_LINE_START).fullmatch(lead))
    if sign := compiled(_ASSIGNMENT).match(text, at):
        if opens_line and (block := list(lines_under(text, sign.end(), len(lead), name))):
            return block, at
        value, accepted = _assigned(text, sign[0], sign.end(), name, lead, opens_line)
    elif (is_flag or compiled(r"""\w\(["']$""").search(lead[-3:])) and (
        gap := compiled(_NEXT_ARGUMENT).match(text, at)
    ):
        value = value_at(text, gap.end())
        accepted = bool(value and value.text[:1] != "-" and is_secret(value.text, name) and not _is_a_name(value.text))
    elif gap := compiled(r"""\((?=["'])""" if compiled(_SETTER).search(name) else _FALLBACK).match(text, at):
        value = value_at(text, gap.end())
        accepted = bool(value and is_secret(value.text, name))
    elif gap := compiled(rf"{_VERB}|[ \t]{{1,60}}+|(?<=[^\x00-\x7f])").match(text, at):
        value = value_at(text, gap.end())
        accepted = bool(value and _is_told(text, value, name, lead, is_flag, opens_line, gap[0].strip()))
    else:
        return [], at
    if not value:
        return [], at
    spans = [value.span] * accepted
    # A plan or an audit line gives the old value and the new, and a list gives several.
    is_listed = value.is_quoted and text[max(0, value.start - 3) : value.start - 1].strip().endswith("[")
    while gap := compiled(", ?" if is_listed else _FURTHER).match(text, value.after):
        if not (further := value_at(text, gap.end())) or not (accepted or ">" in gap[0]):
            break
        value = further
        if is_opaque(value.text) or ((value.is_quoted or ">" in gap[0]) and is_secret(value.text, name)):
            spans.append(value.span)
    # To go through a long value again for each name in it would take quadratic time.
    return spans, value.after if value.after - at > _LONG and not value.is_quoted else at


def _assigned(text: str, sign: str, at: int, name: str, lead: str, opens_line: bool) -> tuple[Value | None, bool]:
    if wrapper := compiled(_WRAPPED).match(text, at):
        at = wrapper.end()
    if scheme := compiled(_SCHEME).match(text, at):
        value = value_at(text, scheme.end())
        is_a_header = "auth" in name.lower()
        if not value or is_a_header or "bearer" in scheme[0].lower() or is_opaque(value.text):
            return value, bool(
                value and is_value(value.text) and not is_code(text, value) and not _is_a_name(value.text)
            )
    if not (value := value_at(text, at)):
        return None, False
    if compiled(r"AWS4-|Digest$|OAuth$").match(value.text):  # their parameters follow, each with a name
        return None, False
    if (lead.endswith(("?", "&")) and name in ("key", "sig", "auth")) or (wrapper and "(" in wrapper[0]):
        return value, is_secret(value.text, "api_key")
    is_whole = value.is_quoted or sign == "=" or (opens_line and _ends_line(text, value))
    if not is_secret(value.text, name, stands_alone=is_whole):
        return value, False
    if value.is_quoted:
        return value, True
    if is_code(text, value) or _is_a_variable(text, value, sign, name, lead) or sign.strip() in ("==", "==="):
        return value, False
    if "=" not in sign:
        is_a_path = lead.endswith("/") and not lead.endswith(" /")
        is_a_tag = sign == ":" and (
            lead.endswith(":") or compiled(r"\d{2,5}(?:/.*)?|v?\d+\.[\d.]+|latest").fullmatch(value.text)
        )
        if is_a_path or is_a_tag or (value.text[0] in "{[" and text[value.start + 1 : value.start + 2] in "\"'{\n "):
            return value, False
        # In the middle of a line, `token: ...` is mostly an error that goes on to give its cause.
        is_prose = " " in name or (name.isalpha() and name[1:].islower())
        if not opens_line and is_prose and secrecy(name) < Secrecy.PASSWORD:
            return value, is_opaque(value.text)
    if opens_line and (sign != "=" or "." in name or (lead + name)[0] in "+-") and secrecy(name) >= Secrecy.KEY:
        return _with_rest_of_line(text, value), True
    return value, True


def _with_rest_of_line(text: str, value: Value) -> Value:
    """YAML, ini and properties files need no quotes around a phrase. A command is no part of it."""
    rest = compiled(r"((?: [^\s\"'=:#/(-][^\s\"'=:]*+){1,8}?)(?: +#.*)?[ \r]*+(?m:$)").match(text, value.after)
    if not rest or (any(is_plain(word) for word in rest[1].split()) and is_opaque(value.text)):
        return value
    return Value(value.text + rest[1], value.start, False, rest.end(1))


def _ends_line(text: str, value: Value) -> bool:
    return bool(compiled(r";?[ \r]*+(?m:$)").match(text, value.after))


def _is_a_name(word: str) -> bool:
    return bool(compiled(r"[A-Z_]+|[a-z_]+").fullmatch(word)) and "_" in word and secrecy(word) >= Secrecy.KEY


def _is_a_variable(text: str, value: Value, sign: str, name: str, lead: str) -> bool:
    """As in `self.password = password` or `connect(password=pw)`, which only their surroundings tell from settings."""
    if not compiled(r"[a-z_]+(?:[A-Z][a-z]+)*").fullmatch(value.text):
        return False
    if name.lstrip("-").startswith(("self.", "this.")) or lead.endswith(("const ", "let ", "var ")) or ":=" in sign:
        return True
    is_an_argument = text[value.after : value.after + 1] in (",", ")") and ("(" in lead or not lead.strip("+- "))
    is_an_argument = is_an_argument or (sign[0] in "\"'" and text[value.after : value.after + 1] in (",", "}"))
    is_a_namesake = sign == " = " and value.text.endswith(f"_{name.lstrip('-')}") and not value.text.startswith("my")
    return is_a_namesake or (is_an_argument and bool(secrecy(value.text)))


def _is_told(text: str, value: Value, name: str, lead: str, is_flag: bool, opens_line: bool, verb: str) -> bool:
    """With no sign between name and value, it may be a flag or a directive, but is mostly a sentence."""
    level, word = secrecy(name), name.lstrip("-").lower()
    if value.text[:1] == "-" or is_code(text, value) or not is_secret(value.text, name, stands_alone=value.is_quoted):
        return False
    if is_flag or compiled(_SETS_IT).search(lead[-40:]) or word in ("requirepass", "masterauth", "insecure-password"):
        return True
    if word in ("secret", "secrets", "credentials"):  # a Kubernetes object or a vault's entry, and then its name
        return is_opaque(value.text) and (bool(verb) or not value.text.islower())
    if level == Secrecy.DOUBTFUL:
        return not word.isalpha() and is_opaque(value.text)
    if (
        opens_line
        and _ends_line(text, value)
        and not verb
        and (not word.replace(" ", "").isalpha() or word.endswith("pw"))
    ):
        return True
    if verb.endswith("':"):  # a prompt, and what was typed
        return _ends_line(text, value)
    is_a_pin = value.text.isdecimal() and len(value.text) >= 6
    return is_opaque(value.text) or (level == Secrecy.PASSWORD and (value.is_quoted or is_a_pin))


# A user and a password, as HTTP clients take them.
_LOGIN_PAIR = r"""(?i)(?:auth|credentials?|\.login)\(["'][^"'\n]{0,128}+["'], ?["']([^"'\n]{1,256}+)["']"""
RULES = (
    Rule("secret", STEMS, (_named,)),
    Rule("secret", "auth(|credential(|credentials(|login(", (matching(_LOGIN_PAIR, is_value),)),
)
