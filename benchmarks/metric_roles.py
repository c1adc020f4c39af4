"""Score the families that the engine gives to real series against a labelled list.

python benchmarks/metric_roles.py LIST.tsv [--misses]

The list has the columns `metric`, `labels` (a JSON object) and `family`.
"""

import argparse
import csv
import json
from collections import Counter
from pathlib import Path

from ops_rca.api.roles import roles_of
from ops_rca.knowledge.roles import Roles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each series that is not right")
    arguments = parser.parse_args()
    with arguments.list.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    series = [(row["metric"], json.loads(row["labels"]), None) for row in rows]
    tally: Counter[str] = Counter()
    for row, found in zip(rows, roles_of(series, Roles()), strict=True):
        is_right = found.family == row["family"]
        outcome = "right" if is_right else "no family" if found.family == "none" else "wrong family"
        tally.update([outcome, *(["right, by a guess"] if is_right and found.source == "guess" else [])])
        if arguments.misses and not is_right:
            print(
                f"{row['metric']} {row['labels']}: {row['family']}, not {found.family} ({found.role}, {found.source})"
            )
    for outcome in ("right", "right, by a guess", "wrong family", "no family"):
        print(f"{outcome}: {tally[outcome]} of {len(rows)} ({tally[outcome] / len(rows):.1%})")


if __name__ == "__main__":
    main()
