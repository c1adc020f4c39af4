"""Real git repositories with commits at chosen times."""

import os
import shutil
import subprocess

from tests.support.needs import missing


class Repo:
    def __init__(self, path):
        if not shutil.which("git"):
            missing("git is not installed")
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-b", "main")

    def git(self, *arguments, at=1_000_000_000):
        person = {"NAME": "A Person", "EMAIL": "person@example.com", "DATE": f"@{int(at)} +0000"}
        env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        env |= {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in person.items()}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(["git", *map(str, arguments)], cwd=self.path, env=env, check=True, capture_output=True)

    def commit(self, at, files, message="update"):
        """A file whose content is None is deleted."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")
        self.git("commit", "-m", message, at=at)
