"""Visitors, and their own record of what each request met."""

import random
import ssl
import threading
import time
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPException, HTTPSConnection
from urllib.parse import urlencode

from ops_rca_scenarios.labs.web.host import SITE, TLS
from ops_rca_scenarios.labs.web.truth import Harm

REQUESTS_A_SECOND = 4.0
SLOW_SECONDS = 0.5
_PAGES = {"/": 5, "/products": 28, "/search": 12, "/cart": 15, "/checkout": 20, "/account": 18, "/favicon.ico": 2}
_HEADERS = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64)", "Content-Type": "application/x-www-form-urlencoded"}


@dataclass(frozen=True)
class Visit:
    began: float
    page: str
    status: int  # 0 when no answer came
    seconds: float

    @property
    def failed(self) -> bool:
        return not 0 < self.status < 500


def harm(visits: list[Visit], since: float, until: float) -> Harm:
    within = [visit for visit in visits if since <= visit.began < until]
    slow = sum(visit.seconds > SLOW_SECONDS and not visit.failed for visit in within)
    return Harm(requests=len(within), failed=sum(visit.failed for visit in within), slow=slow)


class Load:
    """Arrivals are random and do not wait for answers, so a slow shop gets no less traffic."""

    def __init__(self) -> None:
        self.rate = REQUESTS_A_SECOND
        self.visits: list[Visit] = []
        self._tls = ssl.create_default_context(cafile=TLS / "ca.crt")

    def run(self) -> None:
        while True:
            time.sleep(random.expovariate(self.rate))
            threading.Thread(target=self._visit, daemon=True).start()

    def _visit(self) -> None:
        [page] = random.choices(list(_PAGES), list(_PAGES.values()))
        product = random.randint(1, 200)
        customer = urlencode({"customer": f"customer{random.randrange(300_000)}@example.com"})
        path = {
            "/products": f"/products/{product}",
            "/search": f"/search?q={random.choice(['lamp', 'chair', 'kettle', 'rug'])}",
            "/account": f"/account?{customer}",
        }.get(page, page)
        form = f"{customer}&product={product}" if page in ("/cart", "/checkout") else None
        began = time.time()
        try:
            with closing(HTTPSConnection(SITE, timeout=8, context=self._tls)) as connection:
                connection.request("POST" if form else "GET", path, form, _HEADERS)
                answer = connection.getresponse()
                answer.read()
                status = answer.status
        except (OSError, HTTPException):
            status = 0
        self.visits.append(Visit(began, page, status, time.time() - began))
