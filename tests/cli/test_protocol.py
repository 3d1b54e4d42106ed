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

    def replies(self, script, *arguments):
        status, out, err = run("-in", *arguments, stdin=script, program=self.z3)
        self.assertEqual((status, err), (0, ""))
        return " ".join(out.split())

    def test_parameters_hold_also_after_a_reset(self):
        script = """(reset)(declare-const x Int)(assert (! (<= 0 x 5) :named a))
            (maximize x)(minimize x)(check-sat)(get-objectives)(check-sat (< x 0))(get-unsat-core)
        """
        self.assertEqual(
            self.replies(script, "opt.priority=box", "unsat_core=true"),
            "sat (objectives (x 5) (x 0) ) unsat (a (< x 0))",
        )
        self.assertEqual(self.replies('(push)(echo "a")', "smtlib2_compliant=true"), 'success "a"')

    def test_models_and_statistics_are_printed_on_request(self):
        script = "(declare-const p Bool)(assert p)(check-sat)(check-sat)(exit)"
        model = "( (define-fun p () Bool true) )"
        self.assertEqual(self.replies(script, "dump_models=true"), f"sat {model} sat {model}")
        self.assertEqual(self.replies(script, "-model"), f"sat sat {model}")
        self.assertRegex(self.replies(script, "-st"), r"^sat sat \(:work \d+ .*\)$")

    def test_limits_among_the_parameters_are_obeyed(self):
        script = pigeons(14) + "(check-sat)(get-info :reason-unknown)"
        for limit, reason in [
            ("rlimit=100000", "work limit"),
            ("smt.max_conflicts=10", "conflict limit"),
            ("sat.max_conflicts=0", "conflict limit"),
            ("timeout=20", "timeout"),
            ("solver.timeout=20", "timeout"),
        ]:
            self.assertEqual(self.replies(script, limit), f'unknown (:reason-unknown "{reason}")')
        self.assertEqual(self.replies("(check-sat)", "smt.max_conflicts=0"), "sat")

    def test_limits_hold_for_dimacs_too(self):
        clauses = [f"{a} {b} {c} 0" for a in (1, -1) for b in (2, -2) for c in (3, -3)]
        formula = "p cnf 3 8\n" + "\n".join(clauses)
        self.assertEqual(self.replies(formula), "s UNSATISFIABLE")
        result = run("-in", "sat.max_conflicts=0", stdin=formula, program=self.z3)
        self.assertEqual(result, (3, "s UNKNOWN\n", ""))

    def test_a_tactic_limits_its_own_check(self):
        for tactic in [
            "(try-for smt 20)",
            "(then simplify (or-else (try-for qflia 10) (try-for (! smt :random-seed 1) 10)))",
            "(using-params smt :max_conflicts 10)",
            "smt :timeout 20",
            '(then (echo "searching") (try-for smt 20))',
        ]:
            self.assertEqual(self.replies(f"{pigeons(14)}(check-sat-using {tactic})"), "unknown")
        bounded = "(! smt :max_conflicts 0)"
        script = f"""{pigeons(5)}(check-sat-using {bounded})
            (check-sat-using (or-else {bounded} smt))"""
        self.assertEqual(self.replies(script), "unknown unsat")

    def test_a_parameter_that_would_not_be_obeyed_is_refused(self):
        for parameter in ["pp.decimal=true", "rlimt=5", "rlimit=many", "opt.priority=best"]:
            status, out, err = run("-in", parameter, stdin="(check-sat)", program=self.z3)
            self.assertEqual((status, out), (2, ""))
            self.assertIn(parameter.split("=")[0], err)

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
        for seed in ("-1", str(2**64)):
            self.assertEqual(run("-in", stdin=script, env={"SONDE_SEED": seed})[0], 2)


if __name__ == "__main__":
    unittest.main()
