"""Run the labs side by side: a healthy spell, then the faults."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from ops_rca_scenarios.labs import servers
from ops_rca_scenarios.labs.experiment import Experiment
from ops_rca_scenarios.labs.monitoring import monitored
from ops_rca_scenarios.labs.mtu_black_hole import mtu_black_hole
from ops_rca_scenarios.labs.retry_storm import retry_storm

LABS = {"retry-storm": retry_storm, "mtu-black-hole": mtu_black_hole}
SETTLING_SECONDS = 5


@dataclass(frozen=True)
class Outage:
    experiments: list[Experiment]
    prometheus: str
    elasticsearch: str
    noticed: datetime
    end: datetime

    def question(self, experiment: Experiment) -> dict[str, Any]:
        """What an engineer would know, as keywords of a diagnosis."""
        return {
            "entity": experiment.entity,
            "start": self.noticed,
            "end": self.end,
            "prometheus": self.prometheus,
            "elasticsearch": self.elasticsearch,
            "changes": experiment.changes,
            "topology": experiment.topology,
        }


@contextmanager
def outage(
    names: Sequence[str], healthy: float, faulty: float, tell: Callable[[str], None], opensearch: str | None = None
) -> Iterator[Outage]:
    """Everything keeps running, faults included, until the block is left."""
    with ExitStack() as stack:
        if not opensearch:
            servers.opensearch_prefix()
        tell(f"Starting {' and '.join(names)}")
        experiments = [stack.enter_context(LABS[name]()) for name in names]
        tell("Starting OpenSearch and Prometheus")
        opensearch = opensearch or stack.enter_context(servers.opensearch()).url
        prometheus = stack.enter_context(monitored(experiments, opensearch))
        tell(f"Recording {healthy:g} s of health: {prometheus} and {opensearch}")
        time.sleep(healthy + SETTLING_SECONDS)
        for experiment in experiments:
            tell(f"Fault: {experiment.fault}")
            experiment.inject()
        # An alert fires a while after the onset.
        noticed = datetime.now(UTC) + timedelta(seconds=faulty / 3)
        tell(f"Letting it run for {faulty:g} s")
        time.sleep(faulty)
        end = datetime.now(UTC)
        time.sleep(2)
        yield Outage(experiments, prometheus, opensearch, noticed, end)
