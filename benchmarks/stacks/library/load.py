"""Patrons, arriving at random. Their record of each visit decides whether a case is kept."""

import math
import random
import threading
import time
from http.client import HTTPException
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

WORDS = ["river", "winter", "garden", "secret", "night", "house", "stone", "island", "queen", "letter", "storm", "road"]
BOOKS, CARDS = 20_000, range(1000, 1400)
VISITS_PER_SECOND, SLOW, PATIENCE = 2.2, 0.7, 6


def steps():
    """Return the requests of one visit, as (path, form, expected status)."""
    draw, card = random.random(), random.choice(CARDS)
    if draw < 0.38:
        return [(f"/search?q={random.choice(WORDS)}", None, 200)]
    if draw < 0.68:
        return [(f"/title?id={random.randint(1, BOOKS)}", None, 200)]
    if draw < 0.70:
        return [("/favicon.ico", None, 404)]
    if draw < 0.72:
        return [("/login", f"card={card}&pin=0".encode(), 401)]
    signed_in = [("/login", f"card={card}&pin=pin{card}".encode(), 200), ("/account", None, 200)]
    return [*signed_in, ("/renew", b"", 200)] if draw > 0.84 else signed_in


class Load:
    def __init__(self, note):
        self.note, self.factor = note, 1
        threading.Thread(target=self.arrive, daemon=True).start()

    def arrive(self):
        while True:
            time.sleep(random.expovariate(VISITS_PER_SECOND * self.factor * (1 + 0.1 * math.sin(time.time() / 45))))
            threading.Thread(target=self.visit, daemon=True).start()

    def visit(self):
        began, outcome, browser = time.time(), "ok", build_opener(ProxyHandler({}), HTTPCookieProcessor())
        for path, form, expected in steps():
            asked = time.time()
            try:
                with browser.open(f"http://library.example.org{path}", form, PATIENCE) as response:
                    response.read()
                    status = response.status
            except (OSError, HTTPException) as error:
                status = getattr(error, "code", None)
            if status != expected:
                outcome = "failed"
                break
            if time.time() - asked > SLOW:
                outcome = "slow"
        self.note("visits", began=began, ended=time.time(), outcome=outcome, page=path.split("?")[0], status=status)
