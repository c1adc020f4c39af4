"""A publisher, a queue consumer and a sync job. The last two take the same lock in one database."""

import json
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

import pika  # type: ignore[import-untyped,unused-ignore]
import psycopg
from prometheus_client import Counter, Gauge, Summary

from ops_rca_scenarios.labs.apps.service import every, log, serve_metrics

QUEUE = "orders"
POOL_SIZE = 30
BOOK = "SELECT pg_advisory_xact_lock(1), pg_sleep(0.03)"


def channel_to(port: str) -> Any:
    channel = pika.BlockingConnection(pika.ConnectionParameters("127.0.0.1", int(port), heartbeat=0)).channel()
    channel.queue_declare(QUEUE, durable=True)
    return channel


def publish(broker: str) -> None:
    channel, published = channel_to(broker), Counter("messages_published", "", ["queue"]).labels(QUEUE)
    for order in every(0.2):
        channel.basic_publish("", QUEUE, json.dumps({"id": order, "large": order % 5 == 0}))
        published.inc()
        if order % 10 == 0:
            log("INFO", f"published orders up to {order}")


def consume(broker: str, database: str, settings: str) -> None:
    """A message whose handler is late is put back at once, while its query goes on in the database."""
    channel, workers = channel_to(broker), ThreadPoolExecutor(POOL_SIZE)
    idle: LifoQueue[psycopg.Connection[Any]] = LifoQueue()
    processed = Counter("messages_processed", "", ["queue"]).labels(QUEUE)
    retries = Counter("message_retries", "", ["queue"]).labels(QUEUE)

    def store(order: dict[str, Any]) -> None:
        try:
            connection = idle.get_nowait()
        except Empty:
            connection = psycopg.connect(database, autocommit=True, application_name="order-consumer")
        connection.execute(BOOK)
        if order["large"]:
            connection.execute("SELECT pg_sleep(0.6)")
        idle.put(connection)

    def settle(tag: int, order: dict[str, Any], work: Future[None], began: float, timeout: float) -> None:
        taken = time.monotonic() - began
        if work.done() and not work.exception():
            channel.basic_ack(tag)
            processed.inc()
            log("INFO", f"processed order {order['id']} in {taken * 1000:.0f} ms")
        elif work.done() or taken >= timeout:
            work.cancel()
            channel.basic_nack(tag, requeue=True)
            retries.inc()
            log("WARN", f"handler timed out after {timeout * 1000:.0f} ms for order {order['id']}, requeueing")
        else:
            channel.connection.call_later(0.05, partial(settle, tag, order, work, began, timeout))

    def receive(_channel: object, delivery: Any, _properties: object, body: bytes) -> None:
        order, timeout = json.loads(body), json.loads(Path(settings).read_text())["handler_timeout_ms"] / 1000
        settle(delivery.delivery_tag, order, workers.submit(store, order), time.monotonic(), timeout)

    channel.basic_qos(prefetch_count=40)
    channel.basic_consume(QUEUE, receive)
    channel.start_consuming()


def sync(database: str) -> None:
    """Copy one batch for each second of the clock."""
    connection = psycopg.connect(database, autocommit=True, application_name="order-sync")
    lag, waits = Gauge("sync_lag_seconds", ""), Summary("db_query_duration_seconds", "")
    due = time.time()
    lag.set_function(lambda: max(time.time() - due, 0))
    while True:
        time.sleep(max(due - time.time(), 0))
        for _ in range(3):
            with waits.time():
                connection.execute(BOOK)
        behind, due = time.time() - due, due + 1
        if behind > 2:
            log("ERROR", f"batch is late by {behind:.1f} s: timed out waiting for the database")
        else:
            log("INFO", f"batch complete in {behind * 1000:.0f} ms")


if __name__ == "__main__":
    role, metrics_port, *arguments = sys.argv[1:]
    serve_metrics(metrics_port)
    roles: dict[str, Callable[..., None]] = {"publish": publish, "consume": consume, "sync": sync}
    roles[role](*arguments)
