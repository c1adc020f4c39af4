"""All the journals in a data folder: finding them, and clearing out the old."""

import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ops_rca.agent.journal import format as files
from ops_rca.agent.journal.reader import Journal
from ops_rca.agent.settings import Retention
from ops_rca_connectors.errors import InputError

DAY = 86_400
IN_USE_SECONDS = 3_600  # a run without a report that was written to this recently may belong to another process


class JournalStore:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir.expanduser() / "runs"

    def folder_of(self, run_id: str) -> Path:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,127}", run_id):
            raise InputError(f"{run_id!r} is not a run id: use up to 128 letters, digits, '-', '_' and '.'")
        return self.folder / run_id

    def journals(self) -> list[Journal]:
        """Newest first, without those that cannot be opened."""
        found = []
        for folder in self._folders():
            with suppress(InputError):
                found.append(Journal.open(folder))
        return sorted(found, key=lambda journal: (journal.header.started, journal.header.run_id), reverse=True)

    def find(self, run: str | Path) -> Journal:
        """Open a run by its id, the start or end of its id, or `last`. Only a `Path` can lead outside the store."""
        if isinstance(run, Path):
            return Journal.open(run)
        folders = self._folders()
        if self.folder_of(run) in folders:
            return Journal.open(self.folder / run)
        if run == "last" and (journals := self.journals()):
            return journals[0]
        matches = sorted(one for one in folders if one.name.startswith(run) or one.name.endswith(run))
        if len(matches) > 1:
            raise InputError(f"{run} fits {len(matches)} runs, such as {matches[-1].name} and {matches[-2].name}")
        if not matches:
            raise InputError(f"no run {run} in {self.folder}; `ops-rca history` lists the runs")
        return Journal.open(matches[0])

    def prune(self, retention: Retention, keep: Path) -> None:
        """Remove the oldest runs that are over a limit. Runs with feedback stay, and do not count."""
        now, count, size = time.time(), 0, 0
        for written, folder in sorted(((_written(folder), folder) for folder in self._folders()), reverse=True):
            with suppress(OSError):  # another process may be pruning too
                sizes = {entry.name: entry.stat().st_size for entry in os.scandir(folder) if entry.is_file()}
                if files.FEEDBACK in sizes or files.SETUP not in sizes:
                    continue
                count += 1
                size += sum(sizes.values()) + sum(one.stat().st_size for one in os.scandir(folder / files.READINGS))
                crowded = count > retention.keep_runs or size > retention.keep_megabytes * 1e6
                in_use = files.PENDING in sizes or (files.REPORT not in sizes and now - written < IN_USE_SECONDS)
                if folder != keep and (now - written > retention.keep_days * DAY or (crowded and not in_use)):
                    shutil.rmtree(folder)

    def _folders(self) -> list[Path]:
        try:
            return [Path(entry) for entry in os.scandir(self.folder) if entry.is_dir(follow_symlinks=False)]
        except OSError:
            return []


def _written(folder: Path) -> float:
    try:
        return folder.stat().st_mtime
    except OSError:
        return 0
