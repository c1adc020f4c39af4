"""Registration of subscribers with the core. A handset that gets no answer asks again, so overload feeds itself."""

import numpy as np

from ops_rca_scenarios.recording import Traced, Values

SUBSCRIBERS = 400_000
CAPACITY = 500.0  # registrations a second
RETRY_SECONDS = 25.0
PATIENCE_SECONDS = 1_800.0


class Core(Traced):
    def __init__(self, arrivals: Values) -> None:
        super().__init__()
        self.arrivals = arrivals
        self.amf_running: Values = np.ones(len(arrivals))
        self.udm_running: Values = np.ones(len(arrivals))
        self.contexts_lost: Values = np.zeros(len(arrivals))  # the share of subscribers that must register anew

    def run(self, dt: float) -> None:
        waiting = 0.0
        for arrivals, amf, udm, lost in zip(
            self.arrivals.tolist(), self.amf_running, self.udm_running, self.contexts_lost, strict=True
        ):
            waiting += lost * (SUBSCRIBERS - waiting)
            asked = arrivals + waiting / RETRY_SECONDS
            # Turning a request away takes work too, and that work is lost to the requests that are let in.
            admitted = min(asked, max(0.1 * CAPACITY, CAPACITY - 0.05 * max(0, asked - CAPACITY))) * amf
            accepted = admitted * udm * 0.998
            waiting = max(0, waiting + (arrivals - accepted - waiting / PATIENCE_SECONDS) * dt)
            self.note(asked=asked, admitted=admitted, accepted=accepted, registered=SUBSCRIBERS - waiting)
            self.note(cpu=min(1, (admitted + 0.05 * (asked - admitted)) / CAPACITY))
