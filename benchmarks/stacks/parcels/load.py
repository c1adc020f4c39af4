"""The customers: Poisson traffic, and their own record of how each request went."""

import http.client
import json
import math
import random
import threading
import time
from collections import deque
from dataclasses import dataclass

from stack import PROBED_SHIPMENT

VISITS_PER_SECOND = 4.0
SLOW_SECONDS = 0.6
LABEL_DUE_SECONDS = 8


@dataclass(frozen=True)
class Outcome:
    timestamp: float
    failed: bool
    slow: bool


class Load:
    def __init__(self) -> None:
        self.factor = 1.0
        self.outcomes: list[Outcome] = []
        self.known = deque([PROBED_SHIPMENT], maxlen=300)
        threading.Thread(target=self._arrive, daemon=True).start()

    def harm(self, begin: float, end: float) -> dict[str, int]:
        chosen = [outcome for outcome in self.outcomes if begin <= outcome.timestamp < end]
        return {
            "requests": len(chosen),
            "failed": sum(outcome.failed for outcome in chosen),
            "slow": sum(outcome.slow and not outcome.failed for outcome in chosen),
        }

    def _arrive(self) -> None:
        while True:
            swing = 1 + 0.12 * math.sin(time.time() / 70)
            time.sleep(random.expovariate(VISITS_PER_SECOND * self.factor * swing))
            (visit,) = random.choices([self._track, self._quote, self._book], [45, 22, 33])
            threading.Thread(target=visit, daemon=True).start()

    def _track(self) -> None:
        mistyped = random.random() < 0.03
        number = f"PX{random.randrange(10**6)}" if mistyped else random.choice(self.known)
        self._call("GET", f"/v1/track/{number}", 404 if mistyped else 200)

    def _quote(self) -> None:
        mistyped = random.random() < 0.04
        self._call("POST", "/v1/quotes", 422 if mistyped else 200, new_parcel(4 if mistyped else 5))

    def _book(self) -> None:
        if answer := self._call("POST", "/v1/shipments", 201, new_parcel(5)):
            number = json.loads(answer)["id"]
            self.known.append(number)
            time.sleep(LABEL_DUE_SECONDS)
            self._call("GET", f"/v1/shipments/{number}", 200, must_hold=b"labelled")

    def _call(self, method: str, path: str, status: int, body: str | None = None, must_hold: bytes = b"") -> bytes:
        """Return the answer if it is the expected one, else nothing."""
        began = time.time()
        connection = http.client.HTTPConnection("parcels.example.com", timeout=8)
        try:
            connection.request(method, path, body)
            response = connection.getresponse()
            answer = response.read()
            good = response.status == status and must_hold in answer
        except (OSError, http.client.HTTPException):
            answer, good = b"", False
        finally:
            connection.close()
        self.outcomes.append(Outcome(began, not good, time.time() - began > SLOW_SECONDS))
        return answer if good else b""


def new_parcel(digits: int) -> str:
    postcode = random.randrange(10 ** (digits - 1), 10**digits)
    parcel: dict[str, object] = {"postcode": str(postcode), "grams": random.randrange(1, 40) * 250}
    if random.random() < 0.6:
        parcel["customs"] = {"contents": random.choice(["books", "clothing", "parts"])}
    return json.dumps(parcel)
