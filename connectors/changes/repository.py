"""Read commits and file contents from a local git repository, without writing or fetching."""

import os
import subprocess
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ops_rca_connectors.changes.options import GitOptions
from ops_rca_connectors.errors import InputError
from ops_rca_connectors.http import SourceError

MAX_FILE_BYTES = 2 * 2**20
MAX_TOTAL_BYTES = 64 * 2**20
# The repository's own configuration must not make git run a program or reach a server.
_INERT = ("core.fsmonitor=false", "log.showSignature=false", "protocol.allow=never")


@dataclass(frozen=True)
class FileEdit:
    path: str
    old: str  # blob ids; all zeros where the file did not exist
    new: str


@dataclass(frozen=True)
class Commit:
    id: str
    time: float
    is_first: bool
    subject: str
    edits: list[FileEdit] = field(default_factory=list)


class Repository:
    def __init__(self, options: GitOptions) -> None:
        self.options = options
        try:
            self.folder = Path(self._text("rev-parse", "--absolute-git-dir"))
        except SourceError as error:
            raise InputError(f"{options.path}: cannot be read as a git repository: {error}") from None
        try:
            self.head = self._text("rev-parse", "--verify", "--end-of-options", f"{options.ref}^{{commit}}")
        except SourceError:
            raise InputError(f"{options.path}: the git repository has no commit named {options.ref}") from None

    def commits(self, start: float, end: float, limit: int) -> list[Commit]:
        """Newest first, along the branch itself: work counts from when it was merged, not when it was written."""
        output = self._text(
            *("log", "--first-parent", "-m", "--raw", "-z", "--no-abbrev", "-M", "--relative", "--no-color"),
            *("--format=%H %ct %P%n%s", f"--max-age={max(int(start), 0)}", f"--min-age={int(end) + 1}"),
            *(f"--max-count={limit}", self.head, "--", *self.options.include),
        )
        commits: list[Commit] = []
        fields = iter(output.split("\0"))
        for text in fields:
            if (text := text.lstrip("\n")).startswith(":"):
                _, mode, old, new, action = text.split()
                paths = [next(fields) for _ in range(2 if action[0] in "RC" else 1)]
                if old != new and mode != "160000":
                    commits[-1].edits.append(FileEdit(paths[-1], old, new))
            elif text:
                header, _, subject = text.partition("\n")
                name, time, *parents = header.split()
                commits.append(Commit(name, float(time), not parents, subject))
        return commits

    def files(self) -> list[FileEdit]:
        """Every file on the branch, as if it had just been added."""
        empty = self._text("hash-object", "-t", "tree", "--stdin")
        listing = ("diff-tree", "-r", "-z", "--no-abbrev", "--relative", empty, self.head, "--", *self.options.include)
        fields = self._text(*listing).split("\0")
        return [FileEdit(path, *raw.split()[2:4]) for raw, path in zip(fields[::2], fields[1::2], strict=False)]

    def texts(self, blobs: Collection[str]) -> dict[str, str]:
        """By blob id. Binary, huge and missing files are left out, and so is what exceeds the total."""
        texts = {blob: "" for blob in blobs if not blob.strip("0")}
        asked = "\n".join(dict.fromkeys(blob for blob in blobs if blob not in texts))
        sizes: dict[str, int] = {}
        total = 0
        for line in self._run("cat-file", "--batch-check", feed=asked).decode().splitlines():
            blob, kind, *size = line.split()
            if kind == "blob" and int(size[0]) <= min(MAX_FILE_BYTES, MAX_TOTAL_BYTES - total):
                sizes[blob] = int(size[0])
                total += sizes[blob]
        output, position = self._run("cat-file", "--batch", feed="\n".join(sizes)), 0
        for blob, length in sizes.items():
            position = output.index(b"\n", position) + 1
            if b"\0" not in (content := output[position : position + length]):
                texts[blob] = content.decode("utf-8-sig", errors="replace")
            position += length + 1
        return texts

    def current_until(self) -> float | None:
        """For a copy of a remote branch, the time up to which it is known to be complete."""
        try:
            unmerged = self._text("log", "--first-parent", "--format=%ct", f"{self.head}..{self.options.ref}@{{u}}")
        except SourceError:
            if not (self.folder / "FETCH_HEAD").exists() and not self.options.ref.startswith("origin/"):
                return None
            unmerged = ""
        marks = [self.folder / name for name in ("FETCH_HEAD", "packed-refs", "config")]
        fetched = next((mark.stat().st_mtime for mark in marks if mark.exists()), 0)
        return min([fetched, *map(float, unmerged.split())])

    def _text(self, *arguments: str) -> str:
        return self._run(*arguments).decode(errors="replace").strip("\n")

    def _run(self, *arguments: str, feed: str = "") -> bytes:
        command = ["git", "-C", str(self.options.path), *(part for each in _INERT for part in ("-c", each)), *arguments]
        # GIT_DIR and its kin, as a git hook sets them, would point at another repository.
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith("GIT_") or "CONFIG" in name
        }
        try:
            done = subprocess.run(
                command,
                input=feed.encode(),
                capture_output=True,
                timeout=self.options.timeout,
                env=inherited | {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"},
            )
        except FileNotFoundError:
            raise SourceError("git is not installed") from None
        except subprocess.TimeoutExpired:
            raise SourceError(f"git did not answer within {self.options.timeout:g} s") from None
        if done.returncode:
            raise SourceError(done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")[:240])
        return done.stdout
