"""The usual pipeline: pandas reads a bundle, BARO ranks its series, and Drain3 mines its log templates.

    python benchmarks/speed_peer.py BUNDLE

It imports nothing of ops-rca, so that it can run in an environment of its own.
"""

import json
import sys
from pathlib import Path

import pandas as pd
from baro.root_cause_analysis import robust_scorer
from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

GRID_SECONDS = 15


def main(folder: Path) -> None:
    noticed = pd.Timestamp(json.loads((folder / "incident.json").read_text())["start"]).timestamp()
    rows = pd.read_csv(folder / "metrics.csv.gz")
    identity = [column for column in rows.columns if column not in ("timestamp", "value")]
    rows["series"] = rows.groupby(identity, dropna=False).ngroup()
    rows["time"] = rows["timestamp"] // GRID_SECONDS * GRID_SECONDS
    table = rows.groupby(["time", "series"])["value"].last().unstack().ffill().bfill().add_prefix("s").reset_index()
    ranks = robust_scorer(table, inject_time=noticed)["ranks"]

    miner = TemplateMiner(config=TemplateMinerConfig())
    for message in pd.read_json(folder / "logs.jsonl.gz", lines=True)["message"]:
        miner.add_log_message(message)
    print(json.dumps({"first": ranks[0], "templates": len(miner.drain.clusters)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
