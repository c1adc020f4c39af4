"""Grafana annotations that mark a change."""

import re
from collections.abc import Sequence
from urllib.parse import quote, urlencode

from ops_rca_connectors.changes.names import Names, Naming
from ops_rca_connectors.changes.options import GrafanaOptions
from ops_rca_connectors.changes.source import History, ServedChanges
from ops_rca_connectors.identity import Scope
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Change

LIMIT = 2_000
ENTITY_TAGS = ("service", "app", "application", "job", "entity", "component", "device", "host")
# A note such as "latency is high" describes the incident, and must not pass for its cause.
_KINDS = {
    "rollback": r"\broll(?:ed|ing)?[ -]?back|\brevert|回滚",
    "deploy": r"\b(?:deploy|releas|roll(?:ed|ing)?[ -]?out|upgrad)|发布|上线|升级",
    "config": r"\b(?:config|change|flag|migrat)|变更|配置",
    "operation": r"\b(?:maintenance|restart|reboot|scal(?:e|ed|ing)\b|failover|drain)|重启|扩容|缩容|割接",
}


class GrafanaAnnotations(ServedChanges):
    def __init__(self, options: GrafanaOptions, names: Names) -> None:
        super().__init__("grafana", options, names)
        self._options = options

    def fetch(self, window: Window, naming: Naming) -> History:
        times = {"from": max(int(window.start * 1000), 1), "to": int(window.end * 1000)}
        params = {**times, "type": "annotation", "limit": LIMIT, "tags": list(self._options.tags)}
        history = History(self.name, f"GET {self._options.url}/api/annotations?{urlencode(params, doseq=True)}")
        annotations = self.http.json("GET", "/api/annotations", params=params)
        if len(annotations) >= LIMIT:
            history.lacks("truncated", f"only {LIMIT} annotations were read; narrow them down with tags")
        nameless = []
        for annotation in annotations:
            text, tags = " ".join(str(annotation.get("text") or "").split())[:300], annotation.get("tags") or []
            words = f"{' '.join(tags)} {text}".lower()
            kind = next((kind for kind, pattern in _KINDS.items() if re.search(pattern, words)), None)
            if annotation.get("alertId") or not (kind or self._options.tags):
                continue
            moment, dashboard = annotation["time"] / 1000, annotation.get("dashboardUID")
            if not (entities := _entities(tags, text, naming)):
                nameless.append(moment)
            history.changes += [
                Change(
                    timestamp=moment,
                    entity=entity,
                    kind=kind or "annotation",
                    summary=text,
                    native=history.native,
                    link=f"{self._options.url}/d/{quote(dashboard, safe='')}?{urlencode(times)}" if dashboard else None,
                )
                for entity in entities
            ]
        if nameless:
            reason = f"{len(nameless)} annotations of changes name no entity; tag them service:NAME"
            history.lacks("partial", reason, min(nameless) - 1, max(nameless) + 1)
        return history


def _entities(tags: Sequence[str], text: str, naming: Naming) -> list[str]:
    """From a tag such as `service:orders`; else from bare tags; else from the text, if it names just one."""
    pairs = [(found[1].lower(), found[2]) for tag in tags if (found := re.fullmatch(r"(\w+) ?[:=] ?(.+)", tag))]
    entities = [naming.entity(value) for key, value in pairs if key in ENTITY_TAGS]
    entities = entities or list(filter(None, map(naming.match, tags)))
    words = re.findall(r"[A-Za-z0-9][A-Za-z0-9_.-]*[A-Za-z0-9]", text)
    if not entities and len(named := set(filter(None, map(naming.match, words)))) == 1:
        entities = list(named)
    places = [value for key, value in pairs if key in ("env", "environment", "namespace")]
    places += [word for word in (*tags, *re.findall(r"\b(?:to|in|on) (\w+)", text)) if word.isalpha()]
    place = next((scope for word in places if (scope := Scope("", word)).is_rehearsal or scope.is_production), Scope())
    return [naming.placed(entity, place) for entity in dict.fromkeys(entities)]
