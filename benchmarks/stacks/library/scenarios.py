"""The faults and the healthy windows. Each is a context manager that injects, then repairs."""

import signal
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass

from stack import shell

HOST, VENDOR = "lib-host-1", "coverart"
SEARCH, TITLE, SIGN_IN = "Catalogue search is failing", "Title pages are failing", "Patrons cannot sign in"
ACCOUNT, ERRORS, SLOW = "Patrons cannot see their loans", "Library site error rate is high", "Library site is slow"


@dataclass
class Scenario:
    title: str
    culprits: list[str]
    inject: Callable
    quote: str | None = None
    guilty: str | None = None


def edited(title, quote, entity, kind, summary, file, old, new):
    @contextmanager
    def inject(stack):
        stack.edit(entity, kind, summary, file, old, new)
        yield
        stack.edit(entity, "rollback", f"Revert: {summary}", file, new, old)

    return Scenario(title, [entity], inject, quote, summary)


def acted(title, quote, culprits, do, undo, change=None):
    """`do` and `undo` are shell commands, or functions of the stack. `change` is (entity, kind, summary)."""

    @contextmanager
    def inject(stack):
        if change:
            stack.note("changes", entity=change[0], kind=change[1], summary=change[2])
        do(stack) if callable(do) else shell(do)
        yield
        if change and culprits:
            stack.note("changes", entity=change[0], kind="rollback", summary=f"Revert: {change[2]}")
        undo(stack) if callable(undo) else shell(undo)

    return Scenario(title, culprits, inject, quote, change[2] if change and culprits else None)


def drop(match):
    chain = "add table ip f; add chain ip f in { type filter hook input priority 0; }"
    return f"nft '{chain}; add rule ip f in {match} drop'"


def set_password(password):
    admin = "-x -H ldaps://ldap.library.internal -D cn=admin,dc=library -w example-admin"
    return f"ldappasswd {admin} -s {password} cn=opac,dc=library"


def renew_certificate(stack):
    stack.issue_ldap_certificate()
    stack.restart("openldap")


def traffic(factor):
    return lambda stack: setattr(stack.load, "factor", factor)


def export_job(stack):

    stack.spawn("catalog", "python3 app/marc_export.py")


# The arguments of Stack.edit. Each may be used once in a copy.
HARMLESS = {
    "opac": ("deploy", "Deploy opac 4.6.1: holiday opening hours", "opac.ini", "4.6.0", "4.6.1"),
    "catalog": ("deploy", "Deploy catalog 2.3.1: update dependencies", "catalog.env", "2.3.0", "2.3.1"),
    "circulation": ("config", "Lend for four weeks over the holidays", "circulation.env", "DAYS=21", "DAYS=28"),
    "bind": ("config", "Move the children's room kiosk", "internal.zone", "127.0.20.71", "127.0.20.72"),
    "lighttpd": ("config", "Keep idle connections for longer", "lighttpd.conf", "idle = 5", "idle = 10"),
}
SCENARIOS = {
    "ldap_password_rotated": acted(
        SIGN_IN,
        "Invalid credentials",
        ["openldap", "opac"],
        set_password("example-two"),
        set_password("example-one"),
        ("openldap", "config", "Quarterly rotation of service accounts"),
    ),
    # record.py installs a certificate that runs out at the onset, before the case begins.
    "ldap_certificate_expired": acted(SIGN_IN, "Can't contact LDAP server", ["openldap"], "true", renew_certificate),
    "ldap_acl": edited(
        SIGN_IN,
        "Invalid credentials",
        "openldap",
        "config",
        "Close anonymous access after the audit",
        "slapd.conf",
        "by anonymous auth",
        "by self write",
    ),
    "ldap_killed": acted(
        SIGN_IN,
        "Can't contact LDAP server",
        ["openldap"],
        lambda stack: stack.send("openldap", signal.SIGKILL),
        lambda stack: stack.start("openldap"),
    ),
    "firewall_blocks_ldap": acted(
        SIGN_IN,
        "Can't contact LDAP server",
        [HOST],
        drop("tcp dport { 23, 389, 636, 3389 }"),
        "nft delete table ip f",
        (HOST, "config", "Apply the county's baseline firewall rules"),
    ),
    "dns_record_removed": edited(
        ERRORS,
        "Could not resolve host",
        "bind",
        "config",
        "Remove the records of retired machines",
        "internal.zone",
        "circulation A 127.0.20.30\ncirculation-old A 127.0.20.31\nldap",
        "ldap",
    ),
    "dns_frozen": acted(
        ERRORS,
        None,
        ["bind"],
        lambda stack: stack.send("bind", signal.SIGSTOP),
        lambda stack: stack.send("bind", signal.SIGCONT),
    ),
    "proxy_allowlist": edited(
        TITLE,
        "TCP_DENIED",
        "squid",
        "config",
        "Tidy the outbound allowlist",
        "squid.conf",
        "dstdomain .coverart.example .publishers.example",
        "dstdomain coverart.example publishers.example",
    ),
    "proxy_throttled": edited(
        SLOW,
        None,
        "squid",
        "config",
        "Share the uplink fairly between branches",
        "squid.conf",
        "pinger_enable off\n",
        "pinger_enable off\ndelay_pools 1\ndelay_class 1 1\ndelay_parameters 1 16000/16000\ndelay_access 1 allow all\n",
    ),
    "vendor_slow": acted(
        SLOW, "Operation timed out", [VENDOR], "echo 3.2 > run/vendor-seconds", "echo 0.11 > run/vendor-seconds"
    ),
    "opac_missing_extension": edited(
        ACCOUNT,
        "Call to undefined function",
        "opac",
        "deploy",
        "Deploy opac 4.7.0: local formats for money",
        "opac.ini",
        "4.6.0",
        "4.7.0",
    ),
    "opac_call_per_result": edited(
        SLOW, None, "opac", "deploy", "Deploy opac 4.8.0: richer result lists", "opac.ini", "4.6.0", "4.8.0"
    ),
    "session_inodes": acted(
        ACCOUNT,
        "No space left on device",
        ["opac", HOST],
        "cd sessions && seq -f old_%g 4000 | xargs touch 2>/dev/null; true",
        "find sessions -name 'old_*' -delete",
    ),
    "fpm_socket_owner": acted(
        "Library site is down",
        "Permission denied",
        ["opac"],
        "chown root:root run/opac.sock",
        "chown www-data:www-data run/opac.sock",
    ),
    "redirect_loop": edited(
        SEARCH,
        None,
        "lighttpd",
        "config",
        "Keep old bookmarks working",
        "lighttpd.conf",
        'url.rewrite-once = ("^/(search|title',
        'url.redirect += ("^/(find|search)" => "/search${qsa}")\nurl.rewrite-once = ("^/(title',
    ),
    "catalog_fuzzy_search": edited(
        SLOW,
        None,
        "catalog",
        "deploy",
        "Deploy catalog 2.4.0: forgive typing mistakes",
        "catalog.env",
        "2.3.0",
        "2.4.0",
    ),
    "catalog_field_renamed": edited(
        ERRORS,
        "Undefined array key",
        "catalog",
        "deploy",
        "Deploy catalog 3.0.0: follow Dublin Core",
        "catalog.env",
        "2.3.0",
        "3.0.0",
    ),
    "catalog_index_truncated": acted(
        SEARCH,
        "malformed",
        ["catalog"],
        "cp catalog/index.db catalog/whole && truncate -s 600K catalog/index.db",
        "mv catalog/whole catalog/index.db",
    ),
    "catalog_packet_loss": acted(
        SLOW, None, ["catalog"], drop("ip daddr 127.0.20.20 numgen random mod 100 lt 35"), "nft delete table ip f"
    ),
    "circulation_descriptor_leak": edited(
        ERRORS,
        "Too many open files",
        "circulation",
        "deploy",
        "Deploy circulation 1.10.0: warm database connections",
        "circulation.env",
        "1.9.2",
        "1.10.0",
    ),
    "circulation_crash_loop": edited(
        ERRORS,
        "invalid literal for int()",
        "circulation",
        "config",
        "Align the loan period with the county's policy",
        "circulation.env",
        "DAYS=21",
        "DAYS=3w",
    ),
    "circulation_migration": acted(
        ACCOUNT,
        "no such column",
        ["circulation"],
        "python3 app/migrate.py due due_at",
        "python3 app/migrate.py due_at due",
        ("circulation", "migration", "Run migration 0042: consistent names for dates"),
    ),
    "healthy_plain": acted(SLOW, None, [], "true", "true"),
    "healthy_deploy": acted(ERRORS, None, [], lambda stack: stack.edit("catalog", *HARMLESS["catalog"]), "true"),
    "healthy_config": acted(SIGN_IN, None, [], lambda stack: stack.edit("bind", *HARMLESS["bind"]), "true"),
    "healthy_traffic": acted(SLOW, None, [], traffic(2), traffic(1)),
    "healthy_job": acted(
        SEARCH, None, [], export_job, "true", ("catalog", "job", "Monthly export to the union catalogue")
    ),
    "healthy_after_repair": acted(ERRORS, None, [], "true", "true"),
}
