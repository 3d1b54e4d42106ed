"""What clients of Z3 rely on, through pipes and under its name."""

import os
import re
import select
import subprocess
import tempfile
import unittest

from support import ROOT, SONDE, pigeons, run


class Protocol(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.z3 = os.path.join(folder.name, "z3")
        os.symlink(SONDE, self.z3)

    def test_cases_get_their_expected_replies(self):
        def tokens(text):
            return re.findall(r"[()]|[^\s()]+", re.sub(r'\(error ".*"\)', "(error)", text))

        cases = sorted((ROOT / "tests" / "smtlib" / "cases").glob("*.smt2"))
        self.assertTrue(cases)
        for path in cases:
            with self.subTest(path.name):
                expected = "\n".join(re.findall(r"^; expect: (.*)$", path.read_text(), re.M))
                status, out, err = run(str(path))
                self.assertEqual(tokens(out), tokens(expected))
                self.assertEqual((status, err), (2 if "(error)" in expected else 0, ""))

    def test_a_reply_comes_without_a_newline_being_sent(self):
        pipe = subprocess.PIPE
        with subprocess.Popen([self.z3, "-smt2", "-in"], stdin=pipe, stdout=pipe, bufsize=0) as z3:
            for command, reply in [
                ("(set-option :print-success true)", "success"),
                ("(declare-fun $x$~1 () Real)", "success"),
                ("(assert (= $x$~1 (/ 15 10)))", "success"),
                ("(check-sat y)", "(error \"line 1 column 99: unknown constant 'y'\")"),
                ("(check-sat)", "sat"),
                ("(get-value ((* 4 $x$~1)))", "(((* 4 $x$~1) 6.0))"),
                ('(echo "@DONE")', "@DONE"),
                ("(exit)", "success"),
            ]:
                z3.stdin.write(command.encode())
                self.assertTrue(select.select([z3.stdout], [], [], 60)[0], command)
                self.assertEqual(z3.stdout.readline().decode(), reply + "\n")
            self.assertEqual(z3.wait(60), 2)

    def test_the_version_is_in_z3s_format_under_its_name(self):
        line = run("-version", program=self.z3)[1]
        found = re.match(r"Z3 version (\d+)\.(\d+)\.\d+ .*sonde", line)
        self.assertGreaterEqual((int(found[1]), int(found[2])), (4, 6))
        self.assertRegex(run("--version")[1], r"^sonde \d+\.\d+\.\d+\n$")

    def test_z3s_flags_are_accepted(self):
        flags = ["-smt2", "-in", "-T:100", "-memory:500", "smt.arith.solver=2", "model=true"]
        self.assertEqual(run(*flags, stdin="(check-sat)", program=self.z3), (0, "sat\n", ""))

    def test_the_hard_limit_prints_timeout(self):
        script = pigeons(14) + "(check-sat)"
        self.assertEqual(run("-in", "-T:1", stdin=script, program=self.z3)[1], "timeout\n")

    def test_the_soft_limit_holds_for_each_check(self):
        script = f"(push){pigeons(14)}(check-sat)(pop)(set-option :timeout 0)(check-sat)"
        result = run("-in", "-t:50", stdin=script, program=self.z3)
        self.assertEqual(result, (0, "unknown\nsat\n", ""))

    def test_the_environment_picks_the_values(self):
        script = "(declare-const x Int)(assert (< 0 x 1000000))(check-sat)(get-value (x))"

        def value(**variables):
            out = run("-in", stdin=script, env={**os.environ, **variables})[1]
            return int(re.search(r"\d+", out)[0])

        self.assertEqual(value(SONDE_VALUES="min"), 1)
        self.assertEqual(value(SONDE_VALUES="max"), 999999)
        self.assertGreater(len({value(SONDE_VALUES="random") for _ in range(4)}), 1)
        self.assertEqual(len({value(SONDE_VALUES="random", SONDE_SEED="7") for _ in range(2)}), 1)
        self.assertEqual(run("-in", stdin=script, env={"SONDE_VALUES": "most"})[0], 2)


if __name__ == "__main__":
    unittest.main()
