"""A shortened handler timeout makes a RabbitMQ consumer retry until the PostgreSQL that it shares is saturated."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from ops_rca_scenarios.labs.experiment import Experiment, app
from ops_rca_scenarios.labs.processes import (
    answers,
    as_user,
    free_port,
    hand_over,
    program,
    running,
    scratch,
    wait_until,
)
from ops_rca_scenarios.labs.servers import postgres

EDGES = [
    ("order-api", "rabbitmq"),
    ("order-consumer", "rabbitmq"),
    ("order-consumer", "postgres"),
    ("order-sync", "postgres"),
]


@contextmanager
def rabbitmq(port: int, metrics_port: int) -> Iterator[Path]:
    """Yields the log. Every listener, Erlang's own included, is on loopback."""
    # Debian's command in /usr/sbin is a wrapper that changes the user and the environment.
    binary, mapper_port = program("/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server"), free_port()
    with scratch() as folder:
        settings = {
            "listeners.tcp.1": f"127.0.0.1:{port}",
            "prometheus.tcp.ip": "127.0.0.1",
            "prometheus.tcp.port": metrics_port,
            "prometheus.return_per_object_metrics": "true",
            "collect_statistics_interval": 1000,
        }
        (folder / "rabbitmq.conf").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))
        (folder / "plugins").write_text("[rabbitmq_prometheus].")
        hand_over(folder, "nobody")
        env = {
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "RABBITMQ_NODENAME": "lab@localhost",
            "RABBITMQ_CONF_ENV_FILE": str(folder / "none"),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder),
            "RABBITMQ_LOGS": "-",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "ERL_EPMD_PORT": str(mapper_port),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-kernel inet_dist_use_interface {127,0,0,1} -start_epmd false",
        }
        log, mapper = folder / "rabbitmq.log", [program("epmd"), "-address", "127.0.0.1", "-port", str(mapper_port)]
        with running(mapper, folder / "epmd.log"), running([*as_user("nobody"), binary], log, env) as process:
            wait_until(lambda: b"Server startup complete" in log.read_bytes(), process, log)
            yield log


@contextmanager
def retry_storm() -> Iterator[Experiment]:
    exporter = program("prometheus-postgres-exporter", "postgres_exporter")
    with ExitStack() as stack:
        folder = stack.enter_context(scratch())
        experiment = Experiment(
            folder,
            title="order-sync is running late",
            entity="order-sync",
            fault="order-consumer's handler timeout is cut to 400 ms, and its retries saturate the shared database",
            cause="order-consumer",
            mechanism="retry_storm",
        )
        experiment.set_topology([{"from": source, "to": target} for source, target in EDGES])
        database = stack.enter_context(postgres(log_lock_waits="on", deadlock_timeout="500ms", log_line_prefix=""))
        broker, broker_metrics = free_port(), free_port()
        experiment.logs = {"postgres": database.log, "rabbitmq": stack.enter_context(rabbitmq(broker, broker_metrics))}
        experiment.targets.append(("rabbitmq", broker_metrics))
        settings = folder / "consumer.json"

        def set_timeout(milliseconds: int) -> None:
            draft = settings.with_suffix(".new")
            draft.write_text(json.dumps({"handler_timeout_ms": milliseconds}))
            draft.replace(settings)

        set_timeout(5000)
        ports = {entity: free_port() for entity in ("postgres", "order-api", "order-consumer", "order-sync")}
        commands = {
            "postgres": [exporter, f"--web.listen-address=127.0.0.1:{ports['postgres']}"],
            "order-consumer": app("orders", "consume", ports["order-consumer"], broker, database.url, settings),
            "order-sync": app("orders", "sync", ports["order-sync"], database.url),
            "order-api": app("orders", "publish", ports["order-api"], broker),
        }
        for entity, command in commands.items():
            log, url = folder / f"{entity}.log", f"http://127.0.0.1:{ports[entity]}/metrics"
            process = stack.enter_context(
                running(command, log, {"DATA_SOURCE_NAME": f"{database.url}?sslmode=disable"})
            )
            wait_until(partial(answers, url), process, log)
            experiment.logs.setdefault(entity, log)
            experiment.targets.append((entity, ports[entity]))

        def inject() -> None:
            experiment.record_change(
                "order-api", "deploy", "Deploy order-api 2.5.0", "- version: 2.4.3\n+ version: 2.5.0"
            )
            diff = "- handler_timeout_ms: 5000\n+ handler_timeout_ms: 400"
            experiment.record_change("order-consumer", "config", "Update consumer settings", diff)
            set_timeout(400)

        experiment.inject = inject
        yield experiment
