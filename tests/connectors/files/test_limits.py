"""Past a limit, a file is refused with a message. The large ones run in a process with capped memory and CPU time."""

import gzip
import json
import subprocess
import sys

import polars as pl
import pytest

from ops_rca_connectors import InputError, files
from ops_rca_connectors.files import limits
from tests.support.exports import write

T = 1772618400
HEADER = b"timestamp,entity,metric,value\n"
LINE = b'{"timestamp":1772618400,"entity":"a","message":"b"}\n'
CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1500 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from ops_rca_connectors import InputError, files
from ops_rca_connectors.files import text
for reader, path in json.load(sys.stdin):
    try:
        (getattr(text, reader, None) or getattr(files, reader))(path)
        print("accepted", flush=True)
    except InputError as error:
        print(error, flush=True)
"""


def repeated(start, filling, megabytes):
    """A small gzip file that unpacks to gigabytes."""
    return gzip.compress(start) + gzip.compress(filling * (2**20 // len(filling))) * megabytes


def star(edges, entities):
    return json.dumps({"edges": [{"from": f"n{n % entities}", "to": f"n{n // entities}"} for n in range(edges)]})


ALIAS_BOMB = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
TOO_MUCH = {
    "huge.csv": ("open_metrics", None, "is more than 8 GiB"),
    "huge.yaml": ("read_yaml", None, "is more than 8 MiB"),
    "bomb.csv.gz": ("open_metrics", lambda: repeated(HEADER, b"\n", 4000), "more than 500 times its size"),
    "bomb.jsonl.gz": ("open_logs", lambda: repeated(LINE, b"\n", 4000), "more than 500 times its size"),
    "bomb.log.gz": ("open_logs", lambda: repeated(b"2026-03-04T10:00:00Z a\n", b"\n", 4000), "500 times its size"),
    "bomb.json.gz": ("open_logs", lambda: repeated(b"[{}", b",{}", 4000), "more than 500 times its size"),
    "small.json.gz": ("read_json", lambda: repeated(b"[", b" ", 4000), "unpacks to more than 16 MiB"),
    "line.jsonl.gz": ("open_logs", lambda: repeated(LINE * 2, b"x", 40), "line 3: is longer than 8 MiB"),
    "trace.log": ("open_logs", lambda: "2026-03-04T10:00:00Z a\n" + f"\tat {'x' * 999}\n" * 20_000, "record of more"),
    "deep.jsonl": ("open_logs", lambda: LINE + b'{"message":' + b"[" * 10**6 + b"]" * 10**6 + b"}\n", "line 2: nested"),
    "objects.jsonl": ("open_logs", lambda: LINE + b'{"a":' * 10**5 + b"1" + b"}" * 10**5 + b"\n", "line 2: nested"),
    "deep.json": ("open_topology", lambda: '{"edges":' + "[" * 10**6, "nested more than 100"),
    "deep.yaml": ("read_yaml", lambda: "[" * 10**6, "nest"),
    "deep.toml": ("read_toml", lambda: "a=" + "[" * 10**6, "nested more than 100"),
    "dotted.toml": ("read_toml", lambda: "a." * 10**6 + "a=1", "nested more than 100"),
    "aliases.yaml": ("read_yaml", lambda: ALIAS_BOMB, "more than 1,000,000 values"),
    "wide.csv": ("open_metrics", lambda: "time" + ",a" * 500_000 + "\n", "more than 50,000 columns"),
    "quotes.csv": ("open_metrics", lambda: HEADER + b'x","y\n' * 100_001, "quotes do not pair up"),
    "edges.json": ("open_topology", lambda: star(200_001, 1000), "more than 200,000 edges"),
    "entities.json": ("open_topology", lambda: star(50_001, 50_001), "more than 50,000 entities"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on data segments")
def test_refusals_under_a_cap_on_memory_and_time(tmp_path):
    for name, (_, content, _) in TOO_MUCH.items():
        with write(tmp_path / name, content() if content else b"").open("ab") as file:
            if not content:
                file.truncate(100 * limits.GIB)  # sparse
    jobs = json.dumps([(reader, str(tmp_path / name)) for name, (reader, _, _) in TOO_MUCH.items()])
    capped = subprocess.run(
        [sys.executable, "-c", CAPPED], input=jobs, capture_output=True, text=True, env={"POLARS_MAX_THREADS": "2"}
    )
    for path in tmp_path.iterdir():
        path.unlink()
    assert capped.returncode == 0, capped.stdout + capped.stderr
    for (name, (_, _, cause)), message in zip(TOO_MUCH.items(), capped.stdout.splitlines(), strict=True):
        assert name in message and cause in message


@pytest.mark.parametrize(
    ("limit", "reader", "content", "message"),
    [
        ("SERIES", "open_metrics", HEADER.decode() + "".join(f"{T},a,m{n},1\n" for n in range(60)), "50 series"),
        ("FIELDS", "open_metrics", "".join(f'{{"time":{T},"k{n}":1}}\n' for n in range(60)), "50 different keys"),
        ("CHANGES", "open_changes", LINE * 60, "50 changes"),
        ("DOCUMENT_BYTES", "open_logs", b"[" + LINE + b"]", "limit for one document"),
        ("FILE_BYTES", "open_logs", gzip.compress(b" " * 900, mtime=0), "unpacks to more than 50 bytes"),
    ],
)
def test_the_other_limits_when_lowered(tmp_path, monkeypatch, limit, reader, content, message):
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(InputError, match=message):
        getattr(files, reader)(write(tmp_path / "api", content))


def test_parquet_is_refused_by_its_stated_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PARQUET_CELLS", 50)
    pl.DataFrame({"time": range(T, T + 30), "up": 1}).write_parquet(tmp_path / "api")
    with pytest.raises(InputError, match="more than 50 cells"):
        files.open_metrics(tmp_path / "api")
