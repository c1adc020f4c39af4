"""Read one log entry: the line that gives its cause, and the addresses that it names."""

import re
from functools import lru_cache

from ops_rca.signals.records import told_by

_LONGEST = 1000
_CAUSED_BY = re.compile(r"^\s*(?:Caused by|\[cause\]): *(.+)", re.MULTILINE)
_EXCEPTION = re.compile(
    r"^(?:[\w$]+\.)*\w*(?:Error|Exception|Timeout|Failure|Exit)\b.*|^(?:panic|fatal error): .*", re.MULTILINE
)
_AFTER_FRAMES = re.compile(r"^[ \t].*\n([\w.]+(?::.*)?)$", re.MULTILINE)
_STACK_FIELD = re.compile(r'"?\b(?:stack|stacktrace|stack_trace|sql)"?[:=] ?"(?:[^"\\]|\\.)*"')
_PATH = re.compile(r"(?<![\w/.\-])/(?!/)[\w\-./%?&=<>:{}+,]+")
_URL_PATH = re.compile(r"(://[^/\s\"']+)/[^\s\"']*")
# The far end of an incoming connection, or the observer's own name, is nothing that the observer uses.
_NOT_A_PEER = re.compile(
    r"(?i)\b(?:client|from(?! +\w+://)|remote\w*|serving|server:|referr?er|client(?:addr|host|_ip)|request(?:addr|host))"
    r"\"?[:= ]+\"?\[?\S+"
    r'|, host: "\S+|\S+->|^\S+:\d+ |@[\d.]+:\d+'
)
_HOST = r"[A-Za-z0-9][\w.-]*"
_ADDRESSES = (
    re.compile(rf"\w://(?:[^\s/@]+@)?({_HOST})(?::(\d+))?"),
    re.compile(rf"\b(?:host|address|hostname)[\"']?[=:] ?\(?[\"']?({_HOST})[\"']?(?:\)?, ?\(?\"?port\"?[=:] ?(\d+))?"),
    re.compile(rf"\bserver (?:at|on) [\"']({_HOST})[\"'](?: \([\d.]+\))?(?:, port (\d+))?"),
    re.compile(rf"\('({_HOST})', (\d{{2,5}})\)"),
    re.compile(r"(?<![\w.:/-])((?:\d{1,3}\.){3}\d{1,3}|[A-Za-z][\w.-]*):(\d{2,5})(?![\w.]*[\w])"),
    re.compile(
        r"(?:lookup(?! (?:failed|error|timed|for|of)\b)|ENOTFOUND|EAI_AGAIN|UnknownHostException:|resolve(?: host)?:?)"
        rf" ({_HOST})()"
    ),
)
# Dates, times, process ids and levels, in the order that any logger puts them before its message.
_PREAMBLE = re.compile(
    r"^(?:(?:[\[<(]?[*#]?\d[\w:/.,+#-]*[\]>)]?:?|(?:UTC|GMT)\]?|\w+@\w+|(?:time|ts|level)=\S+"
    r"|\[?(?i:log|info|warn(?:ing)?|error|crit)\]?:?) +)+"
)
_TRACE_CONTEXT = re.compile(r"(?i)\[trace_?id=[^\]]{0,200}\] (?:- )?|\b(?:trace|span)_?id[:=] ?[0-9a-f]{16,32} ")
_ANNOUNCES = re.compile(
    r"(?i)\b(?:enabled|configured|initiali[sz](?:ed|ing)|installed|registered|loaded|set to|using|defaults?|version)\b"
)
_COMPLAINS = re.compile(
    r"(?i)\b(?:fail\w*|can.?t|cannot|could ?n.?t|unable|not?|too|exceed\w*|reached|refused|denied|rejected|expired|full"
    r"|timed out|kill(?:ed|ing)|invoked|lost|retrying|exhausted|detected)\b|\w(?-i:Error|Exception)\b|\berror:"
)
_FRAME = re.compile(r"/((?:[\w@.-]+/){1,12})[\w.-]+\.(?:py|go|[cm]?js|rb)\b|\bat ((?:[a-z]\w+\.){2,3})")
_RUNTIME = re.compile(r"^(?:javax?|jdk|sun)\.|lib/python[\d.]+/(?!(?:site|dist)-packages)|go[\d.-]*/src/runtime/")
_SOURCE_FILE = re.compile(r"\.(?:py|go|java|js|mjs|ts|rb|cs|cc?|cpp|rs|php|kt|scala)$")


@lru_cache(maxsize=20_000)
def essence(message: str) -> tuple[str, str]:
    """The first line, and the one that gives the cause: the end of a traceback, or the last `Caused by`."""
    head, _, rest = message.partition("\n")
    head, rest = _STACK_FIELD.sub("", head[: 20 * _LONGEST])[:_LONGEST], rest[-20 * _LONGEST :]
    if "Traceback (most recent call last)" in message:
        causes = _AFTER_FRAMES.findall(rest)[-1:]
    else:
        causes = _CAUSED_BY.findall(rest)[-1:] or _EXCEPTION.findall(rest)[:1]
    return head, causes[0].strip()[:_LONGEST] if causes else ""


def gist(message: str) -> tuple[str, str]:
    """The same, as a person would read it: a record without its envelope, and with the cause from its stack."""
    line, _, rest = message.partition("\n")
    if not (told := told_by(line)) or not told[0]:
        return essence(message)
    head, cause = essence(f"{told[0]}\n{told[1] or rest}")
    is_repeated = all(part in head for part in cause.split(": ", 1))
    return head, "" if is_repeated else cause


def thrown_in(message: str) -> str:
    """The folders or the package of a stack's innermost frame, outside the language's own runtime."""
    is_python = "Traceback (most recent call last)" in message
    frames = _FRAME.findall(message[-20 * _LONGEST :])[::-1] if is_python else _FRAME.findall(message[: 20 * _LONGEST])
    places = (folder or package for folder, package in frames)
    return " ".join(re.split(r"[/.]", next((place for place in places if not _RUNTIME.search(place)), ""))).strip()


def quotation(message: str) -> str:
    head, cause = gist(_TRACE_CONTEXT.sub("", message, 2))
    return f"{head[:80]} … {cause}" if cause else head


def without_preamble(line: str) -> str:
    return _PREAMBLE.sub("", _TRACE_CONTEXT.sub("", line[:_LONGEST])) or line


def announces(line: str) -> bool:
    """Whether it says what is switched on or set, as banners do. Such a line names faults without reporting one."""
    return bool(_ANNOUNCES.search(line)) and not _COMPLAINS.search(line)


def without_paths(line: str) -> str:
    """A word in a URL's path or a file's says nothing of what happened, and names nobody. A socket's name does."""
    return _PATH.sub(_socket_or_nothing, _URL_PATH.sub(r"\1", line))


def _socket_or_nothing(path: re.Match[str]) -> str:
    name, is_socket, _ = path[0].rpartition("/")[2].partition(".sock")
    return f"/ {name}" if is_socket else "/"


@lru_cache(maxsize=20_000)
def about_others(line: str) -> str:
    return without_paths(_NOT_A_PEER.sub(" ", line))


@lru_cache(maxsize=20_000)
def addresses_in(line: str) -> tuple[tuple[str, str], ...]:
    """Hosts, each with its port or an empty one."""
    found = [pair for pattern in _ADDRESSES for pair in pattern.findall(line)]
    return tuple((host.rstrip("."), port) for host, port in dict.fromkeys(found) if not _SOURCE_FILE.search(host))
