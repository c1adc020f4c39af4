"""The program on a customer's host: it answers probes, and prints the results of its own as lines of JSON.

It runs as a script on the standard library alone, because dozens of copies run at once.
"""

import json
import os
import random
import socket
import struct
import sys
import threading
import time
from contextlib import suppress

INTERVAL, TIMEOUT = 3.0, 2.0
BODIES = {"/healthz": 2, "/catalog.bin": 64 * 1024}


def serve(port: int) -> None:
    def answer(client: socket.socket) -> None:
        with client, suppress(OSError, IndexError, KeyError):
            client.settimeout(2 * TIMEOUT)
            size = BODIES[client.recv(1024).decode().split()[1]]
            client.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n" % size + bytes(size))

    with socket.create_server(("", port)) as listener:
        while True:
            threading.Thread(target=answer, args=(listener.accept()[0],), daemon=True).start()


def ping(address: str) -> bool:
    # On a datagram socket, the kernel fills in the identifier and the checksum.
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM, socket.IPPROTO_ICMP) as echo:
        echo.settimeout(TIMEOUT)
        echo.sendto(struct.pack("!BBHHH", 8, 0, 0, 0, 1) + bytes(32), (address, 0))
        return bool(echo.recv(128))


def fetch(address: str, port: int, path: str) -> bool:
    """Connect and, if there is a path, download it."""
    deadline = time.monotonic() + TIMEOUT
    with socket.create_connection((address, port), TIMEOUT) as connection:
        if not path:
            return True
        connection.sendall(f"GET {path} HTTP/1.0\r\n\r\n".encode())
        received = b""
        while len(received.partition(b"\r\n\r\n")[2]) < BODIES[path]:
            connection.settimeout(max(deadline - time.monotonic(), 0.001))
            if not (chunk := connection.recv(1 << 17)):
                return False
            received += chunk
        return True


def probe(module: str, address: str, port: int, path: str) -> None:
    time.sleep(random.uniform(0, INTERVAL))
    while True:
        began, success = time.time(), False
        with suppress(OSError):
            success = fetch(address, port, path) if port else ping(address)
        took = time.time() - began
        os.write(1, json.dumps([began, module, address, success, took]).encode() + b"\n")
        time.sleep(max(INTERVAL - took, 0))


def chatter(address: str, port: int) -> None:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        while True:
            for _ in range(random.randrange(20, 40)):
                with suppress(OSError):
                    sender.sendto(b"M-SEARCH * HTTP/1.1\r\n", (address, port))
            time.sleep(0.5)


if __name__ == "__main__":
    for job, *arguments in json.loads(sys.argv[1]):
        threading.Thread(target=globals()[job], args=arguments).start()
