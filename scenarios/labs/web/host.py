"""Furnish the shop's host: its name, addresses, folders and certificates. Only inside the lab's own namespaces."""

import shutil
import socket
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ops_rca_scenarios.labs.processes import program, run

NAME, SITE, PROVIDER = "shop-1", "shop.example.com", "api.paylane.example"
CONFIG = Path(__file__).with_name("config")
ROOT, LOGS = Path("/srv"), Path("/var/log")
ETC, TLS, INVOICES = ROOT / "etc", ROOT / "tls", ROOT / "invoices"
HIDDEN = (ROOT, LOGS, Path("/var/lib/nginx"), Path("/dev/shm"))  # each gets an empty file system over it
_NEW_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")


def furnish() -> None:
    mount, ip = program("mount"), program("ip")
    for folder in HIDDEN:
        run(mount, "-t", "tmpfs", "tmpfs", folder)
    for folder in (TLS, INVOICES, ROOT / "run", ROOT / "postgresql"):
        folder.mkdir()
    run(mount, "-t", "tmpfs", "-o", "size=64m", "invoices", INVOICES)
    shutil.copytree(CONFIG, ETC)
    run("chmod", "-R", "a+rX", ETC)
    run(mount, "--bind", ETC / "hosts", "/etc/hosts")
    socket.sethostname(NAME)
    run(ip, "link", "set", "lo", "up")
    for name in (SITE, PROVIDER):
        run(ip, "address", "add", f"{socket.gethostbyname(name)}/32", "dev", "lo")
    (TLS / "index.txt").touch()
    authority = ("-subj", "/CN=Lab CA", "-addext", "keyUsage=keyCertSign", "-keyout", "ca.key", "-out", "ca.crt")
    run(program("openssl"), "req", "-x509", *_NEW_KEY, *authority, folder=TLS)
    for name in (SITE, PROVIDER):
        subject = ("-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}")
        run(program("openssl"), "req", *_NEW_KEY, *subject, "-keyout", f"{name}.key", "-out", f"{name}.csr", folder=TLS)
        issue_certificate(name)


def issue_certificate(name: str, left: timedelta = timedelta(days=60)) -> None:
    """A certificate of 90 days that ends after `left`."""
    end = datetime.now(UTC) + left
    dates = ("-startdate", f"{end - timedelta(days=90):%y%m%d%H%M%SZ}", "-enddate", f"{end:%y%m%d%H%M%SZ}")
    files = ("-config", str(ETC / "openssl.cnf"), "-in", f"{name}.csr", "-out", f"{name}.new")
    run(program("openssl"), "ca", "-batch", "-notext", *dates, *files, folder=TLS)
    (TLS / f"{name}.new").replace(TLS / f"{name}.crt")
