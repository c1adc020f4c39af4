"""The worker: takes each new claim off JetStream and approves or refers it."""

import asyncio
import json
import signal
import time

import nats
import psycopg
import runtime
from opentelemetry.exporter.prometheus import PrometheusMetricReader
from opentelemetry.sdk.metrics import MeterProvider
from prometheus_client import start_http_server

log = runtime.logger("assessor", "logfmt")
pool = runtime.database(2)
meter = MeterProvider(metric_readers=[PrometheusMetricReader()]).get_meter("assessor")
consumed = meter.create_counter("messaging.client.consumed.messages")
pending = meter.create_gauge("jetstream.consumer.num_pending")
duration = meter.create_histogram(
    "messaging.process.duration", unit="s", explicit_bucket_boundaries_advisory=[0.025, 0.1, 0.5, 2.5]
)


def decide(event):
    amount = event["amount"]["value"] if runtime.VERSION == "1.8.0" else event["amount"]
    status = "referred" if event["risk"] > 60 or amount > 4000 else "approved"
    with pool.connection() as db:
        db.execute("UPDATE claims SET status = %s WHERE id = %s", [status, event["claim_id"]])
    log.info("claim %d %s", event["claim_id"], status)


async def handle(message):
    began, labels = time.monotonic(), {"messaging.destination.name": message.subject}
    try:
        await asyncio.to_thread(decide, json.loads(message.data))
        await message.ack()
    except psycopg.Error as error:
        labels["error.type"] = type(error).__name__
        log.error("cannot record the decision, will retry: %s", error)
        await message.nak(delay=5)
    consumed.add(1, labels)
    duration.record(time.monotonic() - began, labels)


async def on_error(error):
    log.error("nats: %s", error)


async def main():
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    connection = await nats.connect("nats://nats:4222", error_cb=on_error, max_reconnect_attempts=-1)
    config = nats.js.api.ConsumerConfig(ack_wait=5)
    consumer = await connection.jetstream().pull_subscribe("claims.opened", "assessor", config=config)
    start_http_server(9464, runtime.BIND)
    log.info("version %s consuming claims.opened", runtime.VERSION)
    while not stop.is_set():
        try:
            pending.set((await consumer.consumer_info()).num_pending)
            for message in await consumer.fetch(1, timeout=1):
                await handle(message)
        except TimeoutError:
            continue
        except (nats.errors.Error, nats.js.errors.Error) as error:
            log.warning("fetch failed: %s", error)
            await asyncio.sleep(1)
    log.info("shutting down")
    await connection.close()


with pool:
    asyncio.run(main())
