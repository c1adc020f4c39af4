"""Riders. Each visit is noted as ok, slow or failed."""

import json
import math
import random
import threading
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException

from stack import MEMBERS, STATIONS

RATE, SLOW, RECEIPT_WAIT = 3, 0.25, 6


class Load:
    def __init__(self, stack):
        self.stack, self.factor, self.running = stack, 1, True
        threading.Thread(target=self.arrive, daemon=True).start()

    def arrive(self):
        while self.running:
            time.sleep(random.expovariate(RATE * self.factor * (1 + 0.12 * math.sin(time.time() / 37))))
            threading.Thread(target=self.visit, daemon=True).start()

    def ask(self, path, body=None, expected=200):
        with closing(HTTPConnection(self.stack.ip, 24000, timeout=6)) as http:
            http.request(
                "POST" if body else "GET", path, body and json.dumps(body), {"Content-Type": "application/json"}
            )
            reply = http.getresponse()
            text = reply.read()
        if reply.status != expected:
            raise HTTPException(reply.status)
        return json.loads(text)

    def visit(self):
        began, member, ride = time.time(), random.randrange(MEMBERS), None
        kind = random.choices(["station", "nearby", "history", "ride", "stale_link"], [26, 26, 18, 28, 2])[0]
        try:
            if kind == "station":
                self.ask(f"/stations/{int(STATIONS * random.random() ** 3)}")
            elif kind == "nearby":
                self.ask(f"/stations/nearby?x={random.uniform(0, 100):.2f}")
            elif kind == "history":
                self.ask(f"/members/{member}/rides")
            elif kind == "stale_link":
                self.ask(f"/stations/{random.randrange(500, 600)}", expected=404)
            else:
                order = {"member": member, "bike": random.randrange(900), "gps": [0.12345] * random.randrange(250)}
                ride = self.ask("/rides", order, 201)["id"]
            outcome = "slow" if time.time() - began > SLOW else "ok"
            if ride:
                time.sleep(RECEIPT_WAIT)
                outcome = outcome if "fare" in self.ask(f"/rides/{ride}") else "failed"
        except (OSError, ValueError, HTTPException):
            outcome = "failed"
        self.stack.note("visits", began=began, outcome=outcome)
