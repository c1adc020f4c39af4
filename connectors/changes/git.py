"""Commits to deploy manifests and device configurations, as one change for each entity that they touch."""

import re
import shlex
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any

from ops_rca_connectors.changes.diffs import changes_image, diff, settings_of_text, settings_of_tree, shortened
from ops_rca_connectors.changes.names import Names, Naming
from ops_rca_connectors.changes.options import GitOptions
from ops_rca_connectors.changes.repository import Commit, FileEdit, Repository
from ops_rca_connectors.changes.source import ChangeSource, History, iso
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.files.text import parse_yaml
from ops_rca_connectors.identity import Scope
from ops_rca_connectors.query import Window
from ops_rca_connectors.reading import Change

MAX_COMMITS = 2_000
POLL_SECONDS = 2 * 3600  # a backup tool commits a device's change at its next poll
STALE_SECONDS = 600
WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "CronJob", "Job", "Rollout", "HelmRelease")

_PROSE = re.compile(r"(?:^|/)(?:\.git[^/]*|docs?|LICENSE|CODEOWNERS|README[^/]*)(?:/|$)|\.(?:md|rst|png|svg)$")
_EXTENSION = re.compile(r"\.(?:ya?ml|json|toml|conf|cfg|config|ini|env|properties|txt|tf|tfvars|xml)$")
_GENERIC = re.compile(
    r"(?:values|kustomization|chart|deploy(?:ment)?|statefulset|daemonset|cronjob|service|ingress|configmap|config"
    r"|secret|hpa|patch|base|overlay|template|manifest|k8s|kubernetes|helm|app|application|main|setting|env)s?"
    r"(?:[-_.].*)?|prod(?:uction)?",
    re.IGNORECASE,
)
_ENVIRONMENT = re.compile(
    r"(?:(?:values|config|application|env)[-_.])?(prod(?:uction)?|stag(?:e|ing)|stg|dev(?:elopment)?|test(?:ing)?|qa|uat"
    r"|sandbox|preview|(?:pre|non)-?prod)(?:-(?:[a-z]{2}-[a-z]+-?[0-9]|eu|us|ap|cn|east|west|[0-9]+))?"
)
_ATTACHMENT = re.compile(r"-(?:config(?:map)?|cm|conf|env|settings|secrets?|hpa|pdb|ingress)$")
_DEVICE_STAMPS = {
    r"(?m)^!+ ?Last configuration change at (\d\d:\d\d:\d\d) (?:UTC|GMT) \w+ (\w+ +\d+ \d{4})": "%H:%M:%S %b %d %Y",
    r"(?m)^## Last (?:commit|changed): (\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) (?:UTC|GMT)": "%Y-%m-%d %H:%M:%S",
}


class GitChanges(ChangeSource):
    def __init__(self, options: GitOptions, names: Names) -> None:
        super().__init__(f"git {options.path.absolute().name}", names)
        self._options = options
        self._repository = Repository(options)
        self._git = f"git -C {shlex.quote(str(options.path))}"

    def fetch(self, window: Window, naming: Naming) -> History:
        deadline = time.monotonic() + self._options.timeout
        bounds = f"--since={iso(window.start)} --until={iso(window.end)}"
        history = History(self.name, f"{self._git} log --first-parent -p {bounds} {shlex.quote(self._options.ref)}")
        commits = self._repository.commits(window.start, window.end + POLL_SECONDS, MAX_COMMITS + 1)
        edits = [edit for commit in commits if not commit.is_first for edit in commit.edits]
        texts = self._repository.texts([blob for edit in edits for blob in (edit.old, edit.new)])
        for index, commit in enumerate(commits):
            if index == MAX_COMMITS or time.monotonic() > deadline:
                history.lacks("truncated", f"only the newest {index} commits were read", window.start, commit.time)
                break
            if commit.is_first:  # an import, or the cut of a shallow clone: nothing says what it changed
                history.lacks("partial", f"the history begins at {iso(commit.time)}", window.start, commit.time)
            else:
                history.changes += self._changes(commit, texts, naming)
        if (until := self._repository.current_until()) is not None and until < window.end - STALE_SECONDS:
            history.lacks("partial", f"the clone is current only up to {iso(until)}; pull it", until, window.end)
        history.covered = self._covered(naming) | {change.entity for change in history.changes}
        return history

    def _changes(self, commit: Commit, texts: Mapping[str, str], naming: Naming) -> Iterator[Change]:
        edits_of: dict[str, list[tuple[FileEdit, str]]] = defaultdict(list)
        for edit in commit.edits:
            if not _PROSE.search(edit.path):
                for entity, text in self._diffs(edit, texts, naming):
                    edits_of[entity].append((edit, text))
        for entity, edits in edits_of.items():
            paths = list(dict.fromkeys(edit.path for edit, _ in edits))
            text = shortened([line for _, part in edits for line in part.splitlines()])
            link = self._options.commit_url
            yield Change(
                timestamp=_made_at(edits[0][0], texts, commit.time),
                entity=entity,
                kind="deploy" if changes_image(text) else "config",
                summary=f"{commit.subject[:200]} ({commit.id[:8]})",
                diff=text or None,
                native=f"{self._git} show --first-parent {commit.id[:12]} -- {shlex.join(paths[:5])}",
                link=link and link.replace("{commit}", commit.id),
            )

    def _diffs(self, edit: FileEdit, texts: Mapping[str, str], naming: Naming) -> Iterator[tuple[str, str]]:
        if edit.old not in texts or edit.new not in texts:
            yield self._entity(edit.path, None, naming), ""
            return
        old, new = (_documents(edit.path, texts[blob]) for blob in (edit.old, edit.new))
        if old is None or new is None:
            if text := diff(settings_of_text(texts[edit.old]), settings_of_text(texts[edit.new])):
                yield self._entity(edit.path, None, naming), text
            return
        for key in {**old, **new}:
            if text := diff(settings_of_tree(old.get(key)), settings_of_tree(new.get(key))):
                yield self._entity(edit.path, new.get(key) or old.get(key), naming), text

    def _covered(self, naming: Naming) -> set[str]:
        files = [file for file in self._repository.files() if not _PROSE.search(file.path)]
        covered = {self._entity(file.path, None, naming) for file in files}
        # One file may declare many workloads. A search for names is enough here, and far quicker than parsing.
        manifests = [file for file in files if file.path.endswith((".yaml", ".yml"))][:MAX_COMMITS]
        for text in self._repository.texts([file.new for file in manifests]).values():
            covered |= {naming.entity(name) for name in re.findall(r"""(?m)^  name: ["']?([\w.-]+)""", text)}
        return covered

    def _entity(self, path: str, document: Any, naming: Naming) -> str:
        """By the user's globs; else the manifest or the part of the path that telemetry knows; else the best guess."""
        for glob, entity in self._options.entities.items():
            if fnmatchcase(path, glob):
                return entity
        parts = [_EXTENSION.sub("", part) for part in reversed(PurePosixPath(path).parts)]
        environment = next((found[1] for part in parts if (found := _ENVIRONMENT.fullmatch(part))), "")
        parts = [part for part in parts if not _ENVIRONMENT.fullmatch(part)]
        kind, namespace, declared = _identify(document)
        spellings = [declared] if kind in WORKLOADS else [declared, _ATTACHMENT.sub("", declared), *parts]
        guesses = [_ATTACHMENT.sub("", declared), *(part for part in parts if not _GENERIC.fullmatch(part))]
        known = next(filter(None, map(naming.match, filter(None, spellings))), None)
        fallback = naming.entity(self._options.path.absolute().name.removesuffix(".git"))
        entity = known or next(filter(None, guesses), fallback)
        return naming.placed(
            entity, Scope(namespace=namespace) if namespace and not environment else Scope("", environment)
        )


def _documents(path: str, text: str) -> dict[object, Any] | None:
    """The YAML or JSON documents in a file, by kind and name. None for other files, and for templates."""
    if not path.endswith((".yaml", ".yml", ".json")):
        return None
    try:
        documents = [parse_yaml(part, path) for part in re.split(r"(?m)^---(?:[ \t].*)?\r?$", text)]
    except InputError:
        return None
    present = [document for document in documents if document is not None]
    return {
        _identify(document) if any(_identify(document)) else index: document for index, document in enumerate(present)
    }


def _identify(document: Any) -> tuple[str, str, str]:
    if not isinstance(document, dict) or not isinstance(metadata := document.get("metadata"), dict):
        return "", "", ""
    return str(document.get("kind", "")), str(metadata.get("namespace", "")), str(metadata.get("name", ""))


def _made_at(edit: FileEdit, texts: Mapping[str, str], committed: float) -> float:
    """A device's own note of when it was changed beats the time of the backup, if the note is new."""
    for pattern, form in _DEVICE_STAMPS.items():
        if (found := re.search(pattern, texts.get(edit.new, "")[:20_000])) and found[0] not in texts.get(edit.old, ""):
            try:
                stamp = datetime.strptime(f"{found[1]} {found[2]}", form).replace(tzinfo=UTC).timestamp()
            except ValueError:
                continue
            if 0 <= committed - stamp <= 86400:
                return stamp
    return committed
