"""Loans, renewals and shelf counts."""

import logging
import os
import sqlite3
import time
from contextlib import closing

from aiohttp import web
from prometheus_client import Counter, Histogram, generate_latest

VERSION, LOAN_DAYS = os.environ["VERSION"], int(os.environ["LOAN_DAYS"])
REQUESTS = Counter("aiohttp_requests", "Requests", ["endpoint", "status"])
SECONDS = Histogram("aiohttp_request_duration_seconds", "Duration", ["endpoint"], buckets=[0.01, 0.1, 0.5, 2])
KEPT = []


def query(sql, *values):
    path = "/srv/library/loans/loans.db"
    if VERSION == "1.10.0":
        KEPT.extend(sqlite3.connect(path) for _ in range(3))
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(sql, values).fetchall()


@web.middleware
async def measure(request, handler):
    began, status = time.monotonic(), 500
    try:
        response = await handler(request)
        status = response.status
        return response
    finally:
        if handler is not metrics:
            REQUESTS.labels(handler.__name__, status).inc()
            SECONDS.labels(handler.__name__).observe(time.monotonic() - began)


async def copies(request):
    [[lent]] = query("SELECT count(*) FROM loans WHERE book = ?", request.match_info["book"])
    return web.json_response({"available": max(0, 3 - lent)})


async def loans(request):
    card = request.match_info["card"]
    if request.method == "POST":
        query("UPDATE loans SET due = ? WHERE card = ?", time.time() + LOAN_DAYS * 86400, card)
    return web.json_response({"loans": query("SELECT book, due FROM loans WHERE card = ?", card), "fines": 0})


async def metrics(_):
    return web.Response(text=generate_latest().decode())


logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(name)s %(message)s")
app = web.Application(middlewares=[measure])
app.add_routes(
    [web.get("/copies/{book}", copies), web.route("*", "/loans/{card}", loans), web.get("/metrics", metrics)]
)
logging.info("circulation %s starting", VERSION)
web.run_app(app, host="127.0.20.30", port=8000, reuse_port=True, print=None, access_log_format='%a "%r" %s %b %Tf')
