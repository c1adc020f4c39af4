"""Settings, logging and connections shared by the Python services."""

import logging
import os
from pathlib import Path

import greenstalk
import pymysql
from prometheus_client import Info

logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s [%(name)s] %(message)s")
logging.getLogger("httpx").setLevel(logging.WARNING)


class Settings:
    """A KEY=VALUE file that is read again when it changes. The environment overrides it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.mtime = 0.0
        self.values: dict[str, str] = {}

    def __getitem__(self, key: str) -> str:
        mtime = self.path.stat().st_mtime
        if mtime != self.mtime:
            if self.values:
                logging.getLogger("settings").info("reloaded %s", self.path.name)
            self.values = dict(line.split("=", 1) for line in self.path.read_text().splitlines())
            self.mtime = mtime
        return os.environ.get(key, self.values[key])


settings = Settings(Path(os.environ["SETTINGS_FILE"]))
Info("app", "Build information").info({"version": os.environ["APP_VERSION"]})


def database() -> pymysql.Connection:
    return pymysql.connect(
        host=settings["DB_HOST"],
        user=settings["DB_USER"],
        password=settings["DB_PASSWORD"],
        database="clinic",
        connect_timeout=3,
        read_timeout=20,
        autocommit=True,
        ssl_disabled=True,
    )


def job_queue(tube: str) -> greenstalk.Client:
    return greenstalk.Client((settings["QUEUE_HOST"], 11300), use=tube, watch=tube)
