"""--proof, judged by unit propagation that shares nothing with sonde."""

import itertools
import os
import random
import tempfile
import unittest
from pathlib import Path

from support import run


def follows(clauses, clause):
    true = {-literal for literal in clause}
    while not any(-literal in true for literal in true):
        rests = [rest for other in clauses if true.isdisjoint(other)
                 if len(rest := [literal for literal in other if -literal not in true]) < 2]
        if not rests or [] in rests:
            return bool(rests)
        true.update(rest[0] for rest in rests)
    return True


def refutes(formula, proof):
    """It takes deletions at their word, also those of the reasons of units."""
    clauses = [frozenset(clause) for clause in formula]
    for line in proof.splitlines():
        clause = frozenset(int(word) for word in line.removeprefix("d ").split()[:-1])
        if line.startswith("d "):
            clauses.remove(clause)
        elif not follows(clauses, clause):
            return False
        else:
            clauses.append(clause)
    return frozenset() in clauses[len(formula):]


def dimacs(formula):
    variables = max((abs(literal) for clause in formula for literal in clause), default=0)
    lines = ("".join(f"{literal} " for literal in clause) + "0\n" for clause in formula)
    return f"p cnf {variables} {len(formula)}\n" + "".join(lines)


def pigeonhole(holes):
    places = [range(1 + p * holes, 1 + (p + 1) * holes) for p in range(holes + 1)]
    return [*places, *((-x, -y) for a, b in itertools.combinations(places, 2)
                       for x, y in zip(a, b))]


class Proofs(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.proof = Path(folder.name, "proof.drat")

    def prove(self, formula, *options):
        status, out, err = run("--proof", self.proof, *(f"--option={o}" for o in options),
                               stdin=dimacs(formula))
        self.assertEqual((status, err), (0, ""))
        return out.splitlines()[0], self.proof.read_text()

    def assert_refuted(self, formula, *options):
        answer, proof = self.prove(formula, *options)
        self.assertEqual(answer, "s UNSATISFIABLE")
        self.assertTrue(refutes(formula, proof), (formula, options))
        return proof

    def test_a_refutation_without_a_search_has_a_proof(self):
        for formula in ([[]], [[1, 2], []], [[7], [-7]], [[1, 1], [-1, -1], [2, -2]],
                        [[-1, 2], [-2, 9], [-9, -1], [1]], [[1], [-1, 2, 2], [-2, -1]]):
            self.assert_refuted(formula)

    def test_every_setting_gives_a_proof(self):
        for option in "sat.minimize=0", "sat.restarts=2", "sat.roam-after=1", "sat.phase-saving=0":
            self.assert_refuted(pigeonhole(4), option, "sat.luby-unit=1")

    def test_deletions_keep_a_proof_valid(self):
        proof = self.assert_refuted(pigeonhole(5), "sat.reduce=10", "sat.keep-glue=0",
                                    "sat.tier-glue=0")
        self.assertIn("\nd ", proof)

    def test_only_unsatisfiable_formulas_get_the_empty_clause(self):
        chance, answers = random.Random(1), set()
        for _ in range(12):
            formula = [[chance.choice((1, -1)) * chance.randint(3, 20) for _ in range(3)]
                       for _ in range(80)]
            answer, proof = self.prove(formula)
            answers.add(answer)
            self.assertEqual(refutes(formula, proof), answer == "s UNSATISFIABLE", formula)
        self.assertEqual(len(answers), 2)

    def test_a_damaged_proof_is_rejected(self):
        lines = self.assert_refuted(pigeonhole(4)).splitlines(True)
        self.assertFalse(refutes(pigeonhole(4), "".join(lines[len(lines) // 2:])))

    def test_other_input_is_refused_and_the_file_is_kept(self):
        self.proof.write_text("kept")
        for arguments, why in [(["-e", "(check-sat)"], "only for DIMACS"),
                               (["-e", "x: bool"], "only for DIMACS"),
                               (["-e", '{"type": "null"}'], "does not take --proof"),
                               (["min", "-e", "p cnf 1 0"], "has no flag --proof")]:
            status, out, err = run(*arguments, "--proof", self.proof)
            self.assertEqual((status, out, self.proof.read_text()), (2, "", "kept"))
            self.assertIn(why, err)

    def test_a_problem_in_the_place_of_the_proof_is_kept(self):
        problem = self.proof.with_suffix(".cnf")
        problem.write_text("kept")
        status, _, err = run("--proof", problem, stdin="")
        self.assertEqual((status, problem.read_text()), (2, "kept"))
        self.assertIn("named like a problem", err)

    def test_clauses_that_a_checker_would_not_read_are_refused(self):
        miscounted = "p cnf 1 1\n1 0\n-1 0\n"
        self.assertEqual(run(stdin=miscounted)[:2], (0, "s UNSATISFIABLE\n"))
        status, out, err = run("--proof", self.proof, stdin=miscounted)
        self.assertEqual((status, out), (2, ""))
        self.assertIn(":3:1: error: more clauses than the header announces", err)

    def test_the_trace_cannot_go_to_the_same_file(self):
        for other in self.proof, f"{self.proof.parent}/./proof.drat":
            status, _, err = run("--proof", self.proof, "--trace", other, stdin="p cnf 1 0")
            self.assertEqual(status, 2, err)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs a device that is always full")
    def test_a_full_disk_is_an_error_after_the_answer(self):
        status, out, err = run("--proof", "/dev/full", stdin=dimacs(pigeonhole(3)))
        self.assertEqual((status, out), (2, "s UNSATISFIABLE\n"))
        self.assertIn("cannot write /dev/full", err)


if __name__ == "__main__":
    unittest.main()
