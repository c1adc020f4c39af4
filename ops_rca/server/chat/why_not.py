"""Answer "why not the database?" from a finished report."""

import re
from collections.abc import Mapping

from ops_rca.config.request import named_entities, similar_entities
from ops_rca.model.report import Report
from ops_rca.render.chat import Message, Section
from ops_rca.report.wording import say

# What people call a thing, and the words in such a thing's name or in its mechanism's.
_COMMON_NAMES = {
    r"database|\bdb\b|数据库": r"db|database|postgres\w*|pg|mysql|maria\w*|mongo\w*|rds",
    r"queue|broker|\bmq\b|队列": r"queue|mq|rabbit\w*|kafka|broker|sqs",
    r"cache|缓存": r"cache|redis|memcached?",
    r"pool|连接池": r"pool",
    r"network|link|网络|链路": r"link|mtu|optical|acl",
    r"deploy|release|发布|上线": r"deploy|release|rollout",
}


def why_not(report: Report, subject: str, aliases: Mapping[str, str]) -> Message | None:
    """None if the report never weighed it, so that it has to be checked."""
    weighed = [(one.entity, one.mechanism, one.status, one.summary, one.evidence) for one in report.candidates]
    weighed += [(one.entity, one.mechanism, "refuted", one.reason, one.evidence) for one in report.ruled_out]
    names = {entity for entity, *_ in weighed}
    if named := named_entities(subject, names, aliases) or similar_entities(subject, names):
        meant = [one for one in weighed if one[0] in named]
    else:
        parts = [part for common, part in _COMMON_NAMES.items() if re.search(common, subject, re.IGNORECASE)]
        pattern = re.compile(rf"(?<![a-z])(?:{'|'.join(parts)})(?![a-z])", re.IGNORECASE)
        meant = [one for one in weighed if parts and pattern.search(f"{one[0]} {one[1]}")]
    if not meant:
        return None
    entity = meant[0][0]
    statuses = {status for name, _, status, *_ in meant if name == entity}
    unconfirmed = "service.chat.still_open" if "open" in statuses else "service.chat.why_not"
    title = say("service.chat.is_cause" if "confirmed" in statuses else unconfirmed, entity=entity)
    reasons = dict.fromkeys(f"{name}: {reason}" for name, _, _, reason, _ in meant if reason)
    summaries = {evidence.id: evidence.summary for evidence in report.evidence}
    shown = dict.fromkeys(summaries[key] for *_, keys in meant for key in keys if key in summaries)
    evidence = [summary for summary in shown if not any(summary in reason for reason in reasons)]
    sections = [Section(lines=list(reasons)[:4]), Section(heading=say("card.evidence"), lines=evidence[:4])]
    return Message(title=title, sections=[section for section in sections if section.lines])
