"""Signals that end the command tear no row, and ignored ones stay ignored."""

import json
import os
import select
import signal
import subprocess
import unittest

SONDE = os.environ["SONDE"]
ENDLESS = ["sample", "-e", "x, y: int in 0..999  note: string(300..300)", "--seed", "1",
           "-n", "1e15"]


def start(*arguments, ignoring=None):
    def set_signals():
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            signal.signal(number, signal.SIG_IGN if number == ignoring else signal.SIG_DFL)

    return subprocess.Popen([SONDE, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE, preexec_fn=set_signals)


def ask(process, commands):
    os.write(process.stdin.fileno(), commands)
    return process.stdout.readline()


class Signals(unittest.TestCase):
    def test_an_ending_signal_tears_no_row_and_is_the_cause_of_death(self):
        for number in signal.SIGTERM, signal.SIGHUP:
            for jobs in "1", "3":
                with self.subTest(signal=number, jobs=jobs), start(*ENDLESS, "--jobs", jobs) as run:
                    select.select([run.stdout], [], [])
                    # Nobody reads, so the command comes to wait in the middle of a write.
                    self.assertRaises(subprocess.TimeoutExpired, run.wait, timeout=0.3)
                    run.send_signal(number)
                    out, _ = run.communicate(timeout=120)
                    self.assertEqual(run.returncode, -number)
                    self.assertEqual(out[-2:], b"}\n")
                    lengths = {len(json.loads(line)["note"]) for line in out.splitlines()}
                    self.assertEqual(lengths, {300})

    def test_sigterm_ends_a_wait_for_input(self):
        with start("-") as run:
            self.assertEqual(ask(run, b"(check-sat)"), b"sat\n")
            run.terminate()
            self.assertEqual(run.wait(timeout=120), -signal.SIGTERM)

    def test_a_signal_that_was_ignored_stays_ignored(self):
        for number in signal.SIGINT, signal.SIGHUP:
            with self.subTest(number), start("-", ignoring=number) as run:
                self.assertEqual(ask(run, b"(check-sat)"), b"sat\n")
                run.send_signal(number)
                self.assertEqual(ask(run, b"(assert false)(check-sat)"), b"unsat\n")
                self.assertEqual((run.communicate(timeout=120), run.returncode), ((b"", b""), 0))


if __name__ == "__main__":
    unittest.main()
