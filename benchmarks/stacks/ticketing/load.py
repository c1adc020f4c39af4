"""Customers: Poisson traffic through the front door, and a record of what each one got."""

import http.client
import json
import math
import random
import threading
import time
from typing import NamedTuple

from layout import Address

RATE = 4.0
MIX = {"listing": 25, "event": 22, "seats": 22, "checkout": 17, "account": 12, "stray": 2}
TICKET_PATIENCE = 6
SLOW = 0.25


class Visit(NamedTuple):
    began: float
    action: str
    ok: bool
    seconds: float


class Load:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.factor = 1.0
        self.visits: list[Visit] = []
        self.stopped = threading.Event()
        threading.Thread(target=self.run, daemon=True).start()

    def run(self) -> None:
        while not self.stopped.wait(random.expovariate(RATE * self.factor * (1 + 0.1 * math.sin(time.time() / 70)))):
            action = random.choices(list(MIX), list(MIX.values()))[0]
            threading.Thread(target=self.visit, args=(action,), daemon=True).start()

    def request(self, action: str, path: str, order: dict[str, object] | None = None) -> bytes | None:
        """Record one request, and return its body if it was a success."""
        began, status, body = time.time(), 599, b""
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "Mozilla/5.0",
            "X-Customer-Id": str(random.randint(1, 400)),
        }
        connection = http.client.HTTPConnection(*self.address, timeout=15)
        try:
            connection.request("POST" if order else "GET", path, json.dumps(order) if order else None, headers)
            reply = connection.getresponse()
            status, body = reply.status, reply.read()
        except (OSError, http.client.HTTPException):
            pass
        finally:
            connection.close()
        self.visits.append(Visit(began, action, status < 500, time.time() - began))
        return body if status < 300 else None

    def visit(self, action: str) -> None:
        event = random.randint(1, 24)
        if action == "checkout":
            self.buy(event)
            return
        paths = {
            "listing": "/events?page=1" if random.random() < 0.04 else "/events",
            "event": f"/events/{event}",
            "seats": f"/events/{event}/seats",
            "account": "/account/orders",
            "stray": random.choice(["/favicon.ico", "/robots.txt"]),
        }
        self.request(action, paths[action])

    def buy(self, event: int) -> None:
        order = {"eventId": event, "section": random.choice("ABCDEF"), "quantity": random.randint(1, 4)}
        if random.random() < 0.3:
            order["promo"] = {"code": "WINTER"}
        if not (placed := self.request("checkout", "/checkout", order)):
            return
        time.sleep(TICKET_PATIENCE)
        if state := self.request("status", f"/orders/{json.loads(placed)['id']}"):
            self.visits.append(Visit(time.time(), "ticket", json.loads(state)["status"] == "issued", 0))

    def harm(self, since: float, until: float) -> dict[str, int]:
        """Count the visits, those that failed (or found no ticket), and those that were slow."""
        visits = [visit for visit in self.visits if since <= visit.began < until]
        return {
            "visits": len(visits),
            "failed": sum(not visit.ok for visit in visits),
            "slow": sum(visit.ok and visit.seconds > SLOW for visit in visits),
        }
