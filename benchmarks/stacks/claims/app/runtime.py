"""Logging, the database pool and the gRPC server that the Python services share."""

import json
import logging
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

NAME = sys.argv[-1]
VERSION = os.environ["VERSION"]
BIND = os.environ["BIND"]


class Structured(logging.Formatter):
    """Writes JSON or logfmt."""

    def __init__(self, style):
        super().__init__()
        self.style = style

    def format(self, record):
        fields = {"level": record.levelname.lower(), "logger": record.name, "pod": NAME, "msg": record.getMessage()}
        if record.exc_info:
            fields["exception"] = self.formatException(record.exc_info)
        if self.style == "json":
            return json.dumps(fields)
        return " ".join(f"{key}={json.dumps(value) if ' ' in value else value}" for key, value in fields.items())


def logger(name, style):
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)s [%(name)s] %(message)s")
    handler.setFormatter(plain if style == "plain" else Structured(style))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    return logging.getLogger(name)


def database(size):
    from prometheus_client import Gauge
    from psycopg_pool import ConnectionPool

    pool = ConnectionPool(
        os.environ["DATABASE_URL"],
        min_size=size,
        timeout=2,
        reconnect_timeout=4,
        kwargs={"autocommit": True, "prepare_threshold": None},
        open=True,
    )
    for stat in ("pool_max", "pool_size", "pool_available", "requests_waiting"):
        Gauge(f"psycopg_{stat}", stat).set_function(lambda stat=stat: pool.get_stats()[stat])
    return pool


def serve(register, servicer, log):
    import grpc
    from prometheus_client import start_http_server
    from py_grpc_prometheus.prometheus_server_interceptor import PromServerInterceptor

    interceptor = PromServerInterceptor(enable_handling_time_histogram=True)
    server = grpc.server(ThreadPoolExecutor(12), interceptors=[interceptor])
    register(servicer, server)
    server.add_insecure_port(f"{BIND}:50051")
    server.start()
    start_http_server(9464, BIND)
    log.info("version %s serving on %s:50051", VERSION, BIND)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    stop.wait()
    log.info("shutting down")
    server.stop(2).wait()
    os._exit(0)
