"""The questions about bit-vectors, against brute force and on problems with known answers."""
import itertools
import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

WIDTH = 4
SIZE = 1 << WIDTH
NAMES = "abc"


def run(command, script, *flags, data=None):
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "problem.smt2")] + [Path(folder, "rows")] * (data is not None)
        for path, text in zip(files, (script, data)):
            path.write_text(text)
        return subprocess.run([os.environ["SONDE"], command, *files, *flags], capture_output=True,
                              text=True, timeout=120)


def rows(command, script, *flags):
    done = run(command, script, *flags)
    assert done.returncode == 0, (script, done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def declare(width, names):
    return "".join(f"(declare-const {name} (_ BitVec {width}))" for name in names) + "\n"


def reasons(command, script):
    found = [row["sonde"]["why"] for row in rows(command, script)]
    return found if command == "invalid" else [why for row in found for why in row]


# ---- Random problems: each part is a text, and a function of the row ----

def signed(x):
    return x - SIZE * (x >= SIZE // 2)


OPERATORS = {
    "bvadd": lambda x, y: x + y, "bvsub": lambda x, y: x - y, "bvmul": lambda x, y: x * y,
    "bvand": lambda x, y: x & y, "bvor": lambda x, y: x | y, "bvxor": lambda x, y: x ^ y,
    "bvshl": lambda x, y: x << y, "bvlshr": lambda x, y: x >> y,
    "bvashr": lambda x, y: signed(x) >> y,
    "bvudiv": lambda x, y: x // y if y else -1, "bvurem": lambda x, y: x % y if y else x,
}
TESTS = {
    "=": lambda x, y: x == y, "distinct": lambda x, y: x != y,
    "bvult": lambda x, y: x < y, "bvuge": lambda x, y: x >= y,
    "bvslt": lambda x, y: signed(x) < signed(y), "bvsge": lambda x, y: signed(x) >= signed(y),
    "bvumul_noovfl": lambda x, y: x * y < SIZE,
    "bvsmul_noovfl": lambda x, y: signed(x) * signed(y) < SIZE // 2,
    "bvsmul_noudfl": lambda x, y: signed(x) * signed(y) >= -SIZE // 2,
}


def random_word(rng, depth):
    if depth > 0:
        name = rng.choice(sorted(OPERATORS))
        (left, f), (right, g) = random_word(rng, depth - 1), random_word(rng, 0)
        return f"({name} {left} {right})", lambda row: OPERATORS[name](f(row), g(row)) % SIZE
    n = rng.randrange(SIZE)
    if rng.random() < 0.3:
        return f"#x{n:x}", lambda row: n
    return NAMES[n % 3], lambda row: row[n % 3]


def random_rule(rng):
    name = rng.choice(sorted(TESTS))
    (left, f), (right, g) = random_word(rng, rng.randrange(3)), random_word(rng, 0)
    return f"({name} {left} {right})", lambda row: TESTS[name](f(row), g(row))


def random_problems(count):
    """Each has a script, the functions of its rules, and its solutions in order."""
    rng = random.Random(count)
    while count > 0:
        texts, rules = zip(*(random_rule(rng) for _ in range(rng.randint(1, 3))))
        valid = [row for row in itertools.product(range(SIZE), repeat=3)
                 if all(rule(row) for rule in rules)]
        if valid:
            count -= 1
            yield declare(WIDTH, NAMES) + "".join(
                f"(assert (! {text} :named r{i}))\n" for i, text in enumerate(texts)), rules, valid


def values(row):
    return tuple(row[name] for name in NAMES)


class AgainstBruteForce(unittest.TestCase):
    def test_extremes_are_the_first_and_the_last_solution(self):
        for script, _, valid in random_problems(30):
            self.assertEqual(values(rows("min", script)[0]), valid[0], script)
            self.assertEqual(values(rows("max", script)[0]), valid[-1], script)

    def test_domains_have_just_the_possible_values(self):
        for script, _, valid in random_problems(31):
            for i, found in enumerate(rows("bounds", script, "--domains")):
                wanted = {row[i] for row in valid}
                listed = {n for part in found["domain"]
                          for n in range(part["min"], part["max"] + 1, part.get("stride", 1))}
                self.assertEqual((found["min"], found["max"], listed, found["domain_complete"]),
                                 (min(wanted), max(wanted), wanted, True), script)

    def test_the_front_has_the_rows_that_no_other_beats(self):
        for script, _, valid in random_problems(8):
            pairs = {row[:2] for row in valid}
            front = [p for p in pairs if not any(q != p and q[0] >= p[0] and q[1] >= p[1]
                                                 for q in pairs)]
            found = rows("max", script, "--priority", "pareto", "--vars", "a,b")
            self.assertCountEqual([(row["a"], row["b"]) for row in found], front, script)

    def test_boundary_rows_are_valid_and_reach_the_signed_and_unsigned_ends(self):
        for script, _, valid in random_problems(32):
            found = [values(row) for row in rows("boundary", script)]
            self.assertLessEqual(set(found), set(valid), script)
            for i, end, order in itertools.product(range(3), (min, max), (int, signed)):
                self.assertEqual(end(order(row[i]) for row in found),
                                 end(order(row[i]) for row in valid), script)

    def test_each_rule_that_can_break_alone_has_a_row_that_does(self):
        for script, rules, _ in random_problems(33):
            def broken(row):
                return [f"r{i}" for i, rule in enumerate(rules) if not rule(row)]

            found = rows("invalid", script)
            for row in found:
                self.assertEqual(broken(values(row)), [row["sonde"]["breaks"]], script)
            every = map(broken, itertools.product(range(SIZE), repeat=3))
            self.assertEqual({row["sonde"]["breaks"] for row in found},
                             {names[0] for names in every if len(names) == 1}, script)


class KnownAnswers(unittest.TestCase):
    def test_a_reason_quotes_the_comparison_that_is_at_its_edge(self):
        script = declare(8, "ab") + "(assert (! (bvule a b) :named r))"
        self.assertIn("r: (bvule a b) is barely true", " ".join(reasons("boundary", script)))

    def test_wide_values_reach_their_ends(self):
        script = declare(3000, "xy") + f"""(assert (bvult (_ bv{3**1800} 3000) x))
            (assert (bvult x y))"""
        self.assertEqual(rows("min", script), [{"x": 3**1800 + 1, "y": 3**1800 + 2}])
        self.assertEqual(rows("max", script), [{"x": 2**3000 - 2, "y": 2**3000 - 1}])

    def test_values_within_arrays_functions_and_data_are_settled(self):
        script = """(define-sort Byte () (_ BitVec 8))
            (declare-datatype P ((p (low Byte) (high Byte)))) (declare-const q P)
            (declare-const m (Array Byte Byte)) (declare-fun f (Byte) Byte)
            (assert (bvult (low q) (high q)))
            (assert (bvult (select m #x01) (f #x02)))"""
        [row] = rows("max", script)
        self.assertEqual(row["q"], {"p": {"low": 254, "high": 255}})
        self.assertEqual(dict(row["m"]["entries"]).get(1, row["m"]["default"]), 254)
        self.assertEqual(run("check", script, data=json.dumps(row)).returncode, 0)

    def test_entries_of_an_array_have_rows_at_their_ends(self):
        script = """(declare-const input (Array (_ BitVec 32) (_ BitVec 8)))
            (assert (bvugt (select input #x00000002) #x05))"""
        tables = [row["input"] for row in rows("boundary", script)]
        self.assertEqual({dict(table["entries"]).get(2, table["default"]) for table in tables},
                         {6, 127, 128, 255})

    def test_a_wide_domain_is_found_without_listing_it(self):
        script = declare(64, "xyz") + """(assert (= ((_ extract 2 0) x) #b001))
            (assert (bvult x y)) (assert (= (bvadd x z) (_ bv5 64)))"""
        [x] = rows("bounds", script, "--domains", "--vars", "x")
        self.assertEqual([(part["min"], part["max"], part["stride"]) for part in x["domain"]],
                         [(1, 2**64 - 7, 8)])

    def test_operators_have_rows_at_their_edges(self):
        script = declare(16, "xyn") + """(assert (distinct (bvadd x y) #x0005))
            (assert (distinct (bvudiv (bvshl x n) y) (bvmul x #x0003)))"""
        found = {why.split(": ")[-1]: row for row in rows("boundary", script)
                 for why in row["sonde"]["why"]}
        self.assertEqual(sum(found["(bvadd x y) barely overflows"][name] for name in "xy"), 2**16)
        self.assertEqual(sum(found["(bvadd x y) barely fits"][name] for name in "xy"), 2**16 - 1)
        for name, wanted in ("x", {0x5555, 0x5556}), ("y", {0, 1}), ("n", {0, 15, 16}):
            self.assertLessEqual(wanted, {row[name] for row in found.values()})

    def test_reasons_name_the_bit_or_the_side(self):
        self.assertEqual(reasons("invalid", declare(8, "f") + "(assert (= (bvand f #x82) #x02))"),
                         ["bit 1 of f is clear", "bit 7 of f is set"])
        self.assertIn("d is too low as a signed number",
                      reasons("invalid", declare(8, "d") + "(assert (bvsgt d #xf0))"))
        self.assertIn("(bvadd a b) is too high",
                      reasons("invalid", declare(8, "ab") + "(assert (bvult (bvadd a b) a))"))

    def test_each_bit_of_a_mask_on_an_integer_is_broken_alone(self):
        done = subprocess.run([os.environ["SONDE"], "invalid", "-e", "f: u8 require f & 0x83 == 1"],
                              capture_output=True, text=True, timeout=120)
        found = [json.loads(line) for line in done.stdout.splitlines()]
        self.assertEqual([row["f"] & 0x83 for row in found if "bit" in row["sonde"]["why"]],
                         [0, 3, 0x81])

    def test_boundary_and_invalid_rows_expose_every_slip(self):
        script = declare(8, "xyf") + """(assert (bvult x #x40)) (assert (bvsle y x))
            (assert (= (bvand f #x13) #x01))"""
        found = run("boundary", script).stdout + run("invalid", script).stdout
        self.assertEqual(run("mutate", script, data=found).returncode, 0)
        weak = run("mutate", script, data='{"x": 1, "y": 0, "f": 1}')
        self.assertIn("`(bvule y x)` for `(bvsle y x)`", weak.stdout)

    def test_check_reads_hexadecimal_and_binary_cells(self):
        script = declare(72, "x") + "(assert (= ((_ extract 7 0) x) #x1f))"
        good = "x\n31\n0x1f\n#x1F\n0b1_1111\n#b11111\n0xff_0000_0000_0000_001f\n"
        self.assertEqual(run("check", script, data=good).returncode, 0)
        self.assertEqual(run("check", script, data='{"x": "0x1f"}').returncode, 0)
        for cell, fault in (("0x", "not a hexadecimal number"), ("0b12", "not a binary number"),
                            ("-1", "not an unsigned number of 72 bits"),
                            ("0x1" + "0" * 18, "not an unsigned number of 72 bits")):
            done = run("check", script, data=f"x\n{cell}\n")
            self.assertIn(fault, done.stdout + done.stderr)

    def test_rows_in_smt2_have_literals(self):
        script = declare(8, "x") + declare(3, "y")
        self.assertEqual(run("max", script, "--format", "smt2").stdout,
                         "((define-fun x () (_ BitVec 8) #xff) "
                         "(define-fun y () (_ BitVec 3) #b111))\n")

    def test_objectives_are_unsigned_under_each_priority(self):
        script = declare(8, "xy") + """(assert (bvslt x #x00)) (assert (= (bvadd x y) #x81))
            (minimize x) (minimize y) (check-sat) (get-objectives)"""
        for priority, y in ("lex", 1), ("box", 0):
            done = run("solve", f"(set-option :opt.priority {priority})" + script)
            self.assertEqual(done.stdout, f"sat\n(objectives\n (x 128)\n (y {y})\n)\n")
        done = run("solve", "(set-option :opt.priority pareto)" + script +
                   "(check-sat) (get-value (x y)) (check-sat)")
        self.assertTrue(done.stdout.endswith("sat\n((x #x81) (y #x00))\nunsat\n"), done.stdout)

    def test_scripts_have_soft_constraints_tactics_chosen_values_and_cores(self):
        done = run("solve", """(set-option :produce-unsat-cores true) (set-logic QF_BV)
            (define-sort Byte () (_ BitVec 8)) (declare-const x Byte)
            (assert (! (bvult x #x10) :named small)) (set-option :sonde.values max)
            (check-sat-using (then simplify solve-eqs max-bv-sharing bit-blast aig sat)) (get-model)
            (push) (assert-soft (= x #x03) :weight 2) (assert-soft (bvugt x #x08))
            (check-sat) (get-value (x)) (pop)
            (assert (! (bvslt x #x00) :named negative)) (check-sat-using qfbv) (get-unsat-core)""")
        self.assertEqual(done.stdout.splitlines(),
                         ["sat", "(", "(define-fun x () (_ BitVec 8) #x0f)", ")",
                          "sat", "((x #x03))", "unsat", "(small negative)"])

    def test_a_conflict_names_its_rules(self):
        done = run("min", declare(8, "x") + """(assert (! (bvult x #x10) :named small))
            (assert (! (bvugt x #x01) :named fine)) (assert (! (bvslt x #x00) :named negative))""")
        self.assertEqual([name in done.stderr for name in ("small", "fine", "negative")],
                         [True, False, True])


if __name__ == "__main__":
    unittest.main()
