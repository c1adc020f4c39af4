"""Secrets that only their place in a command marks: short flags, and statements of SQL and Redis."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from ops_rca.agent.sensitive.rule import Rule, Span, compiled, matching
from ops_rca.agent.sensitive.values import is_generated, is_opaque, is_secret, is_value, value_at

# Between two arguments: in a shell, a JSON array or a YAML list.
_GAP = r"""(?:["']?, ?|["']?,?\r?\n[-+ ]{0,60}+| {1,8}+|=)"""
_USER = r"""["']?[^\s:"']{0,128}+:(?!//)"""
_END = r"""(?<![\\,\[])\n(?![-+ ]{0,60}?- |[-+ ]{0,60}+args:)| (?:&&|\|\|?) |; """
# For the programs whose names begin so, what comes right before the secret.
_FLAGS = {
    "mysql|mariadb|7z": r"-p(?!\d+:\d|assword|ort\b|[\"'][,\]])",
    "mysqladmin": "password ",
    "curl": rf"(?:-[a-zA-Z]{{0,4}}[uU]|--(?:proxy-)?user|--auth){_GAP}?{_USER}",
    "etcdctl|skopeo|podman": rf"--(?:user|(?:src-|dest-)?creds){_GAP}{_USER}(?!\d+\b)",
    "redis-cli|redis-benchmark|valkey-cli|keydb-cli": rf"-a{_GAP}",
    "sshpass": rf"(?:(?<=sshpass )|(?<=sshpass\", \")|(?<=sshpass\",\"))-p{_GAP}?",
    "mongo|cqlsh|rabbitmqadmin|login": rf"-p{_GAP}(?!\d+:\d|\d{{2,5}}\b)",
    "sqlcmd|bcp|ipmitool|mosquitto_|zip|unzip": rf"-P{_GAP}?",
    "ldap": rf"-w{_GAP}",
    "snmp": rf"-[cAX]{_GAP}",
    "smbclient|rpcclient": rf"""-U{_GAP}?["']?[^\s%]{{1,64}}+%""",
    "openssl": rf"(?:-[kK]{_GAP}|pass:)",
    "rabbitmqctl": r"(?:add_user|change_password|authenticate_user) \S{1,128}+ ",
    "htpasswd": r"-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:\S{0,200}[/.]\S{1,200} )?\S{1,64}+ ",
    "vault": r"(?:login|unseal) (?=\S{0,60}\d)(?!\w+=)",
    "lftp": rf"-u{_GAP}[^\s,]{{1,64}}+,",
    "alias": r"(?<=mc alias )set (?:\S{1,200}+ ){3}",
    "convertto-securestring": r"""(?:-String )?(?=["'])(?<=String )""",
}
_SQL_TEXT = r"""(?:[EN]?'((?:[^'\n]|''){1,512}+)'|"([^"\n]{1,512}+)")"""
_INSERT = r"(?i)insert into [^\s(]{1,128}+ ?\(([^()]{1,2000}+)\)\s{0,20}values"
_CELL = r"""[\s(]*+(?:'((?:[^']|'')*+)'|[\w.$?%:-]++(?:\(\))?)\s*+(?:\),?|,)"""
_REDIS_WORD = r"""["']?([^\s"']{1,512}+)["']?"""


def _flagged(program: str, flag: str, text: str) -> Iterator[Span]:
    starts = [found.end() for found in compiled(rf"(?i)(?<![\w.])(?:{program})\w{{0,12}}+(?=[\s\"'])").finditer(text)]
    for at, following in pairwise([*starts, len(text)]):
        end = compiled(_END).search(text, at, following)
        while found := compiled(rf"""(?<=[\s"']){flag}""").search(text, at, end.start() if end else following):
            at = found.end()
            if value := value_at(text, at):
                at = max(at, value.after)
                yield from [value.span] * (is_value(value.text) and value.text[0] != "-")


def _inserted(text: str) -> Iterator[Span]:
    at = 0
    while statement := compiled(_INSERT).search(text, at):
        columns, at, index = [column.strip(' "`\n') for column in statement[1].split(",")], statement.end(), 0
        while cell := compiled(_CELL).match(text, at):
            if cell[1] and is_secret(cell[1], columns[index % len(columns)]):
                yield cell.span(1)
            at, index = cell.end(), index + 1


RULES = (
    *(Rule("secret", programs, (partial(_flagged, programs, flag),)) for programs, flag in _FLAGS.items()),
    Rule(
        "secret",
        "identified|password|insert",
        (
            matching(
                rf"(?i)\bidentified (?:(?:with|via) \w{{1,40}}+ )?(?:by|as|using) (?:password )?{_SQL_TEXT}", is_value
            ),
            matching(
                r"\bIDENTIFIED BY (?!PASSWORD|RANDOM)([\w$#]++)"
                r"|(?i:\buser \w{1,64}+ identified by )([\w$#]++)",
                is_value,
            ),
            matching(rf"(?i)\bpassword(?: for \S{{1,200}}+ ?= ?|\(){_SQL_TEXT}", is_value),
            _inserted,
        ),
    ),
    Rule(
        "secret",
        "auth|setuser| on |requirepass",
        (
            matching(
                r"""(?:(?:(?<![\w-])(?<![a-z] )|(?<=cli )|(?<=command ))AUTH|"auth"(?= ")|(?m:^|> )auth(?= default))"""
                r"""["]?(?: ["']?[\w.-]{1,64}+["']?)?? """
                rf"""{_REDIS_WORD}(?=[ \r]*+(?m:$)|(?<=["'])[,)}}\]]| SETNAME)""",
                lambda word: is_value(word) and (is_opaque(word) or word.islower()),
            ),
            matching(r"\bstats auth [^\s:]{1,64}+:(\S++)", is_value),  # HAProxy
            matching(rf"(?:(?<![\w-])AUTH|(?m:^)auth(?= \S{{1,512}}+$)) (?:[a-z]{{1,64}}+ )?{_REDIS_WORD}", is_opaque),
            matching(
                rf"""(?i)sentinel auth-pass \S{{1,64}}+ {_REDIS_WORD}|"(?:requirepass|masterauth)" {_REDIS_WORD}""",
                is_value,
            ),
            matching(
                r"""(?i)(?:setuser"?|\buser \S{1,64}+ on)(?: [^\s>]{1,64}+){0,8}? "?>([^\s"]++)"?(?: "?>([^\s"]++))?""",
                is_value,
            ),
        ),
    ),
    Rule(
        "secret",
        "mysql -|chpasswd|password|:5432:|*:",
        (
            matching(r"\bmysql(?: -[a-oq-zP] ?[\w.-]{1,64}+){0,6} -p (\S++)", is_generated),  # a common slip
            matching(r"""echo ["']?[\w-]{1,32}+:([^\s"']{1,128}+)["']? ?\| ?(?:sudo )?chpasswd""", is_value),
            matching(r"""echo ["']?([^\s"']{1,512}+)["']? ?\|[^\n|]{1,200}?--password-stdin""", is_value),
            matching(r"\bmachine \S{1,253}+\s{1,20}login \S{1,128}+\s{1,20}password (\S++)", is_value),
            # A line of .pgpass.
            matching(r"(?m)^[-+ ]{0,2}[\w.*-]{1,253}+:(?:5432|\*):[\w*-]{1,64}+:[\w*-]{1,64}+:(\S++)$", is_value),
        ),
    ),
)
