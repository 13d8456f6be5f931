"""Starts programs on loopback for one test, and ends them after it."""

import os
import socket
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path

CONFIG = Path(__file__).resolve().parents[2] / "config"
PATIENCE_SECONDS = 120
TOKEN = "a-secret-of-the-fleet-test"

# Without the user's own servers, clusters and proxies.
ENVIRONMENT = {"PATH": os.environ["PATH"], "COLLIDE_TOKEN": TOKEN, "COLLIDED_TOKEN": TOKEN}


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def fetch(url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(url, timeout=PATIENCE_SECONDS) as response:
        return response.read().decode()


class Stage(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="collide-fleet-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.log = self.folder / "log"

    def start(self, *command, **options):
        words = ["setpriv", "--pdeathsig=KILL", *map(str, command)]
        with self.log.open("a") as log:
            options = {"stdout": log, "stderr": log, "env": ENVIRONMENT} | options
            process = subprocess.Popen(words, text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def attempt(self, *command, **options):
        return subprocess.run(
            [str(word) for word in command],
            capture_output=True,
            text=True,
            env=ENVIRONMENT,
            timeout=PATIENCE_SECONDS,
            **options,
        )

    def output_of(self, *command, **options):
        done = self.attempt(*command, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def fail_with_log(self, complaint):
        self.fail(f"{complaint}; the log ends:\n{self.log.read_text()[-4000:]}")

    def wait_for(self, what, process, holds, pause_seconds=0.05):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and process.poll() is None:
            try:
                if holds():
                    return
            except OSError:  # Not listening yet.
                pass
            time.sleep(pause_seconds)
        self.fail_with_log(f"waited in vain for {what}")
