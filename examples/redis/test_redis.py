"""Tests a real Redis against store.sonde, on a server of its own.

With --all, it tries five seeds for each fault, and a stored suite, and prints the figures.
"""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from faulty import FAULTS

HERE = Path(__file__).resolve().parent
MODEL = str(HERE / "store.sonde")
SONDE = os.environ.get("SONDE", "sonde")
IS_THOROUGH = "--all" in sys.argv
IS_SANITIZED = os.environ.get("SONDE_SANITIZERS", "none") != "none"


@contextlib.contextmanager
def redis_server():
    """Yields the port of a server that listens on loopback and saves nothing."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--dir", folder,
                   "--save", "", "--appendonly", "no"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                if not any("ready to accept" in line.lower() for line in server.stdout):
                    raise RuntimeError("redis-server did not start")
                yield port
            finally:
                server.kill()


def sonde(*arguments, stdin=""):
    return subprocess.run([SONDE, *arguments], input=stdin, capture_output=True, text=True,
                          timeout=300)


def run(adapter, *flags):
    """`adapter` is the name of a script here, and any arguments after the port."""
    with redis_server() as port:
        script = [sys.executable, "-B", "-S", str(HERE / adapter[0]), str(port), *adapter[1:]]
        return sonde("run", MODEL, *flags, "--", *script)


@unittest.skipUnless(shutil.which("redis-server"), "needs redis-server")
class Redis(unittest.TestCase):
    def assert_found(self, fault, *flags):
        began = time.monotonic()
        done = run(["faulty.py", fault], *flags, "--wait", "1")
        self.assertEqual(done.returncode, 1, done.stderr)
        inputs = [json.loads(line)["direction"] for line in done.stdout.splitlines()].count("input")
        if IS_THOROUGH:
            step = re.search(r"fails at step (\d+)", done.stderr)[1]
            print(f"{fault:24} {flags[0]:8} {Path(flags[1]).name:13} step {step:>5}, "
                  f"{inputs} inputs, {time.monotonic() - began:.1f} s")
        self.assertLessEqual(inputs, 8, done.stdout)
        self.assertEqual(sonde("simulate", MODEL, "-", stdin=done.stdout).returncode, 1)

    def test_redis_conforms(self):
        done = run(["adapter.py"], "--seed", "1", "-n", "300" if IS_SANITIZED else "10000")
        self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)

    def test_each_fault_is_found_and_shrunk(self):
        for fault in ["dropped_sign"] if IS_SANITIZED else FAULTS:
            for seed in range(1, 6 if IS_THOROUGH else 2):
                with self.subTest(fault=fault, seed=seed):
                    self.assert_found(fault, "--seed", str(seed), "-n", "1000")

    @unittest.skipUnless(IS_THOROUGH, "needs --all")
    def test_a_stored_suite_finds_each_fault(self):
        made = sonde("tests", MODEL, "--faults", "--seed", "1")
        self.assertEqual(made.returncode, 0, made.stderr)
        with tempfile.TemporaryDirectory() as folder:
            suite = Path(folder) / "faults.jsonl"
            suite.write_text(made.stdout)
            self.assertEqual(run(["adapter.py"], "--suite", str(suite)).returncode, 0)
            for fault in FAULTS:
                with self.subTest(fault=fault):
                    self.assert_found(fault, "--suite", str(suite))


if __name__ == "__main__":
    unittest.main(argv=[word for word in sys.argv if word != "--all"])
