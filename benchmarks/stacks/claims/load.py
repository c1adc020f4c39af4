"""Customers arriving at random. Appends the outcome of each visit to /srv/out/visits.jsonl."""

import http.client
import json
import random
import threading
import time
from pathlib import Path

SLOW_SECONDS = 1.0
DECISION_SECONDS = 6


class Visit:
    def __init__(self):
        self.outcome = {"time": time.time(), "failed": False, "slow": False}

    def ask(self, method, path, body=None, kind="application/json", expect=200):
        began = time.monotonic()
        connection = http.client.HTTPConnection("gateway", timeout=8)
        try:
            headers = {"User-Agent": "claims-app/7.2"} | ({"Content-Type": kind} if body else {})
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            data = reply.read()
            answer = json.loads(data) if reply.status == expect else None
        except (OSError, ValueError, http.client.HTTPException):
            answer = None
        finally:
            connection.close()
        self.outcome["failed"] |= answer is None
        self.outcome["slow"] |= time.monotonic() - began > SLOW_SECONDS
        return answer

    def view_policy(self):
        self.ask("GET", f"/v1/policies/{random.randint(1, 20000)}")

    def mistype_policy(self):
        self.ask("GET", f"/v1/policies/{random.randint(30000, 90000)}", expect=404)

    def list_claims(self):
        self.ask("GET", f"/v1/policies/{random.randint(1, 20000)}/claims")

    def send_photo(self):
        self.ask("PUT", f"/v1/documents/{random.randint(1, 10000)}", random.randbytes(24000), "image/jpeg", 201)

    def make_claim(self):
        body = json.dumps({"policyId": random.randint(1, 20000), "amount": random.randint(300, 5000)})
        if claim := self.ask("POST", "/v1/claims", body, expect=201):
            time.sleep(DECISION_SECONDS)
            if claim := self.ask("GET", f"/v1/claims/{claim['id']}"):
                self.outcome["slow"] |= claim["status"] == "open"

    def run(self):
        kinds = [self.view_policy, self.mistype_policy, self.list_claims, self.send_photo, self.make_claim]
        random.choices(kinds, [28, 2, 20, 20, 30])[0]()
        self.outcome["ended"] = time.time()
        with Path("/srv/out/visits.jsonl").open("a") as out:
            out.write(json.dumps(self.outcome) + "\n")


while True:
    time.sleep(random.expovariate(float(Path("/srv/state/rate").read_text())))
    threading.Thread(target=Visit().run, daemon=True).start()
