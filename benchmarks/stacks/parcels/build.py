"""Compile the Go services, and the faulty releases that differ from them by one edit."""

import difflib
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).parent / "services"
SERVICES = ("shipments", "tracking", "rates", "labeler", "reports")
DEBIAN_GO_LIBRARIES = "/usr/share/gocode"


@dataclass(frozen=True)
class Release:
    """A service with one piece of one source file replaced."""

    name: str
    file: str
    old: str
    new: str

    @property
    def service(self) -> str:
        return Path(self.file).parent.name

    def edited(self) -> str:
        text = (SOURCE / self.file).read_text()
        if text.count(self.old) != 1:
            raise ValueError(f"the edit of {self.name} does not fit {self.file}")
        return text.replace(self.old, self.new)

    def diff(self) -> str:
        before, after = (SOURCE / self.file).read_text().splitlines(), self.edited().splitlines()
        return "\n".join(difflib.unified_diff(before, after, f"a/{self.file}", f"b/{self.file}", lineterm=""))


PANICS = Release(
    "tracking-panics",
    "tracking/main.go",
    "\treturn view\n",
    '\tview["contents"] = parcel.Customs.Contents\n\treturn view\n',
)
SLEEPS = Release(
    "rates-sleeps",
    "rates/main.go",
    "attempt++ {\n",
    "attempt++ {\n\t\ttime.Sleep(time.Duration(1<<attempt) * 400 * time.Millisecond)\n",
)
LEAKS = Release(
    "shipments-leaks",
    "shipments/publisher.go",
    "\tif p.channel != nil && !p.channel.IsClosed() {\n\t\treturn p.channel, nil\n\t}\n",
    "\t// Channels are not safe to share between requests.\n",
)
LAGS = Release(
    "labeler-lags",
    "labeler/main.go",
    '\tparcel.Status = "labelled"\n',
    '\ttime.Sleep(1500 * time.Millisecond) // let the printer pick the file up\n\tparcel.Status = "labelled"\n',
)


def build(work: Path) -> None:
    """Put every binary in `work`/bin."""
    tree = work / "go/src/parcels"
    shutil.copytree(SOURCE, tree)
    env = os.environ | {"GO111MODULE": "off", "CGO_ENABLED": "0", "GOPATH": f"{work}/go:{DEBIAN_GO_LIBRARIES}"}

    def compile_as(service: str, name: str) -> None:
        command = ["go", "build", "-trimpath", "-ldflags=-s", "-o", str(work / "bin" / name), f"parcels/{service}"]
        subprocess.run(command, env=env, cwd=tree, check=True)

    for service in SERVICES:
        compile_as(service, service)
    for release in (PANICS, SLEEPS, LEAKS, LAGS):
        (tree / release.file).write_text(release.edited())
        compile_as(release.service, release.name)
        shutil.copy(SOURCE / release.file, tree / release.file)
