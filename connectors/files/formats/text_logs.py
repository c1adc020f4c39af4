"""Logs that are lines of text: syslog, devices' buffers, `kubectl logs`, `logcli`, and applications' own files."""

import json
import re
from collections.abc import Callable, Iterator

import polars as pl

from ops_rca_connectors.files import limits
from ops_rca_connectors.files.formats import fields, log_details, records
from ops_rca_connectors.files.formats.cluster_logs import LABELS
from ops_rca_connectors.files.formats.fields import LINE
from ops_rca_connectors.files.formats.intake import Intake, lines_of, quoted
from ops_rca_connectors.files.formats.naming import HINT
from ops_rca_connectors.files.formats.times import TIMESTAMP
from ops_rca_connectors.files.stream import Chunk

ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
TAG = "\0tag"  # syslog's program name, which stays in the message unless it is the entity
_LEVELS = "TRACE|DEBUG|INFO|NOTICE|LOG|WARNING|WARN|ERROR|ERR|SEVERE|CRITICAL|CRIT|ALERT|EMERG|FATAL|PANIC"
_LEVELS += "|VRB|DBG|INF|WRN|FTL|DEBU|ERRO|EROR|FATA|DPANIC"
_PRIORITY = r"(?:<(?P<priority>[0-9]{1,3})>)"
_RFC5424 = (
    rf"^{_PRIORITY}1 (?P<time>[^ ]+) (?P<host>[^ ]+) (?P<tag>[^ ]+) [^ ]+ [^ ]+ "
    r'(?:-|(?:\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\])+)(?: \x{feff}?|$)'
)
_RFC3164 = (
    rf"^{_PRIORITY}?(?P<time>{TIMESTAMP}(?: 20[0-9]{{2}})?)(?: DST)?:? +(?P<host>[^ :\[%]+):? "
    r"(?:(?P<tag>[^ :\[]+)(?:\[[0-9]+\])?: ?)?"
)
# Before the time: sequence numbers, a host, IOS XR's node, and a mark for a clock that is not in step.
# After it: a zone under whatever name the device was given, which then needs --timezone.
_CISCO = (
    rf"^{_PRIORITY}?(?:[0-9]+: )*(?:(?P<host>[^ :]+): (?:[0-9]+: )?)?(?:[A-Z0-9]+(?:/[A-Za-z0-9]+)+:)?"
    rf"[*.]?(?P<time>{TIMESTAMP})(?: [A-Za-z]+)? ?: (?P<tag>)"
)
_CISCO_CODE = r"(?:[^ ]+: )?%[A-Z]"
_OPEN5GS = r"^(?P<month>[01][0-9])/(?P<time>[0-3][0-9] [0-9:]{8}\.[0-9]{3}): "
# What stands above the first line of a device's buffer, of Open5GS's file or of a download from Grafana.
_BANNER = (
    r"[#>] ?(?:sh(?:ow)?|dis(?:play)?) log"
    r"|^(?:Log Buffer \(|Logging buffer|Open5GS daemon|Common labels:|Line limit:|Total bytes processed:)"
)
_PROMPT = r"^[^ ]+[#>] *(?:exit|quit)?$|^\{(?:master|primary)[^ ]*\}$"
# `kubectl logs --prefix` and `docker compose logs` put the source first.
_SOURCE = r"(?:\[pod/(?P<pod>[^/\]]+)/[^\]]*\] |(?P<container>[A-Za-z][A-Za-z0-9_.-]*?)(?:[-_][0-9]+)? +\| )?"
_EPOCH = r"1[0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?(?-u:\b)"
_TIME = rf"[A-Z][a-z]{{2}} [A-Z][a-z]{{2}} +[0-9]+ [0-9:.]{{8,}}(?: [A-Z]{{3,4}})? 20[0-9]{{2}}|{TIMESTAMP}"  # `date`'s
# After the time, a container runtime puts the stream, Grafana the time once more, and logcli the labels.
_TIME_FIRST = (
    rf"^{_SOURCE}[\[(\x22]?(?P<time>{_TIME}|{_EPOCH})(?-u:\b)[\])\x22]?(?: (?:stdout|stderr) [FP]|\t[0-9T:.-]{{23}}Z)?"
    rf'(?: (?P<{LABELS}>\{{(?:[A-Za-z0-9_]+="(?:[^"\\]|\\.)*"(?:, )?)*\}}) +|[ \t]|[:,|;] ?|)'
)
_TIME_INSIDE = rf"^(?P<before>[^ \t].{{0,80}}?[ \t|:]|[A-Z]{{4,5}}|)\[?(?P<time>{_TIME})\]?:? ?"
_KLOG = r"^(?P<letter>[IWEF])(?P<month>(?:20[0-9]{2})?[01][0-9])(?P<time>[0-3][0-9] [0-9:]{8}\.[0-9]+) +[0-9]+ "
_LEVEL_FIRST = (
    rf"^[-| \t]*(?:\[ *(?i:{_LEVELS}) *\]|(?:{_LEVELS})(?-u:\b)\]?|(?i:{_LEVELS})\t)(?::? +[-|] |:|\|)?[ \t]*"
)
_LEVEL_INSIDE = (
    rf"^.{{0,100}}?(?:(?:^|[ \t\[|])({_LEVELS})(?:[ \t\]:|]|$)|[\[<] *((?i:{_LEVELS})) *[\]>]|[a-z\]][.:]({_LEVELS}):)"
)
_FRR_LEVEL = r"^(emergencies|alerts|critical|errors|warnings|notifications|informational|debugging): [A-Z0-9]+: "
_STACK = (
    r"^(?:\t| {2,}|\s+at |Caused by: |(?:[a-z]+\.)+[A-Z][A-Za-z]*(?:Exception|Error)(?::|$)|Traceback \(most recent)"
)
_FIRST_WORD = r"^\[?([A-Za-z][A-Za-z0-9_./:-]*?)\]?:?[ \t]+(?:[-|] )?"


def text_frames(intake: Intake, is_known: Callable[[str], object]) -> Iterator[pl.DataFrame]:
    """A line that starts no record, such as one of a stack trace, belongs to the record above it."""
    patterns = _patterns(intake)
    banner = "\n".join(intake.head_lines(10))
    common = found[1] if (found := re.search(r"Common labels: (\{.*\})", banner)) else ""
    if re.search(r"^Line limit: .*reached", banner, re.MULTILINE):
        intake.notes.append("Grafana's line limit was reached, so lines are missing")
    carried = None
    for chunk in intake.chunks():
        lines = _split(intake, chunk, patterns)
        lines = lines if carried is None else pl.concat([carried, lines], how="diagonal")
        starts = lines["starts"].arg_true()
        if carried is None or not carried.height:
            stray = pl.int_range(lines.height, eager=True) < (starts[0] if len(starts) else lines.height)
            if lines["text"].filter(stray).str.contains(_BANNER).any():
                lines = lines.filter(~stray)
            else:
                lines = intake.drop(lines, stray, "starts with no time: {}", lines["text"])
            starts -= stray.sum()
        last = starts[-1] if len(starts) else 0
        carried = lines[last:]
        if carried["text"].str.len_bytes().sum() > limits.LINE_BYTES:
            limit = limits.size_text(limits.LINE_BYTES)
            raise intake.error(f"starts a record of more than {limit}, which is the limit", carried[LINE][0])
        if last:
            yield _records(lines[:last], is_known, common)
    if carried is not None and carried.height:
        yield _records(carried, is_known, common)


def _patterns(intake: Intake) -> list[str]:
    """How the records of this file start."""
    sample = pl.Series([line[:500].replace("\xa0", " ") for line in intake.head_lines(500)]).str.replace_all(
        ESCAPES, ""
    )
    first, inside, klog = (int(sample.str.contains(pattern).sum()) for pattern in (_TIME_FIRST, _TIME_INSIDE, _KLOG))
    if sample.str.contains(_OPEN5GS).sum() * 2 > first:
        return [_OPEN5GS]
    if sample.str.contains(_CISCO + _CISCO_CODE).sum() * 2 > first:
        return [_RFC5424, _CISCO, _RFC3164]
    old = sample.str.extract_groups(_RFC3164).struct.unnest().drop_nulls("time")
    # With an ISO time and no priority, only "host program[pid]:" on nearly every line tells syslog from other text.
    tagged = old.filter(pl.col("tag").is_not_null(), ~pl.col("host").str.contains(rf"(?i)^(?:{_LEVELS})$")).height
    has_pids = sample.str.contains(rf"^{TIMESTAMP} [^ ]+ [^ ]+\[[0-9]+\]: ").any()
    by_month = old["time"].str.contains(r"^(?:[0-9]{4} )?[A-Z][a-z]{2} +[0-9]+ (?:[0-9]{4} )?[0-9]{2}:").any()
    by_host = has_pids or old["host"].is_in(list(intake.options.entities)).any()
    if sample.str.contains(r"^<[0-9]{1,3}>").any() or by_month or (by_host and tagged >= 0.9 * first):
        return [_RFC5424, _RFC3164, _CISCO]
    if klog > first:
        return [_KLOG]
    if not first and not inside:
        line, text = next((number, line) for number, line in enumerate(intake.head.split("\n"), 1) if line.strip())
        cause = f"no time is found in {quoted(text)} or the lines below it (with kubectl or docker, add --timestamps)"
        raise intake.error(cause, line)
    return [_TIME_FIRST] if first * 2 >= inside else [_TIME_INSIDE]


def _split(intake: Intake, chunk: Chunk, patterns: list[str]) -> pl.DataFrame:
    """Each line's header fields and `rest`, and whether it starts a record."""
    text = pl.col("text")
    lines = lines_of(chunk)
    if b"\x1b" in chunk.data or b"\xc2\xa0" in chunk.data:
        lines = lines.with_columns(text.str.replace_all(ESCAPES, "").str.replace_all("\xa0", " ", literal=True))
    lines = lines.filter(text.str.strip_chars() != "", ~text.str.contains(r"^(?:```|-- .* --$)"))
    if _CISCO in patterns:
        lines = lines.filter(~text.str.contains(_PROMPT))
    pieces = []
    for pattern in patterns:
        fits = lines["text"].str.contains(pattern)
        found, lines = lines.filter(fits), lines.filter(~fits)
        # Groups are taken from the header alone, which is far quicker than from the whole line.
        heads = found["text"].str.extract(pattern, 0)
        rest = found["text"].str.strip_prefix(heads).alias("rest")
        pieces.append(found.hstack(heads.str.extract_groups(pattern).struct.unnest()).with_columns(rest))
    if (
        lines.height
        and intake.is_open_line(lines[LINE][-1])
        and re.match(r"[<\[]?[0-9]|[A-Z][a-z]{2} +[0-9]", lines["text"][-1])
    ):
        intake.lose(lines[LINE][-1], "starts with no time")
        lines = lines[:-1]
    joined = pl.concat([*pieces, lines.with_columns(rest=text)], how="diagonal").sort(LINE)
    starts = pl.col("time").is_not_null()
    if patterns == [_TIME_FIRST]:  # kubectl stamps every line of a stack trace
        moment = pl.concat_str("pod", "container", pl.col("time").str.slice(0, 19), ignore_nulls=True)
        in_trace = pl.col("rest").str.contains(_STACK) & ~pl.col("rest").str.contains(_LEVEL_FIRST)
        starts &= ~(in_trace & moment.eq_missing(moment.shift()))
    return joined.with_columns(starts=starts)


def _records(lines: pl.DataFrame, is_known: Callable[[str], object], common: str) -> pl.DataFrame:
    """`common` is the labels that all lines of a download from Loki share."""
    frame = lines.filter("starts")
    if frame.height < lines.height:
        groups = lines.group_by(pl.col("starts").cum_sum(), maintain_order=True)
        frame = frame.with_columns(groups.agg(pl.col("rest").str.join("\n"))["rest"])
    rest = pl.col("rest")
    if "before" in frame:
        frame = frame.with_columns(rest=pl.col("before").str.replace("([A-Z])$", "$1 ") + rest)
    if "host" in frame:
        level = (pl.col("priority").cast(pl.Int32) % 8).cast(pl.String)
        frame = frame.with_columns(level=level.fill_null(_level_inside(rest)))
        host = ["host"] if frame["host"].count() else []  # a device's own buffer does not name it
        return frame.select(
            LINE, "time", "level", *host, pl.col("tag").alias(TAG), pl.col("tag").alias(HINT), message=rest
        )
    if "month" in frame:  # klog and Open5GS put it first in every country, and glog has the year before it
        frame = frame.with_columns(time=pl.format("{}-{}", "month", "time").str.replace("^(20..)(..)", "$1-$2"))
    if "letter" in frame:
        level = pl.col("letter").replace({"I": "INFO", "W": "WARNING", "E": "ERROR", "F": "FATAL"})
        return frame.select(LINE, "time", level=level, message=rest)
    if common:
        frame = frame.with_columns(
            pl.concat_str(pl.lit(common), pl.col(f"^{LABELS}$"), ignore_nulls=True).alias(LABELS)
        )
    frame = _take_level(frame.with_columns(level=pl.lit(None, pl.String)))
    words = frame["rest"].str.extract(_FIRST_WORD)
    named = words.is_in([word for word in words.drop_nulls().unique().head(5000) if is_known(word)]).fill_null(False)
    sources = [name for name in ("pod", "container", LABELS) if name in frame and frame[name].count()]
    # Only if most lines start so: one that begins with another service's name is still this file's.
    if named.sum() * 2 > frame.height and not sources:
        frame = frame.with_columns(
            pl.when(named).then(words).alias(HINT),
            rest=pl.when(named).then(rest.str.replace(_FIRST_WORD, "")).otherwise(rest),
        )
        frame, sources = _take_level(frame), [HINT]
    frame = frame.select(LINE, "time", *sources, level=pl.col("level").fill_null(_level_inside(rest)), message=rest)
    return _unwrapped(frame)


def read_as_text(frame: pl.DataFrame) -> pl.DataFrame:
    """Loki and Docker keep a line as the program wrote it, so its level and its message are still inside."""
    line = fields.text_of(frame, ["line", "log"]).str.replace_all(ESCAPES, "").str.replace_all("\xa0", " ")
    level = fields.text_of(frame, fields.LEVEL).replace("unknown", None)
    text = _take_level(pl.DataFrame({"rest": line, "level": pl.repeat(None, len(line), dtype=pl.String, eager=True)}))
    text = text.select(level=pl.coalesce(level, "level", _level_inside(pl.col("rest"))), message="rest")
    return frame.drop(fields.having(frame.columns, ("line", "log", *fields.LEVEL))).hstack(_unwrapped(text))


def _take_level(frame: pl.DataFrame) -> pl.DataFrame:
    rest, level = pl.col("rest"), pl.col("level")
    head = rest.str.extract(_LEVEL_FIRST, 0)
    return frame.with_columns(
        level=level.fill_null(head.str.extract("[A-Za-z]+", 0)),
        rest=pl.when(level.is_null()).then(rest.str.strip_prefix(head.fill_null(""))).otherwise(rest),
    )


def _level_inside(rest: pl.Expr) -> pl.Expr:
    named = rest.str.extract(_LEVEL_INSIDE, 0).str.extract(r"([A-Za-z]+)[^A-Za-z]*$")
    return pl.coalesce(rest.str.extract(_FRR_LEVEL), named)


def _unwrapped(frame: pl.DataFrame) -> pl.DataFrame:
    """Take level and message from lines whose text is itself JSON or logfmt, as under kubectl's timestamps."""
    rows = frame["message"].str.contains(r'^\{"|^(?:[a-z_.]+=[^ ]* )*(?:level|lvl|msg|time|ts)=').arg_true()
    if not len(rows):
        return frame
    levels, messages, details = [], [], []
    for level, text in frame[rows].select("level", "message").iter_rows():
        line, newline, more = text.partition("\n")
        try:
            record = json.loads(line) if line.startswith("{") else records.logfmt_pairs(line)
            cells = {fields.plain(".".join(path)): records.cell_text(value) for path, value in records.leaves(record)}
        except (ValueError, RecursionError):
            cells = {}
        message = next(filter(None, map(cells.get, fields.MESSAGE)), None)
        levels.append(next(filter(None, map(cells.get, fields.LEVEL)), level))
        messages.append(message + newline + more if message else text)
        details.append({name: cells[name] for name in fields.having(cells, log_details.ALL)} if message else {})
    names = {name for one in details for name in one}
    beside = pl.DataFrame({name: pl.Series([one.get(name) for one in details], dtype=pl.String) for name in names})
    return frame.with_columns(
        frame["level"].clone().scatter(rows, pl.Series(levels, dtype=pl.String)),
        frame["message"].clone().scatter(rows, log_details.with_details(pl.Series(messages), beside)),
    )
