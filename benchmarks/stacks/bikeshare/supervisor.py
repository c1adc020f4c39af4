"""Run one program, collect its lines, and restart it when it dies."""

import os
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

RESTART_DELAY = 4


class Program:
    def __init__(self, command, folder, env, on_line, memory_limit=None):
        self.command, self.folder, self.env = command, folder, env
        self.on_line, self.memory_limit = on_line, memory_limit
        self.child = None

    def start(self):
        self.wanted = True
        self.child = child = subprocess.Popen(
            self.command.split(),
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            process_group=0,
        )
        threading.Thread(target=self.read, args=[child], daemon=True).start()
        threading.Thread(target=self.watch, args=[child], daemon=True).start()

    def read(self, child):
        for line in child.stdout:
            self.on_line(line.rstrip("\n"))

    def watch(self, child):
        while child.poll() is None:
            time.sleep(1)
            with suppress(OSError):
                if self.memory_limit and self.resident() > self.memory_limit:
                    self.send(signal.SIGKILL)
        time.sleep(RESTART_DELAY)
        if self.wanted and self.child is child:
            self.start()

    def resident(self):
        pid = self.child.pid
        pids = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        pages = sum(int(Path(f"/proc/{p}/statm").read_text().split()[1]) for p in pids)
        return pages * os.sysconf("SC_PAGE_SIZE")

    def send(self, number):
        if self.child and self.child.poll() is None:
            os.killpg(self.child.pid, number)

    def stop(self, number=signal.SIGTERM):
        self.wanted = False
        self.send(number)
        try:
            self.child.wait(8)
        except subprocess.TimeoutExpired:
            self.send(signal.SIGKILL)
            self.child.wait()
