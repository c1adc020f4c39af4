"""What the shop's services share: logging, tracing, request metrics and connections."""

import os
import time
from typing import Any

import psycopg
import redis
from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_LATEST, Counter, Histogram, Info, generate_latest
from psycopg.rows import dict_row

from .tracing import instrument

REQUESTS = Counter("http_requests", "HTTP requests", ["method", "endpoint", "status"])
DURATION = Histogram("http_request_duration_seconds", "HTTP request duration", ["method", "endpoint"])


def create_app(name: str) -> Flask:
    app = Flask(name)
    instrument(app)
    Info("app", "The running release").info({"version": os.environ["VERSION"]})
    app.logger.info("Starting version %s", os.environ["VERSION"])

    @app.before_request
    def begin() -> None:
        g.began = time.monotonic()

    @app.after_request
    def measure(response: Response) -> Response:
        endpoint = request.url_rule.rule if request.url_rule else "unmatched"
        if endpoint != "/metrics":
            REQUESTS.labels(request.method, endpoint, response.status_code).inc()
            DURATION.labels(request.method, endpoint).observe(time.monotonic() - g.began)
        return response

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(), content_type=CONTENT_TYPE_LATEST)

    return app


def database() -> psycopg.Connection[dict[str, Any]]:
    """One connection a request: PgBouncer does the pooling."""
    return psycopg.connect(os.environ["DATABASE_URL"], connect_timeout=2, prepare_threshold=None, row_factory=dict_row)


def cache() -> redis.Redis:
    return redis.Redis.from_url(os.environ["REDIS_URL"], socket_timeout=1)
