"""GitHub deployments, with the diff against the one before."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ops_rca_connectors.changes.diffs import MAX_LINE_CHARS, shortened
from ops_rca_connectors.changes.names import Names, Naming
from ops_rca_connectors.changes.options import GitHubOptions
from ops_rca_connectors.changes.source import History, ServedChanges, seconds_of
from ops_rca_connectors.http import SourceError
from ops_rca_connectors.identity import Scope
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Change
from ops_rca_connectors.secrecy import withheld

PAGE = 100
MAX_PAGES = 5
MAX_DEPLOYMENTS = 40  # for each repository, since each costs a request for its statuses
MAX_DIFFS = 5
APPROVAL_SECONDS = 86400  # a deployment may wait this long between its request and its start
STARTED = ("in_progress", "success", "failure", "error")
_HINTS = {403: ", or the rate limit is spent", 404: "; a private repository looks like this without a token"}


class GitHubDeployments(ServedChanges):
    def __init__(self, options: GitHubOptions, names: Names) -> None:
        super().__init__("github", options, names)
        self._options = options

    def fetch(self, window: Window, naming: Naming) -> History:
        repositories = self._options.repositories
        history = History(self.name, "\n".join(f"gh api repos/{name}/deployments" for name in repositories))
        history.covered = set(map(naming.entity, repositories.values()))

        def read(repository: str) -> str | None:
            entity = naming.entity(repositories[repository])
            try:
                self._read_repository(repository, entity, window, naming, history)
            except SourceError as error:
                reason = f"{repository}: {error}{_HINTS.get(error.status or 0, '')}"
                history.lacks("failed", reason, entity=entity)
                return reason
            return None

        failures = self.http.each(read, repositories)
        if all(failures):
            raise SourceError(str(failures[0]))
        history.changes.sort(key=lambda change: change.native)
        history.gaps.sort(key=lambda gap: (gap.entity or "", gap.reason))
        return history

    def _read_repository(self, repository: str, entity: str, window: Window, naming: Naming, history: History) -> None:
        listed, is_whole = self._list(repository, window.start - APPROVAL_SECONDS)
        if not self._options.environment:
            listed = [each for each in listed if naming.placed(entity, Scope("", each["environment"])) == entity]
        recent = [each for each in listed if window.start - APPROVAL_SECONDS <= _created(each) <= window.end]
        if len(recent) > MAX_DEPLOYMENTS or not is_whole:
            recent = recent[:MAX_DEPLOYMENTS]
            reason = f"only the newest {len(recent)} deployments of {repository} were read"
            history.lacks("truncated", reason, window.start, _created(recent[-1]) if recent else window.end, entity)
        runs = self.http.each(lambda deployment: self._run_of(repository, deployment), recent)
        idle = {each["id"] for each, run in zip(recent, runs, strict=True) if not run or run[1] in ("failure", "error")}
        diffs = 0
        for deployment, run in zip(recent, runs, strict=True):
            if not run or not window.start <= run[0] <= window.end:
                continue
            earlier = (
                each
                for each in listed[listed.index(deployment) + 1 :]
                if each["environment"] == deployment["environment"] and each["id"] not in idle
            )
            previous = next(earlier, None)
            diffs += 1
            comparison = self._compare(repository, previous, deployment) if previous and diffs <= MAX_DIFFS else {}
            history.changes.append(_change(repository, entity, deployment, run, comparison))

    def _list(self, repository: str, since: float) -> tuple[list[dict[str, Any]], bool]:
        """Newest first. The API has no filter by time, so page until the deployments are old enough."""
        listed: list[dict[str, Any]] = []
        for page in range(1, MAX_PAGES + 1):
            params = {"per_page": PAGE, "page": page, "environment": self._options.environment}
            items, headers = self.http.exchange("GET", f"/repos/{repository}/deployments", params=params)
            listed = sorted([*listed, *items], key=_created, reverse=True)
            if 'rel="next"' not in headers.get("Link", "") or not items or _created(listed[-1]) < since:
                return listed, True
        return listed, False

    def _run_of(self, repository: str, deployment: dict[str, Any]) -> tuple[float, str] | None:
        """When it began to take effect, and how it ended. None if it was only requested."""
        path = f"/repos/{repository}/deployments/{int(deployment['id'])}/statuses"
        statuses = sorted(self.http.json("GET", path, params={"per_page": PAGE}), key=lambda s: (_created(s), s["id"]))
        if started := [status for status in statuses if status["state"] in STARTED]:
            return _created(started[0]), started[-1]["state"]
        if statuses and statuses[-1]["state"] != "inactive":
            return None
        return _created(deployment), "outcome not recorded"

    def _compare(self, repository: str, previous: dict[str, Any], deployment: dict[str, Any]) -> dict[str, Any]:
        commits = f"{previous['sha']}...{deployment['sha']}"
        if previous["sha"] == deployment["sha"] or not re.fullmatch(r"[0-9a-f.]+", commits):
            return {}
        try:
            return dict(self.http.json("GET", f"/repos/{repository}/compare/{commits}"))
        except SourceError:
            return {"status": "unreadable"}  # a token may see deployments and not contents


def _edits(file: str, patch: str) -> Iterator[str]:
    """The lines that differ, and the name of a variable whose value does, by which redaction knows a secret."""
    is_secret = bool(re.search(r"(?m)^.kind: \w*Secret\b", patch) or re.search(r"(?i)secrets?\b[^/]*\.ya?ml$", file))
    lines = [(line[:1], line[1:].strip()) for line in patch.splitlines()]
    for (sign, text), (next_sign, following) in pairwise([*lines, ("", "")]):
        if sign in ("+", "-"):
            key, colon, value = text.partition(": ") if ": " in text else ("", "", text)
            shown = f"{key}{colon}{withheld(value)}" if is_secret and not text.endswith(":") and text else text
            yield f"{sign} {shown[:MAX_LINE_CHARS]}"
        elif next_sign in ("+", "-") and re.match(r'(?:- )?"?name"?:', text) and re.match(r'"?value"?:', following):
            yield f"  {text[:MAX_LINE_CHARS]}"


def _change(
    repository: str, entity: str, deployment: dict[str, Any], run: tuple[float, str], comparison: dict[str, Any]
) -> Change:
    lines = []
    for file in comparison.get("files") or ():
        lines += [f"  {file['filename']}", *_edits(file["filename"], file.get("patch") or "")]
    is_rollback = comparison.get("status") == "behind"
    outcome = run[1] + (", diff not readable" if comparison.get("status") == "unreadable" else "")
    summary = f"{deployment['ref']} ({deployment['sha'][:8]}) to {deployment['environment']}: {outcome}"
    return Change(
        timestamp=run[0],
        entity=entity,
        kind="rollback" if is_rollback else "deploy",
        summary=f"{'Roll back' if is_rollback else 'Deploy'} {summary}. {deployment.get('description') or ''}"[
            :300
        ].strip(),
        diff=shortened(lines) or None,
        native=f"gh api repos/{repository}/deployments/{deployment['id']}/statuses",
        link=link if str(link := comparison.get("html_url")).startswith("https://") else None,
    )


def _created(item: dict[str, Any]) -> float:
    return seconds_of(item["created_at"])
