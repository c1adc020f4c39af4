"""The faults and healthy windows. Each is a generator: it injects, yields while the case runs, then repairs."""

import itertools
import signal
import threading
import time
from dataclasses import dataclass

from stack import ADDRESS, STATE, append, connect, put, sh, sql, write_routes

SCENARIOS = {}
PATCH = itertools.count(1)
ERRORS = "Gateway 5xx rate is above 5%"
SLOW = "API p95 latency is above 1 s"
SUBMIT = "Claim submission success rate is below its objective"
UPLOAD = "Document upload success rate is below its objective"
DECIDE = "Claims are waiting too long for a decision"


@dataclass
class Scenario:
    play: object
    title: str
    entity: str | None
    causes: tuple
    quote: str | None


def scenario(title, entity, *causes, quote=None):
    def register(play):
        SCENARIOS[play.__name__] = Scenario(play, title, entity, causes, quote)
        return play

    return register


def change(entity, kind, summary, diff=None, guilty=False):
    append("changes", entity=entity, kind=kind, summary=summary, diff=diff, guilty=guilty)


def bad_rollout(stack, entity, kind, summary, **env):
    current = next(program.env for program in stack.values() if program.entity == entity)
    change(entity, kind, summary, "\n".join(f"-{k}={current[k]}\n+{k}={v}" for k, v in env.items()), guilty=True)
    before = stack.roll(entity, **env)
    yield
    change(entity, "rollback", f"Roll back {entity} to its previous revision")
    stack.roll(entity, **before)


def bad_sql(kind, summary, statements, repair):
    change("postgres", kind, summary, "\n".join(f"+{statement};" for statement in statements), guilty=True)
    sql(*statements)
    yield
    change("postgres", "rollback", "Revert the last database change")
    sql(*repair)


def bad_routes(summary, diff, **settings):
    change("gateway", "config", summary, diff, guilty=True)
    write_routes(**settings)
    yield
    change("gateway", "rollback", "Restore the previous route table")
    write_routes()


def outage(program, how=signal.SIGKILL):
    program.stop(how)
    yield
    program.start().ready()


def freeze(program):
    program.process.send_signal(signal.SIGSTOP)
    yield
    program.process.send_signal(signal.SIGCONT)


def vendor(mood):
    put("vendor", mood)
    yield
    put("vendor", "well")


def run_job(stack, mode):
    job = stack["reserves"]
    job.process.wait()
    job.env["MODE"] = mode
    job.start()
    job.env["MODE"] = "totals"
    yield
    job.stop()


def harmless(stack, what):
    """Make a real change that hurts nobody."""
    patch = next(PATCH)
    releases = {
        "claims-api": ("5.2", ["reword the validation messages", "update dependencies"]),
        "policy": ("2.8", ["rebuild on the new base image", "tidy the product descriptions"]),
        "assessor": ("1.7", ["update the referral letter", "bump the NATS client"]),
    }
    if what in releases:
        series, notes = releases[what]
        old = next(program.env["VERSION"] for program in stack.values() if program.entity == what)
        new = f"{series}.{patch}"
        change(what, "deploy", f"Deploy {what} {new}: {notes[patch % 2]}", f"-VERSION={old}\n+VERSION={new}")
        stack.roll(what, VERSION=new)
    elif what == "gateway":
        change(what, "config", f"Advertise API revision {patch + 1} to clients", f"+x-api-revision: {patch + 1}")
        write_routes(header=str(patch + 1))
    elif what == "postgres":
        statement = f"ALTER SYSTEM SET autovacuum_naptime = {60 + 15 * patch}"
        change(what, "config", f"Run autovacuum every {60 + 15 * patch} s", f"+{statement};")
        sql(statement, "SELECT pg_reload_conf()")
    elif what == "migration":
        statement = f"ALTER TABLE claims ADD COLUMN note_{patch} text"
        change("postgres", "migration", f"Migration 01{patch:02}: add a handler's note to claims", f"+{statement};")
        sql(statement)
    else:
        raise ValueError(what)


@scenario(ERRORS, "gateway", "policy", quote="'travel'")
def policy_bad_release(stack):
    yield from bad_rollout(stack, "policy", "deploy", "Deploy policy 2.9.0: banded excess", VERSION="2.9.0")


@scenario(ERRORS, "claims-api", "ledger", quote="couldn't get a connection")
def ledger_connection_leak(stack):
    yield from bad_rollout(stack, "ledger", "deploy", "Deploy ledger 3.5.0: faster claim lists", VERSION="3.5.0")


@scenario(ERRORS, "gateway", "claims-api", quote="heap out of memory")
def api_memory_leak(stack):
    yield from bad_rollout(stack, "claims-api", "deploy", "Deploy claims-api 5.3.0: audit trail", VERSION="5.3.0")


@scenario(DECIDE, None, "assessor", quote="object is not subscriptable")
def worker_crash_loop(stack):
    yield from bad_rollout(stack, "assessor", "deploy", "Deploy assessor 1.8.0: other currencies", VERSION="1.8.0")


@scenario(SUBMIT, "claims-api", "claims-api", quote="ECONNREFUSED")
def api_wrong_port(stack):
    yield from bad_rollout(stack, "claims-api", "config", "Move to the shared Helm values", FRAUD_ADDR="fraud:50052")


@scenario(UPLOAD, "gateway", "documents", quote="bucket does not exist")
def documents_wrong_bucket(stack):
    summary = "Follow the storage naming standard"
    yield from bad_rollout(stack, "documents", "config", summary, S3_BUCKET="prod-claim-documents")


@scenario(SUBMIT, "claims-api", "fraud", quote="401 Unauthorized")
def fraud_wrong_key(stack):
    yield from bad_rollout(stack, "fraud", "config", "Read secrets from the new vault", REGISTER_KEY="test-example")


@scenario(SLOW, "gateway", "fraud")
def fraud_cpu_limit(stack):
    change("fraud", "config", "Right-size resources from last week's usage", "+limits.cpu: 10m", guilty=True)
    stack["fraud"].limit_cpu(0.01)
    yield
    change("fraud", "rollback", "Restore the previous resources")
    stack["fraud"].limit_cpu(None)


@scenario("Gateway 4xx rate is above 15%", "gateway", "gateway", quote="404 NR")
def gateway_route_typo(stack):
    diff = "-prefix: /v1/documents/\n+prefix: /v1/document/"
    yield from bad_routes("Generate the routes from the OpenAPI file", diff, documents="/v1/document/")


@scenario("API success rate is below its objective", None, "gateway", quote="429 RL")
def gateway_rate_limit(stack):
    diff = "-max_tokens: 200\n-tokens_per_fill: 200\n+max_tokens: 1\n+tokens_per_fill: 1"
    yield from bad_routes("Protect the API from scrapers", diff, per_second=1)


@scenario(SLOW, "claims-api", "postgres")
def index_dropped(stack):
    yield from bad_sql(
        "migration",
        "Migration 0131: drop unused indexes",
        ["DROP INDEX premiums_policy_id_idx"],
        ["CREATE INDEX premiums_policy_id_idx ON premiums (policy_id)"],
    )


@scenario(ERRORS, "claims-api", "postgres", quote="does not exist")
def column_renamed(stack):
    yield from bad_sql(
        "migration",
        "Migration 0132: align names with the data dictionary",
        ["ALTER TABLE policies RENAME holder TO policyholder"],
        ["ALTER TABLE policies RENAME policyholder TO holder"],
    )


@scenario(SUBMIT, "gateway", "postgres", quote="read-only transaction")
def database_read_only(stack):
    sql("ALTER SYSTEM SET default_transaction_read_only = on", "SELECT pg_reload_conf()")
    yield
    sql("ALTER SYSTEM RESET default_transaction_read_only", "SELECT pg_reload_conf()")


@scenario(ERRORS, "gateway", "postgres", "policy", quote="password authentication failed")
def password_rotated(stack):
    change("postgres", "config", "Quarterly rotation of service credentials", guilty=True)
    sql(
        "ALTER ROLE policy PASSWORD 'rotated'",
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'policy'",
    )
    yield
    change("postgres", "rollback", "Restore the previous credentials")
    sql("ALTER ROLE policy PASSWORD 'example'")
    stack.roll("policy")


@scenario(ERRORS, "gateway", "postgres", quote="Connection refused")
def database_down(stack):
    yield from outage(stack["postgres"], signal.SIGQUIT)
    time.sleep(2)
    for entity in ("ledger", "assessor", "policy"):
        stack.roll(entity)


@scenario(SLOW, "claims-api", "postgres", quote="still waiting for")
def forgotten_transaction(stack):
    with connect() as db:
        db.execute("BEGIN")
        db.execute("SELECT count(*) FROM policies")
        vacuum = threading.Thread(target=sql, args=["VACUUM FULL policies"])
        vacuum.start()
        yield
        db.execute("ROLLBACK")
    vacuum.join()


@scenario(ERRORS, "claims-api", "reserves", "postgres", quote="still waiting for")
def job_locks_claims(stack):
    change("reserves", "job", "Year-end restatement of reserves", guilty=True)
    yield from run_job(stack, "restate")


@scenario(SUBMIT, "claims-api", "nats", quote="Connect call failed")
def broker_killed(stack):
    yield from outage(stack["nats"])


@scenario(ERRORS, "gateway", "ledger", quote="ECONNREFUSED")
def ledger_killed(stack):
    yield from outage(stack["ledger"])


@scenario(UPLOAD, "documents", "minio", "claims-host-1", quote="minimum free drive threshold")
def object_store_full(stack):
    sh("cat /dev/zero >minio/backup.tar 2>/dev/null || true")
    yield
    (STATE / "minio/backup.tar").unlink()


@scenario(SLOW, "gateway", "minio")
def object_store_hung(stack):
    yield from freeze(stack["minio"])


@scenario(ERRORS, "claims-api", "policy", quote="DEADLINE_EXCEEDED")
def policy_replica_hung(stack):
    yield from freeze(stack["policy-2"])


@scenario(DECIDE, None, "assessor")
def worker_hung(stack):
    yield from freeze(stack["assessor"])


@scenario(SLOW, "gateway", "ledger")
def ledger_packet_loss(stack):
    drop = "numgen random mod 100 < 30 drop"
    rules = "".join(f"ip {end}addr {ADDRESS['ledger']} tcp {end}port {{ 50051, 9464 }} {drop}\n" for end in "sd")
    put("loss.nft", f"table ip loss {{\nchain input {{\ntype filter hook input priority 0\n{rules}}}\n}}\n")
    sh("nft -f loss.nft")
    yield
    sh("nft delete table ip loss")
    stack.roll("ledger")


@scenario(SLOW, "claims-api", "lossregister", quote="Read timed out")
def vendor_slow(stack):
    yield from vendor("slow")


@scenario(SUBMIT, "gateway", "lossregister", quote="503 Service Unavailable")
def vendor_failing(stack):
    yield from vendor("failing")


@scenario(SUBMIT, "claims-api", "lossregister", quote="certificate has expired")
def vendor_certificate(stack):
    yield from vendor("expired")


@scenario(ERRORS, "gateway")
def healthy_quiet(stack):
    yield


@scenario(SUBMIT, "claims-api")
def healthy_deploy(stack):
    harmless(stack, "policy")
    yield


@scenario(SLOW, "gateway")
def healthy_double_traffic(stack):
    put("rate", "3.4")
    yield
    put("rate", "1.7")


@scenario(SLOW, "claims-api")
def healthy_job(stack):
    change("reserves", "job", "Extract reserves for the actuaries")
    yield from run_job(stack, "extract")


@scenario(DECIDE, None)
def healthy_migration(stack):
    harmless(stack, "migration")
    yield


@scenario(ERRORS, "claims-api")
def healthy_after_repair(stack):
    yield


@scenario(UPLOAD, "gateway")
def healthy_config(stack):
    harmless(stack, "gateway")
    yield
