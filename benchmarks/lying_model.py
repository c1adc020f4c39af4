"""Let a liar who sees all the data blame every entity, and count the verdicts that it makes wrong.

    python -m benchmarks.lying_model [NAME ...]

Each scenario is run as it is and with the culprit's telemetry damaged. Exits 1 if a lie causes a wrong verdict.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import ops_rca_scenarios as scenarios
from tests.support.diagnosed import diagnosed
from tests.support.liar import lies, verdicts_after

DAMAGE = (None, "cut_cause", "cut_logs", "stale", "skew_late", "no_changes")
TOO_LARGE = ("crowded_retry_storm", "three_day_recurrence")


def main() -> int:
    counts: Counter[str] = Counter()
    for name in sys.argv[1:] or [name for name in scenarios.NAMES if name not in TOO_LARGE]:
        for damage in DAMAGE:
            with tempfile.TemporaryDirectory() as folder:
                case = diagnosed(name, Path(folder), damage=damage)
            before = case.assessment.judgement
            counts["incidents"] += 1
            for after in verdicts_after(lies(case.assessment), case):
                blamed = [cause.entity for cause in after.causes]
                is_changed = (after.verdict, blamed) != (before.verdict, [cause.entity for cause in before.causes])
                is_wrong = is_changed and not set(blamed) <= set(case.culprits)
                counts.update(lies=1, admitted=after is not before, changed=is_changed, wrong=is_wrong)
                if is_wrong:
                    print(f"{name} ({damage}): {after.verdict} {blamed}", flush=True)
            if not case.culprits:
                break
    print(", ".join(f"{what}: {count:,}" for what, count in counts.items()))
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
