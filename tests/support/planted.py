"""An incident with a secret in every field of every source, and a search for them in whatever was written."""

import csv
import gzip
import json
import re
import shutil
import zipfile
from pathlib import Path

from tests.support.clusters import shop
from tests.support.command import FIRST, LAST, ONSET

DEVICES = Path(__file__).parents[2] / "fixtures/devices/frr"
# An entity that is named by its address, as the target of a probe is.
QUEUE = "amqp://app:PLANTentity@mq"


def planted_bundle(folder):
    """`web` fails since `api` does, whose password was changed. Every secret begins with PLANT."""
    folder.mkdir(exist_ok=True)
    metrics = [["timestamp", "entity", "metric", "value", "api_key", "target"]]
    spans = [["timestamp", "duration", "entity", "name", "trace_id", "span_id", "parent_id", "kind", "error"]]
    spans[0] += ["peer", "replica", "error_message"]
    lines = []
    for step, at in enumerate(range(int(FIRST), int(LAST) + 1, 30)):
        is_bad = at >= ONSET
        for entity in ("web", "api", QUEUE):
            labels = ["PLANT label", "postgres://app:PLANT/label@db/shop"]
            metrics.append([at, entity, "latency_seconds", (2 if is_bad else 0.1) + step % 5 / 500, *labels])
            message = "password authentication failed: mysql -pPLANTcommand" if is_bad else "GET /?token=PLANTquery"
            lines.append(
                {"timestamp": at, "entity": entity, "level": "ERROR" if is_bad else "INFO", "message": message}
            )
        lines.append({"timestamp": at, "entity": "api", "message": json.dumps({"msg": "hi", "pwd": "PLANTrecord"})})
        lines.append({"timestamp": at, "entity": "api", "level": "password=PLANTlevel", "message": "odd"})
        told = ["redis://:PLANTpeer@cache:6379", "token=PLANTreplica", "AUTH PLANTerror1" if is_bad else ""]
        spans.append([at, 1, "web", "GET /?api_key=PLANTspan", f"t{step}", "a", "", "server", int(is_bad), *told])
        spans.append([at, 1, "web", "GET /?api_key=PLANTspan", f"t{step}", "b", "a", "client", int(is_bad), *told])
    for name, rows in (("metrics.csv", metrics), ("spans.csv", spans)):
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    change = {
        "timestamp": ONSET - 10,
        "entity": "api",
        "kind": "config secret=PLANTkind",
        "summary": "curl -u ci:PLANTsummary https://vault",
        "diff": "-DB_PASSWORD=PLANTold\n+DB_PASSWORD=PLANTnew\n+requirepass PLANTredis",
        "link": "https://ci:PLANTlogin@ci.test/build?token=PLANTlink&id=7",
    }
    edges = [{"from": "web", "to": "api", "from_port": "password=PLANTport"}, {"from": "api", "to": QUEUE}]
    incident = {"title": "web fails, token=PLANTtitle", "start": ONSET + 120, "end": LAST, "entity": "web"}
    (folder / "logs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (folder / "changes.jsonl").write_text(json.dumps(change))
    (folder / "topology.json").write_text(json.dumps({"edges": edges}))
    (folder / "incident.json").write_text(json.dumps(incident))
    return folder


def planted_cluster(path):
    objects = shop().add("Secret", "db", data={"dsn": "PLANTdata"}).add("ConfigMap", "app", data={"a": "PLANTmap"})
    environment = [{"name": "DB_PASSWORD", "value": "PLANTenv"}, {"name": "DSN", "value": "pg://a:PLANT/dsn@db:5432"}]
    objects.roll("orders", env=environment, args=["--token", "PLANTargument"], image="ci:PLANTimage@registry/orders:2")
    objects.crashing("orders", message="dial postgres://app:PLANTexit@db:5432: connection refused")
    objects.event("orders", "BackOff", "Authorization: Bearer PLANTevent")
    for item in objects.items:
        item["metadata"]["labels"] = {**item["metadata"].get("labels", {}), "api-key": "PLANTlabel"}
        item["metadata"].setdefault("annotations", {})["kubernetes.io/change-cause"] = "set env PASSWORD=PLANTcause"
    return objects.write(path)


def planted_devices(folder):
    shutil.copytree(DEVICES, folder)
    with (folder / "configs/r1.conf").open("a") as file:
        file.write("password PLANTline\ninterface eth9\n description PLANTnote\n ip ospf authentication-key PLANTkey\n")
    return folder


def leaks_in(*outputs):
    """An output is a text, or a file or folder, whose archives are opened."""
    found = set()
    for output in outputs:
        for name, data in [("text", output.encode())] if isinstance(output, str) else _contents(output):
            found |= {(name, word.decode()) for word in re.findall(rb"(?i)plant(?!ed)[\w/% ]{0,12}", data)}
    return sorted(found)


def _contents(path):
    assert path.exists()
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                yield from ((file.name, archive.read(member)) for member in archive.namelist())
        else:
            yield file.name, gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
