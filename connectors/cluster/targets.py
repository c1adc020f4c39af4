"""Find the addresses in a pod's environment, arguments and ConfigMaps, and let nothing else out."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

from ops_rca_connectors.addresses import is_loopback
from ops_rca_connectors.cluster.fields import Item, at
from ops_rca_connectors.cluster.model import Target
from ops_rca_connectors.secrecy import Secrecy, secrecy

_HOST = r"[a-zA-Z0-9](?:[\w.-]{0,250}[a-zA-Z0-9])?"
_URL = re.compile(rf"\b([a-z][a-z0-9+]{{1,20}})://(?:[^\s\"']{{0,300}}@)?({_HOST})(?::(\d{{1,5}}))?(?=$|[\s/?,;\"'#)])")
_HOST_AND_PORT = re.compile(rf"(?:^|(?<=[\s,;=\"'(\[])|(?<=///))({_HOST}):(\d{{2,5}})(?=$|[\s/?,;\"')\]])")
_KEYED_HOST = re.compile(
    rf"(?i)(?:host(?:name)?|addr(?:ess)?|server)[\"']?(?: ?[=:] ?| )[\"']?({_HOST})(?=$|[\s,;\"'])"
)
_LOCAL = re.compile(r"(?:\w+://)?(?:localhost|127\.0\.0\.1)(?::(\d{2,5}))?(?:/|$)")
_BARE_HOST = re.compile(_HOST)
_WORD = re.compile(r"(?<![\w./-])[a-z][a-z0-9.-]+(?![\w/=-])")
_WAITS = re.compile(
    r"\b(?:nc|nslookup|getent|dig|ping|curl|wget|pg_isready|mysqladmin|redis-cli|wait-for\S*)\s([^;|&\n]*)"
)
_NAMES_A_HOST = re.compile(
    r"(?i)(?:^|[_.-])(?:\w*host(?:name)?s?|addr(?:ess(?:es)?)?|ur[li]s?|endpoints?|servers?|brokers?|upstream)$"
)
_NAMES_ITSELF = re.compile(
    r"(?i)listen|bind|advertis|allowed|no_proxy|cors|origin|public|external|^hostname$|v(?:irtual_?)?host"
)
_NO_HOST = re.compile(r"(?i)true|false|yes|no|on|off|none|null|auto|default|[0-9]+|[0-9.]{1,6}")
_NO_NETWORK = ("file", "unix", "s3", "s3a", "gs", "sqlite", "classpath", "vault", "spiffe", "secret")
_USUAL_PORTS = {"http": "80", "https": "443"}
_VARIABLE = re.compile(r"\$\((\w+)\)")
_TOLD_PORT = re.compile(r"(?i)(?:(?<![\w.-])(?:0\.0\.0\.0|\[::\]|\+|\*)?:|port[= ]|-p )(\d{2,5})\b")
_LONGEST = 200_000

ConfigMaps = Mapping[str, Mapping[str, str]]


@lru_cache(maxsize=8192)
def addresses_in(text: str) -> tuple[tuple[str, str], ...]:
    """The hosts and ports of URLs, and of `host:port`."""
    if ":" not in text:
        return ()
    found = [
        (host, port or _USUAL_PORTS.get(scheme, ""))
        for scheme, host, port in _URL.findall(text)
        if scheme not in _NO_NETWORK
    ]
    found += _HOST_AND_PORT.findall(text)
    return tuple(dict.fromkeys((host.lower(), port) for host, port in found if _is_host(host)))


def _is_host(word: str) -> bool:
    return not _NO_HOST.fullmatch(word) and not is_loopback(word)


def environment(container: Item, config_maps: ConfigMaps) -> dict[str, tuple[str, str]]:
    """Each variable's value, and the ConfigMap that it comes from."""
    found: dict[str, tuple[str, str]] = {}
    for source in container.get("envFrom") or ():
        name, prefix = at(source, "configMapRef", "name"), source.get("prefix") or ""
        found |= {prefix + key: (value, name) for key, value in config_maps.get(name, {}).items()}
    for variable in container.get("env") or ():
        if (value := variable.get("value")) is not None:
            found[variable["name"]] = (_expanded(str(value), found), "")
        elif (ref := at(variable, "valueFrom", "configMapKeyRef")) and ref["key"] in config_maps.get(ref["name"], ()):
            found[variable["name"]] = (config_maps[ref["name"]][ref["key"]], ref["name"])
        else:
            found.pop(variable["name"], None)
    return found


def _expanded(text: str, variables: Mapping[str, tuple[str, str]]) -> str:
    if "$(" not in text:
        return text
    return _VARIABLE.sub(lambda use: variables.get(use[1], (use[0],))[0][:300], text[:_LONGEST])[:_LONGEST]


def command_of(container: Item, variables: Mapping[str, tuple[str, str]]) -> str:
    words = [*(container.get("command") or ()), *(container.get("args") or ())]
    return _expanded(" ".join(map(str, words)), variables)[:_LONGEST]


@lru_cache(maxsize=8192)
def _meaning(variable: str) -> tuple[bool, bool]:
    """Whether it may hold somebody else's address, and whether its name says that it does."""
    is_barred = _NAMES_ITSELF.search(variable) or secrecy(variable) >= Secrecy.KEY or "IMAGE" in variable.upper()
    return not is_barred, bool(_NAMES_A_HOST.search(variable))


def in_environment(variables: Mapping[str, tuple[str, str]], services: Collection[str]) -> Iterator[Target]:
    for name, (value, config_map) in variables.items():
        may_hold_one, says_so = _meaning(name)
        if not may_hold_one or len(value) > _LONGEST:
            continue
        found = list(addresses_in(value))
        if not found and "=" in value:
            found = [(host.lower(), "") for host in _KEYED_HOST.findall(value) if _is_host(host)]
        if not found and says_so and _BARE_HOST.fullmatch(value) and _is_host(value):
            found = [(value.lower(), "")]
        if not found and says_so and (local := _LOCAL.match(value)):
            found = [("localhost", local[1] or "")]
        for host, port in found:
            # Under another name, `word:1234` may be a user and a password.
            if not says_so and "://" not in value and host.partition(".")[0] not in services:
                continue
            if says_so and f":{port}" not in (value if port else ""):
                beside = variables.get(re.sub(r"(?i)(?:host(?:name)?|[a-z]+)$", "PORT", name, count=1), ("",))[0]
                port = beside if beside.isdecimal() else port
            yield Target(host=host, port=port, place=name, config_map=config_map)


def in_command(command: str, services: Collection[str]) -> Iterator[Target]:
    found = dict(addresses_in(command))
    for host, port in found.items():
        is_flagged = re.search(
            rf"(?i)(?://|@|(?:addr\w*|host|server|url|endpoint|upstream|brokers?)[= ]){re.escape(host)}", command
        )
        if is_flagged or host.partition(".")[0] in services:
            yield Target(host=host, port=port, place="args", origin="args")
    words = [*_KEYED_HOST.findall(command), *(word for rest in _WAITS.findall(command) for word in _WORD.findall(rest))]
    for word in dict.fromkeys(words):
        if word not in found and word.partition(".")[0] in services:
            yield Target(host=word, place="args", origin="args")


def in_files(config_map: str, files: Mapping[str, str], services: Collection[str]) -> Iterator[Target]:
    """Only what names a Service: a file also holds examples, comments and settings that nothing reads."""
    for name, whole in files.items():
        text = whole[:_LONGEST]
        hosts = [*(host for host, _ in addresses_in(text)), *_KEYED_HOST.findall(text)]
        for host in dict.fromkeys(hosts):
            if host.partition(".")[0] in services:
                yield Target(host=host, place=name, origin="file", config_map=config_map)


def told_ports(variables: Mapping[str, tuple[str, str]], command: str) -> tuple[int, ...]:
    ports = _TOLD_PORT.findall(command) if command else []
    for name, (value, _) in variables.items():
        if value.isdecimal():
            is_a_callees = any(name.removesuffix("PORT") + end in variables for end in ("HOST", "ADDR"))
            ports += [value] if name.upper().endswith("PORT") and len(value) <= 5 and not is_a_callees else []
        elif ":" in value and secrecy(name) < Secrecy.KEY:
            ports += _TOLD_PORT.findall(value[:2000])
    return tuple(dict.fromkeys(map(int, ports)))
