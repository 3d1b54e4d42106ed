"""Limits hold while the command waits on a pipe or runs threads, and rows stream."""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import unittest

from support import IS_SANITIZED, SONDE, run

PAIR = "x, y: int in 0..999 require x < y"
ENDLESS = ["sample", "-e", PAIR, "--seed", "1", "-n", "1e15"]
NAMED = "name: string  n: int in 0..9"


def start(*arguments, **streams):
    return subprocess.Popen([SONDE, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                            **streams)


def check(rows, *flags):
    with tempfile.NamedTemporaryFile() as file:
        file.write(rows)
        file.flush()
        return run(" ".join(["check", *flags]), NAMED, file.name)


class Pipes(unittest.TestCase):
    def assert_stops(self, process, reason):
        """It must end while nobody reads its output or ends its input."""
        with process:
            try:
                self.assertEqual(process.wait(timeout=120), 3)
            finally:
                process.kill()
            out = process.stdout.read().decode()
            self.assertIn(reason, out + process.stderr.read().decode())
        return out

    def assert_whole_rows(self, out):
        self.assertTrue(out.endswith("}\n"))
        self.assertEqual(out, run(f"sample --seed 1 -n {out.count('}')}", PAIR)[1])

    def test_a_timeout_ends_a_wait_for_input(self):
        for arguments in ["min", "-"], ["tests", "-"], ["check", "-e", PAIR, "-"]:
            process = start(*arguments, "--timeout", "0.02", stdin=subprocess.PIPE)
            self.assert_stops(process, "timeout")

    @unittest.skipUnless(sys.platform == "linux", "elsewhere such a pipe reads as empty")
    def test_a_timeout_ends_a_wait_for_the_writer_of_a_named_pipe(self):
        with tempfile.TemporaryDirectory() as folder:
            os.mkfifo(f"{folder}/pipe")
            self.assert_stops(start("min", f"{folder}/pipe", "--timeout", "0.02"), "timeout")

    def test_ctrl_c_ends_a_wait_for_input(self):
        process = start("-", stdin=subprocess.PIPE)
        os.write(process.stdin.fileno(), b"(check-sat)")
        self.assertEqual(process.stdout.readline(), b"sat\n")
        process.send_signal(signal.SIGINT)
        self.assert_stops(process, "interrupted")

    @unittest.skipUnless(sys.platform == "linux", "elsewhere a pipe cannot grow")
    def test_limits_hold_when_the_reader_has_stalled(self):
        for jobs in "1", "3":
            out = self.assert_stops(start(*ENDLESS, "--jobs", jobs, "--timeout", "0.3"), "timeout")
            if out:
                self.assert_whole_rows(out)
            process = start(*ENDLESS, "--jobs", jobs)
            select.select([process.stdout], [], [])
            self.assertRaises(subprocess.TimeoutExpired, process.wait, timeout=0.2)
            process.send_signal(signal.SIGINT)
            self.assert_whole_rows(self.assert_stops(process, "interrupted"))


class Threads(unittest.TestCase):
    def test_threads_give_the_same_rows(self):
        self.assertEqual(*(run(f"sample --seed 1 -n 60000 --jobs {n}", PAIR) for n in (1, 8)))

    def test_threads_share_the_memory_limit(self):
        status, out, err = run("sample --seed 1 -n 1e7 --jobs 64 --memory 2 --stats=json", PAIR)
        self.assertEqual((status, out[-2:]), (3, "}\n"))
        self.assertIn("memory limit", err)
        self.assertLessEqual(json.loads(err.splitlines()[-1])["memory.peak"], 2 << 20)


class Rows(unittest.TestCase):
    def test_check_reads_any_number_of_rows_in_little_memory(self):
        count = 4000 if IS_SANITIZED else 40000
        name = "é\U0001f600" * 9
        lines = {"csv": f'"{name}\r\n",1\r\n', "jsonl": f'{{"name": "{name}\\u00e9", "n": 1}}\n'}
        for rows, encoding in [("name,n\r\n" + lines["csv"] * count, "utf-8"),
                               ("name,n\r\n" + lines["csv"] * count, "utf-16"),
                               (lines["jsonl"] * count, "utf-8"),
                               ("[" + ",".join([lines["jsonl"].strip()] * count) + "]", "utf-8")]:
            status, out, err = check(rows.encode(encoding), "--all --memory 2")
            self.assertEqual((status, err), (0, f"sonde: {count} rows checked, 0 bad\n"))
            self.assertEqual(len({line.split('"sonde"')[0] for line in out.split("\n")[:-1]}), 1)

    def test_a_late_fault_is_quoted_with_its_place(self):
        status, _, err = check(b"name,n\n" + b"abc,1\n" * 30000 + b"x,1,2\n")
        self.assertEqual(status, 2)
        self.assertRegex(err, r":30002:5: error: this row has 3 cells.*\n30002 \| x,1,2\n")

    def test_a_row_may_be_longer_than_the_window(self):
        for rows in [b"name,n\n%s,10\n", b'{"name": "%s", "n": 10}']:
            self.assertEqual(json.loads(check(rows % (b"a" * 300000))[1])["name"], "a" * 300000)

    @unittest.skipIf(IS_SANITIZED, "it takes too long")
    def test_a_long_lustre_test_does_not_keep_every_value(self):
        names = [f"v{i}" for i in range(300)]
        equations = "".join(f"{b} = {a} + 1;" for a, b in zip(["total", *names], names))
        model = f"""node n(x: int) returns (y: int; late: bool); var total, {', '.join(names)}: int;
            let total = x + (0 -> pre total); {equations} y = v299; late = total > 4000; tel;"""
        with tempfile.NamedTemporaryFile("w") as suite:
            suite.write("x,y\n" + "".join(f"1,{301 + step}\n" for step in range(5000)))
            suite.flush()
            status, out, err = run("simulate --memory 16 --format csv", model, suite.name)
        self.assertEqual((status, out.split()[-1]), (0, "1,5000,1,5300,true"), err)
        self.assertIn("covers 2 of 2 mcdc goals", err)


if __name__ == "__main__":
    # A shell's background job ignores Ctrl-C, and would pass that on to sonde.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    unittest.main()
