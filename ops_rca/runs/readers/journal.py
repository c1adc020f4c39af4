"""Our own journal as an agent run: queries are tool calls, readings their results, and decisions what was said."""

from typing import Any

from ops_rca.runs.readers.messages import Message, as_text
from ops_rca.runs.run import Call
from ops_rca_connectors.errors import InputError


def is_journal(record: Any) -> bool:
    return isinstance(record, dict) and record.get("format") == "ops-rca-journal"


def journal_messages(events: list[dict[str, Any]]) -> list[Message]:
    if events[0].get("version") != 1:
        raise InputError(f"is a journal of version {events[0].get('version')}; this ops-rca reads version 1")
    return [message for event in events if (message := _message(event))]


def _message(event: dict[str, Any]) -> Message | None:
    match event["type"]:
        case "start":
            return Message("user", as_text(event.get("title")))
        case "query":
            call = Call(event["query"]["kind"], as_text(event["query"]))
            return Message("assistant", event["purpose"], "plan", calls=[(event["key"], call)])
        case "reading":
            outcome = "no data" if event["status"] in ("empty", "blind") else event["status"]
            reasons = (gap["reason"] for gap in event.get("gaps", []))
            return Message("tool", "; ".join([outcome, *reasons]), event["source"], answers=[event["key"]])
        case "decision":
            return Message("assistant", f"{event['decision']}: {event['reason']}", event["node"])
        case "call":
            return Message("assistant", as_text(event["reply"]), event["call"])
        case "error":
            return Message("tool", f"Error: {event['message']}", "ops-rca")
        case "end":
            return Message("assistant", f"{event['verdict']}: {event['headline']}", "report")
    return None
