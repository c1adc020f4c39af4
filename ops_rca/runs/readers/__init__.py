"""Read an agent run in any supported format."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from ops_rca.runs.readers.conversation import messages_from
from ops_rca.runs.readers.journal import is_journal, journal_messages
from ops_rca.runs.readers.messages import as_text, build_run, first, is_message, parse_messages
from ops_rca.runs.readers.spans import Span, find_spans
from ops_rca.runs.run import Run
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import parse_json, read_text

MAX_BYTES = 256 * 2**20
_MESSAGES = ("messages", "history", "traj")


def read_run(source: str | PathLike[str] | Sequence[Any], select: str | None = None) -> Run:
    """A file, or a list of messages. `select` names one run of a file that holds several."""
    if isinstance(source, str | PathLike):
        name, records = str(source), _records(source)
    else:
        name, records = "the run", list(source)
    try:
        run = _run_of(records, select)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{name}: a record does not follow its format ({type(error).__name__}: {error})") from error
    if not any(step.content for step in run.steps):
        raise InputError(f"{name}: holds no message with text or a tool call")
    return run


def _records(path: str | PathLike[str]) -> list[Any]:
    if Path(path).is_dir() and Path(path, "events.jsonl").exists():
        path = Path(path, "events.jsonl")
    if ".csv" in Path(path).name.lower():
        from ops_rca.runs.readers.table import observations_in  # polars is slow to import

        return observations_in(Path(path))
    text = read_text(path, MAX_BYTES)
    try:
        document = parse_json(text, path)
    except InputError as error:
        if "Extra data" not in str(error):
            raise
        return [parse_json(line, path, number) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    return document if isinstance(document, list) else [document]


def _chosen(names: Sequence[str], select: str | None) -> str:
    if select in names or (select is None and len(names) == 1):
        return select or names[0]
    problem = f"holds {len(names)} runs" if select is None else f"has no run {select!r}"
    raise InputError(f"{problem}; choose with --select from {', '.join(names[:10])}{', ...' * (len(names) > 10)}")


def _run_of(records: list[Any], select: str | None) -> Run:
    if records and is_journal(records[0]):
        return build_run(journal_messages(records))
    if not records or is_message(records[0]):
        return build_run(parse_messages(records))
    if all(isinstance(record, dict) and isinstance(first(record, *_MESSAGES), list) for record in records):
        record = records[int(_chosen([str(number + 1) for number in range(len(records))], select)) - 1]
        return build_run(parse_messages(first(record, *_MESSAGES)), as_text(first(record, "task", "question")))
    traces: dict[str, list[Span]] = {}
    for span in find_spans(records):
        traces.setdefault(span.trace, []).append(span)
    if not traces:
        raise InputError(
            'is not an agent run. Expected chat messages (a list, or under "messages"), OTLP JSON, '
            "a LangSmith or Langfuse export, or an ops-rca journal"
        )
    with_agents = [name for name, spans in traces.items() if any(span.kind not in (None, "trace") for span in spans)]
    return build_run(messages_from(traces[_chosen(with_agents or list(traces)[:1], select)]))
