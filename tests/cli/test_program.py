"""What all commands share: flags, input, messages, limits and exit codes."""

import json
import os
import pty
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import SONDE, SUM, pigeons, run

SCRIPT = "(declare-const x Int)\n(assert (< 2 x 4))\n(check-sat)\n(get-value (x))\n"
REPLIES = "sat\n((x 3))\n"


class WithFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)


class Usage(WithFolder):
    def test_every_command_has_help_with_an_example(self):
        status, overview, _ = run("--help")
        self.assertEqual(status, 0)
        names = re.findall(r"^  ([a-z]+) (?:FILE|MODEL)", overview, re.M)
        self.assertLessEqual({"solve", "min", "sample", "check", "tests", "draw"}, set(names))
        for name in names:
            status, text, _ = run(name, "--help")
            self.assertEqual(status, 0)
            self.assertRegex(text, rf"(?s)^usage: sonde {name} .*example:\n.*sonde")

    def test_wrong_usage_says_what_was_expected(self):
        for arguments, message in [
            (["smaple", "x.sonde"], "no command or file 'smaple'"),
            (["min"], "usage: sonde min FILE"),
            (["min", "a.smt2", "b.smt2"], "too many operands"),
            (["min", "missing.smt2"], "cannot read missing.smt2"),
            (["min", self.file("none.smt2", "\n")], "none.smt2 is empty"),
            (["min", str(self.folder)], "directory"),
            (["min", "-e", SUM, "--colour"], "no flag --colour"),
            (["min", "-e", SUM, "--format"], "after --format"),
            (["min", "-e", SUM, "--format", "xml"], "found 'xml'"),
            (["min", "-e", SUM, "--timeout", "soon"], "a number after --timeout"),
            (["min", "-e", SUM, "--vars", "x,z"], "no variable 'z'; there are x, y"),
            (["min", "-e", SUM, "--vars", "x,x"], "twice"),
            (["min", "-e", SUM, "--range", "5..1"], "ascending"),
            (["min", "-e", SUM, "--option", "nothing=1"], "no option 'nothing'"),
            (["min", "-e", SUM, "--option", "smt.substitute=7"], "from 0 to 1"),
            (["sample", "-e", SUM, "--seed", "1", "-n", "-3"], "whole number"),
        ]:
            with self.subTest(arguments):
                status, out, err = run(*arguments)
                self.assertEqual((status, out), (2, ""))
                self.assertIn(message, err)

    def test_flags_have_several_spellings(self):
        outputs = {
            run("sample", "-e", SUM, *flags)[1]
            for flags in (["-n", "10", "--seed", "4"], ["-n10", "--seed=4"], ["--seed=4", "-n=1e1"])
        }
        self.assertEqual([len(out.splitlines()) for out in outputs], [10])

    def test_a_seed_that_was_picked_repeats_the_run(self):
        _, out, err = run("sample", "-e", SUM, "-n", "20")
        seed = re.search(r"--seed (\d+)", err)[1]
        self.assertEqual(run("sample", "-e", SUM, "-n", "20", "--seed", seed), (0, out, ""))

    def test_every_listed_option_can_be_set(self):
        settings = re.findall(r"^(\S+=\d+) ", run("--list-options")[1], re.M)
        self.assertIn("smt.substitute=1", settings)
        flags = [part for setting in settings for part in ("--option", setting)]
        self.assertEqual(run("-e", SCRIPT, *flags), (0, REPLIES, ""))

    def test_statistics_go_to_standard_error(self):
        status, out, err = run("-e", SCRIPT, "--stats=json")
        self.assertEqual((status, out, json.loads(err)["smt.checks"]), (0, REPLIES, 1))
        self.assertRegex(run("-e", SCRIPT, "--stats")[2], r"smt.checks +1 ")


class Input(WithFolder):
    def test_the_language_is_known_without_an_extension(self):
        self.assertEqual(run("-", stdin="\n ; note\n" + SCRIPT)[1], REPLIES)
        self.assertEqual(run(stdin=SCRIPT)[1], REPLIES)
        self.assertEqual(run("min", "-", stdin=SUM)[1], '{"x":0,"y":10}\n')
        self.assertEqual(run("-", stdin="c note\np cnf 1 1\n-1 0\n")[1], "s SATISFIABLE\nv -1 0\n")

    def test_lustre_is_told_from_rules_that_use_its_words(self):
        rules = "node: int in 0..9\nreturns: int in 1..9\nrequire true and\n  node > returns\n"
        self.assertEqual(run("min", "-", stdin=rules)[:2], (0, '{"node":2,"returns":1}\n'))
        node = "node f (a: bool)\nreturns (b: bool); let b = not a; tel\n"
        imported = "node imported f(a: bool) returns (b: bool);\n"
        for model in "const k = 1;\n" + node, "-- a comment\nconst k = 1; " + node, imported:
            self.assertEqual(run("tests", "-", stdin=model)[0], 0)

    def test_the_sampling_set_goes_first_in_a_least_row(self):
        self.assertEqual(run("min", "-", stdin="c ind 2 0\np cnf 2 1\n1 2 0\n")[1],
                         '{"x1":true,"x2":false}\n')

    def test_scripts_are_read_as_editors_save_them(self):
        for content in [
            SCRIPT.replace("\n", "\r\n").encode("utf-8-sig"),
            ("; note\n" + SCRIPT).replace("\n", "\r").encode(),
            SCRIPT.replace(" ", "\u00a0").encode(),
            SCRIPT.encode("utf-16"),
            b"\xfe\xff" + SCRIPT.encode("utf-16-be"),
        ]:
            path = self.file("saved.SMT2", content)
            self.assertEqual(run(path), (0, REPLIES, ""))
            self.assertEqual(run("max", path), (0, '{"x":3}\n', ""))

    def test_an_error_shows_its_line_with_a_caret(self):
        path = self.file("bad.smt2", '(declare-const |é| Int)\n(assert (< |é| zz))\n')
        lines = [
            f"{path}:2:16: error: unknown constant 'zz'",
            "    2 | (assert (< |é| zz))",
            "      |                ^",
        ]
        self.assertEqual(run("min", path), (2, "", "\n".join(lines) + "\n"))

    def test_messages_hold_no_control_characters(self):
        status, _, err = run("min", "-e", "(assert |\x1b[2J|)")
        self.assertEqual(status, 2)
        self.assertNotIn("\x1b", err)

    def test_dimacs_is_solved_and_enumerated(self):
        path = self.file("f.cnf", "c two ways\r\np cnf 2 2\r\n1 2 0\r\n-1\r\n-2 0\r\n%\r\n0\r\n")
        self.assertIn(run(path)[1], [f"s SATISFIABLE\nv {v} 0\n" for v in ("1 -2", "-1 2")])
        self.assertEqual(len(run("enumerate", path)[1].splitlines()), 2)
        self.assertEqual(run("-e", "p cnf 1 2 1 0 -1 0"), (0, "s UNSATISFIABLE\n", ""))

    def test_broken_dimacs_is_refused(self):
        for content, place in [
            ("1 2 0\n", "1:1"),
            ("p cnf 2 1\n1 3 0\n", "2:3"),
            ("p cnf 2 1\n1 2x 0\n", "2:3"),
            ("p cnf 2 2\n1 2 0\n", "3:1"),
            ("p cnf 99999999999 1\n", "1:7"),
        ]:
            status, out, err = run(self.file("f.cnf", content))
            self.assertEqual((status, out), (2, ""))
            self.assertIn(f"f.cnf:{place}: error: expected", err)


class Output(unittest.TestCase):
    def test_a_terminal_gets_a_table(self):
        ours, theirs = pty.openpty()
        subprocess.run([SONDE, "min", "-e", SUM], stdout=theirs, check=True, timeout=60)
        os.close(theirs)
        lines = os.read(ours, 1000).decode().splitlines()
        os.close(ours)
        self.assertEqual([lines[0].split(), lines[-1].split()], [["x", "y"], ["0", "10"]])

    def start_endless_sample(self):
        arguments = [SONDE, "sample", "-e", SUM, "-n", "1e15", "--seed", "1"]
        process = subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        process.stdout.readline()
        return process

    def test_a_closed_pipe_ends_the_run_quietly(self):
        process = self.start_endless_sample()
        process.stdout.close()
        self.assertEqual((process.wait(60), process.stderr.read()), (0, b""))

    def test_ctrl_c_leaves_whole_rows(self):
        process = self.start_endless_sample()
        process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
        self.assertEqual(process.wait(60), 3)
        self.assertTrue(all(sum(json.loads(row).values()) == 10 for row in rest.splitlines()))

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([SONDE, "min", "-e", SUM], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"cannot write", done.stderr)


class Limits(unittest.TestCase):
    def test_a_timeout_ends_a_script_after_its_queries(self):
        script = pigeons(14) + "(check-sat)(get-info :reason-unknown)(check-sat)"
        replies = 'unknown\n(:reason-unknown "timeout")\n'
        for seconds in "0.3", "3", "30":  # a slow machine gets more time to reach the check
            ending = run("-", "--timeout", seconds, stdin=script)
            if ending[1].startswith("unknown"):
                break
        self.assertEqual(ending, (3, replies, ""))

    def test_a_timeout_ends_a_wait_for_input(self):
        with subprocess.Popen(
            [SONDE, "-", "--timeout", "0.1"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            self.assertEqual(process.wait(60), 3)

    def test_a_data_command_that_cannot_decide_exits_3(self):
        status, out, err = run("min", "-", "--timeout", "0.1", stdin=pigeons(14))
        self.assertEqual((status, out), (3, ""))
        self.assertIn("timeout", err)

    def test_the_memory_limit_holds(self):
        script = "".join(f"(declare-const v{i} Int)" for i in range(100_000)) + "(check-sat)"
        status, out, _ = run("-", "--memory", "1", stdin=script)
        self.assertEqual(status, 3)
        self.assertRegex(out, r'^\(error ".*memory.*"\)\n$')


if __name__ == "__main__":
    unittest.main()
