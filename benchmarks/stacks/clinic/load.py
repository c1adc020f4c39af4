"""Patients' traffic, with a record of how each request ended."""

import http.client
import json
import math
import random
import threading
import time

from journal import Journal

RATE = 5.0
MIX = {"slots": 26, "chart": 24, "book": 20, "appointments": 12, "upload": 11, "home": 5, "stray": 2}


def request_for(route: str) -> tuple[str, str, object]:
    patient = random.randint(1, 20_150)  # A few of these do not exist.
    old_client = "?date=today" if random.random() < 0.04 else ""
    return {
        "slots": ("GET", f"/doctors/{random.randint(1, 40)}/slots{old_client}", None),
        "chart": ("GET", f"/patients/{patient}/chart", None),
        "book": ("POST", "/appointments", {"patient": patient, "slot": random.randint(1, 8960)}),
        "appointments": ("GET", f"/patients/{patient}/appointments", None),
        "upload": ("POST", f"/patients/{patient}/documents", {"text": "referral " * 300}),
        "home": ("GET", "/", None),
        "stray": ("GET", random.choice(["/favicon.ico", "/robots.txt"]), None),
    }[route]


class Load:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.factor = 1.0
        self.last_failure = 0.0

    def run(self) -> None:
        """Send requests at Poisson times, with a slow swing in rate. Never returns."""
        while True:
            time.sleep(random.expovariate(RATE * self.factor * (1 + 0.1 * math.sin(time.time() / 70))))
            route = random.choices(list(MIX), list(MIX.values()))[0]
            threading.Thread(target=self.visit, args=(route,), daemon=True).start()

    def visit(self, route: str) -> None:
        method, path, body = request_for(route)
        began = time.time()
        connection = http.client.HTTPConnection("clinic.example.org", timeout=15)
        try:
            connection.request(method, path, json.dumps(body) if body else None, {"Content-Type": "application/json"})
            response = connection.getresponse()
            response.read()
            status = response.status
        except (OSError, http.client.HTTPException):
            status = 599
        finally:
            connection.close()
        if status >= 500:
            self.last_failure = time.time()
        self.journal.add("requests", at=began, route=route, status=status, seconds=time.time() - began)
