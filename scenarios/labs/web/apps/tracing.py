"""OpenTelemetry, with its stock instrumentations. The OTEL_* variables name the service and the replica."""

import os

from flask import Flask
from opentelemetry import trace
from opentelemetry.exporter.otlp.json.file.trace_exporter import FileSpanExporter
from opentelemetry.instrumentation.flask import FlaskInstrumentor
from opentelemetry.instrumentation.logging import LoggingInstrumentor
from opentelemetry.instrumentation.psycopg import PsycopgInstrumentor
from opentelemetry.instrumentation.redis import RedisInstrumentor
from opentelemetry.instrumentation.requests import RequestsInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor


def instrument(app: Flask) -> None:
    # A provider that lives through gunicorn's fork swaps its `service.instance.id` for a random one. So the worker
    # makes its own, and the one here only tells log lines the service's name.
    LoggingInstrumentor().instrument(
        tracer_provider=TracerProvider(), set_logging_format=True, enable_log_auto_instrumentation=False
    )
    os.register_at_fork(after_in_child=_start_exporting)
    FlaskInstrumentor().instrument_app(app, excluded_urls="/metrics$")  # type: ignore[no-untyped-call]
    RequestsInstrumentor().instrument()
    PsycopgInstrumentor().instrument()
    RedisInstrumentor().instrument()


def _start_exporting() -> None:
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(FileSpanExporter(os.environ["SPANS_FILE"])))
    trace.set_tracer_provider(provider)
