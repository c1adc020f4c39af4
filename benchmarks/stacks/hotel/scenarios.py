"""What happens in each case. A scenario is a generator: it injects, yields, and then repairs."""

import socket
import struct
from pathlib import Path
from signal import SIGCONT, SIGHUP, SIGKILL, SIGSTOP

from stack import shell

SCENARIOS = {}
ERRORS = ("Error rate above 5% on the storefront", "storefront")
EDGE = ("5xx responses above 5% at the front door", "nghttpx")
BOOKINGS = ("Bookings are failing", "storefront")
SLOW = ("Page latency above its objective", "storefront")
SEARCHES = ("Hotel searches are failing", None)
LATE = ("Reservations are not confirmed in time", None)
VENDOR = ["cardgate", "api.cardgate.example"]
HOST = "hotel-host-1"


def scenario(alert, causes=(), quote=None, innocent=None, topology=True):
    """`innocent` names the service that gets a harmless change shortly before the onset."""

    def register(play):
        SCENARIOS[play.__name__] = {
            "play": play,
            "alert": alert,
            "causes": list(causes),
            "quote": quote,
            "innocent": innocent,
            "topology": topology,
        }

    return register


HARMLESS = {
    "storefront": ["new photos on the home page", "fix a typo in the footer", "winter campaign banner"],
    "search": ["update dependencies", "tidy the build script", "rename internal helpers"],
    "rates": ["update dependencies", "round prices in one place", "add tests for leap years"],
    "booking": ["reword the cancellation terms", "update dependencies", "remove an unused flag"],
    "confirmer": ["new logo in the confirmation", "update dependencies", "shorter subject line"],
}


def harmless_deploy(s, name):
    minor, patch = s.settings[name]["VERSION"].rsplit(".", 1)
    version = f"{minor}.{int(patch) + 1}"
    s.change(name, "deploy", f"Deploy {name} {version}: {HARMLESS[name][int(patch) % 3]}")
    s.replace(name, VERSION=version)


def release(s, name, version, note):
    before = s.settings[name]["VERSION"]
    s.change(name, "deploy", f"Deploy {name} {version}: {note}")
    undo = s.replace(name, VERSION=version)
    yield
    s.change(name, "rollback", f"Roll {name} back to {before}")
    undo()


def setting(s, name, summary, key, value):
    s.change(name, "config", summary, f"-{key}={s.settings[name][key]}\n+{key}={value}")
    undo = s.replace(name, **{key: value})
    yield
    s.change(name, "rollback", f"Restore {key} on {name}")
    undo()


def edit(s, name, summary, file, old, new, apply):
    text = Path(file).read_text()
    s.change(name, "config", summary, f"-{old}\n+{new}")
    Path(file).write_text(text.replace(old, new))
    apply()
    yield
    s.change(name, "rollback", f"Restore the previous {file}")
    Path(file).write_text(text)
    apply()


def killed(s, name):
    s.signal(name, SIGKILL)
    yield
    s.start(name)


def vendor(mode):
    Path("cardgate.mode").write_text(mode)
    yield
    Path("cardgate.mode").unlink()


def firewall(rule):
    shell(f"nft 'table ip filter {{ chain input {{ type filter hook input priority 0; {rule}; }}; }}'")
    yield
    shell("nft delete table ip filter")


def job(s, name, summary, seconds):
    s.change(name, "job", summary)
    s.start(name, f"tarantool job.lua {name} {seconds}")
    yield
    s.running[name].terminate()


@scenario(ERRORS, ["rates"], "nil pointer dereference", "search")
def rates_nil_promotion(s):
    yield from release(s, "rates", "3.3.0", "apply member promotions")


@scenario(EDGE, ["rates"], "too many open files", topology=False)
def rates_descriptor_leak(s):
    yield from release(s, "rates", "3.4.0", "include city tax for each night")


@scenario(SEARCHES, ["search"], "context deadline exceeded", "storefront")
def search_connection_leak(s):
    yield from release(s, "search", "1.9.0", "one session for each search")


@scenario(LATE, ["confirmer"], innocent="booking")
def confirmer_slow_release(s):
    yield from release(s, "confirmer", "2.1.0", "attach a PDF voucher")


@scenario(LATE, ["confirmer"], "index out of range", topology=False)
def confirmer_poison_job(s):
    with socket.create_connection(("127.0.10.23", 4730)) as connection:
        body = b"confirm\0\0" + b"17"
        connection.sendall(b"\0REQ" + struct.pack(">II", 18, len(body)) + body)
        connection.recv(100)
    yield
    s.restart("gearmand")


@scenario(BOOKINGS, ["storefront"], "Client.Timeout exceeded", "rates")
def storefront_short_timeout(s):
    yield from setting(s, "storefront", "Fail fast on calls to backends", "HTTP_TIMEOUT", "110ms")


@scenario(BOOKINGS, ["booking"], "connection refused", topology=False)
def booking_wrong_port(s):
    yield from setting(s, "booking", "Use the shared service template", "RATES_URL", "http://rates.hotel.internal:8000")


@scenario(("The site's probe is failing", "www.hotel.example"), ["nghttpx"], innocent="booking")
def nghttpx_wrong_backend(s):
    old, new = "backend=127.0.10.11,8080", "backend=127.0.10.111,8080"
    reload = s.running["nghttpx"].send_signal
    yield from edit(
        s, "nghttpx", "Regenerate backends from inventory", "nghttpx.conf", old, new, lambda: reload(SIGHUP)
    )


@scenario(ERRORS, ["sphinx"], "unknown local index", "rates")
def sphinx_index_renamed(s):
    old, new = "index hotels", "index hotels_en"
    yield from edit(s, "sphinx", "Name indexes by language", "sphinx.conf", old, new, lambda: s.restart("sphinx"))


@scenario(SLOW, ["sphinx"], "i/o timeout")
def sphinx_frozen(s):
    s.signal("sphinx", SIGSTOP)
    yield
    s.signal("sphinx", SIGCONT)


@scenario(SLOW, ["sphinx", HOST], innocent="confirmer")
def sphinx_packet_loss(s):
    yield from firewall("ip saddr 127.0.10.22 numgen random mod 100 < 60 drop")


@scenario(BOOKINGS, [HOST, "gearmand"], "i/o timeout", "search")
def firewall_rule(s):
    rule = "tcp dport 4000-4999 drop"
    s.change(HOST, "config", "Close unused port ranges after the audit", f"+{rule}")
    yield from firewall(rule)
    s.change(HOST, "rollback", "Restore the previous firewall rules")


@scenario(EDGE, ["tarantool"], "connection refused", "storefront", topology=False)
def tarantool_killed(s):
    yield from killed(s, "tarantool")


@scenario(BOOKINGS, ["gearmand"], "connection refused")
def gearmand_killed(s):
    yield from killed(s, "gearmand")


@scenario(EDGE, ["coredns"], "127.0.10.53:53", "rates")
def coredns_killed(s):
    yield from killed(s, "coredns")


@scenario(BOOKINGS, ["tarantool"], "read-only mode", topology=False)
def tarantool_read_only(s):
    s.change("tarantool", "config", "Prepare for the switchover drill", "-read_only = false\n+read_only = true")
    s.lua("box.cfg{read_only = true}")
    yield
    s.change("tarantool", "rollback", "Call off the switchover drill")
    s.lua("box.cfg{read_only = false}")


@scenario(ERRORS, ["tarantool", "rates"], "Incorrect password", "confirmer")
def password_rotated(s):
    s.change("tarantool", "config", "Rotate service passwords older than a year")
    s.lua("box.schema.user.passwd('rates', 'rotated-example')")
    yield
    s.change("tarantool", "rollback", "Put the previous service passwords back")
    s.lua("box.schema.user.passwd('rates', 'rates-example')")


@scenario(BOOKINGS, ["tarantool", HOST], "Failed to write to disk", "booking")
def wal_disk_full(s):
    fill = "cat /dev/zero >>data/backup.tar 2>fill.err || true"
    shell(fill)
    s.lua("pcall(box.snapshot)")  # A checkpoint closes the log file, and with it the space reserved for it.
    shell(fill)
    yield
    Path("data/backup.tar").unlink()


@scenario(SLOW, ["revenue-report", "tarantool"], innocent="storefront")
def report_blocks_tarantool(s):
    yield from job(s, "revenue-report", "Run the year-end revenue report", 1.3)


@scenario(SLOW, VENDOR, "Client.Timeout exceeded", "booking")
def vendor_slow(s):
    yield from vendor("slow")


@scenario(BOOKINGS, VENDOR, "503 Service Unavailable")
def vendor_errors(s):
    yield from vendor("failing")


@scenario(ERRORS, VENDOR, "certificate has expired", topology=False)
def vendor_certificate(s):
    s.issue_certificate(days=-1)
    s.replace("cardgate")
    yield
    s.issue_certificate(days=30)
    s.replace("cardgate")


@scenario(ERRORS)
def healthy_quiet(s):
    yield


@scenario(BOOKINGS, topology=False)
def healthy_deploy(s):
    harmless_deploy(s, "booking")
    yield


@scenario(SLOW, topology=False)
def healthy_double_traffic(s):
    s.rate *= 2
    yield
    s.rate /= 2


@scenario(SLOW)
def healthy_job(s):
    yield from job(s, "occupancy-export", "Export occupancy for the housekeeping rota", 0.01)


@scenario(EDGE, topology=False)
def healthy_setting(s):
    yield from setting(s, "storefront", "Give backends a second longer", "HTTP_TIMEOUT", "5s")


@scenario(ERRORS)
def healthy_after_repair(s):
    yield
