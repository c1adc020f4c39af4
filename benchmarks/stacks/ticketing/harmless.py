"""Changes and events that hurt nobody."""

from changes import Operator


def web_release(op: Operator) -> None:
    op.deploy("web", "update translations")


def inventory_release(op: Operator) -> None:
    op.deploy("inventory", "list events in id order", ("title FROM events'", "title FROM events ORDER BY id'"))


def orders_release(op: Operator) -> None:
    op.deploy("orders", "show 25 orders in history", ("LIMIT 20", "LIMIT 25"))


def orders_dependencies(op: Operator) -> None:
    op.deploy("orders", "bump dependencies")


def worker_release(op: Operator) -> None:
    op.deploy("fulfilment", "new ticket footer")


def banner(op: Operator) -> None:
    op.configure("web", "Announce the New Year gala", "BANNER", "New Year gala on sale")


def cache_ttl(op: Operator) -> None:
    op.configure("inventory", "Cache event pages a little longer", "CACHE_TTL_SECONDS", "40")


def proxy_client_timeout(op: Operator) -> None:
    op.reload_proxy("Allow slower mobile clients", "timeout client 30s", "timeout client 45s")


def new_table(op: Operator) -> None:
    op.migrate("Migration 0057: add waitlist", "CREATE TABLE waitlist (event_id INT, customer_id INT)")


def sales_report(op: Operator) -> None:
    query = "SELECT event_id, SUM(total_cents) FROM orders WHERE id BETWEEN {} AND {} GROUP BY event_id; DO SLEEP(3);"
    op.stack.backoffice("".join(query.format(n * 60_000, n * 60_000 + 400_000) for n in range(22)))
