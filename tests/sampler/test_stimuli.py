"""Rows and counts of bit-vectors: random rules against brute force, and rules as for hardware.

For a long run, give the number of random problems of each kind: `SONDE_TEST_SEEDS=2000`.
"""
import collections
import itertools
import json
import math
import operator
import os
import random
import unittest

from test_commands import rows, sample, sonde

IS_SANITIZED = os.environ.get("SONDE_SANITIZERS", "none") != "none"
PROBLEMS = int(os.environ.get("SONDE_TEST_SEEDS", 4 if IS_SANITIZED else 20))


def declare(**sorts):
    return "".join(f"(declare-const {name} {f'(_ BitVec {s})' if isinstance(s, int) else s})"
                   for name, s in sorts.items())


def require(*rules):
    return "".join(f"(assert {rule})" for rule in rules)


def count(problem, *flags):
    done = sonde("enumerate", "--count", "-e", problem, *flags)
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


def ones(name, width):
    bits = (f"((_ zero_extend 7) ((_ extract {i} {i}) {name}))" for i in range(width))
    return f"(bvadd {' '.join(bits)})"


def signed(n):
    return n - 8 * (n >= 4)


WORD_OPERATORS = {
    "bvadd": operator.add, "bvsub": operator.sub, "bvmul": operator.mul, "bvand": operator.and_,
    "bvor": operator.or_, "bvxor": operator.xor, "bvshl": operator.lshift,
    "bvlshr": operator.rshift, "bvashr": lambda a, b: signed(a) >> b,
    "bvudiv": lambda a, b: a // b if b else 7, "bvurem": lambda a, b: a % b if b else a}
WORD_TESTS = {"=": operator.eq, "distinct": operator.ne, "bvult": operator.lt,
              "bvsle": lambda a, b: signed(a) <= signed(b)}


class RandomScript:
    """Words of three bits. A term is its text, and a function of a row."""

    def __init__(self, seed, extra):
        self.random, self.extra = random.Random(seed), extra
        self.domains = {name: range(8) for name in "abc"}
        self.text = declare(a=3, b=3, c=3)
        if extra == "integer":
            self.text += declare(n="Int") + require("(<= (- 3) n 2)")
            self.domains["n"] = range(-3, 3)
        elif extra == "array":
            self.text += declare(m="(Array (_ BitVec 1) (_ BitVec 3))")
            self.domains = {"a": range(8), "b": range(8), "c": range(1),
                            "m": list(itertools.product(range(8), repeat=2))}
            self.text += require("(= c #b000)")
        elif extra == "string":
            self.text += declare(s="String") + require(
                '(str.in_re s ((_ re.loop 0 2) (re.range "a" "b")))')
            self.domains["s"] = ["", "a", "b", "aa", "ab", "ba", "bb"]
        rules = [self.formula(1) for _ in range(self.random.randint(1, 3))]
        self.text += require(*(text for text, _ in rules))
        every = (dict(zip(self.domains, values))
                 for values in itertools.product(*self.domains.values()))
        self.solutions = [row for row in every if all(holds(row) for _, holds in rules)]

    def foreign_word(self):
        if self.extra == "integer":
            return "((_ int2bv 3) (* 3 n))", lambda row: 3 * row["n"] % 8
        if self.extra == "string":
            return "((_ int2bv 3) (str.len s))", lambda row: len(row["s"])
        text, index = self.word(0)
        return f"(select m ((_ extract 1 1) {text}))", lambda row: row["m"][index(row) >> 1 & 1]

    def word(self, depth):
        pick = self.random.random()
        if depth > 0 and pick < 0.65:
            name = self.random.choice(list(WORD_OPERATORS))
            (left, x), (right, y) = self.word(depth - 1), self.word(depth - 1)
            return f"({name} {left} {right})", lambda row: WORD_OPERATORS[name](x(row), y(row)) % 8
        if self.extra and self.random.random() < 0.3:
            return self.foreign_word()
        if pick > 0.8:
            n = self.random.randrange(8)
            return f"(_ bv{n} 3)", lambda row: n
        name = self.random.choice("abc")
        return name, lambda row: row[name]

    def formula(self, depth):
        if depth > 0 and self.random.random() < 0.4:
            (left, p), (right, q) = self.formula(0), self.formula(0)
            return f"(=> {left} {right})", lambda row: not p(row) or q(row)
        name = self.random.choice(list(WORD_TESTS))
        (left, x), (right, y) = self.word(2), self.word(1)
        return f"({name} {left} {right})", lambda row: WORD_TESTS[name](x(row), y(row))

    def key(self, row, names):
        def plain(v):
            if not isinstance(v, dict):
                return v
            return tuple(dict(map(tuple, v["entries"])).get(i, v["default"]) for i in range(2))
        return tuple(plain(row[name]) for name in names)


class RandomRules:
    """The operators of a .sonde file have Python's meaning and precedence."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.domains = {"a": range(-5, 7), "b": range(3, 14), "c": range(4)}
        self.text = "".join(f"{name}: int in {d[0]}..{d[-1]}\n" for name, d in self.domains.items())
        rules = [f"{self.number(2)} {self.random.choice(['==', '!=', '<', '>='])} {self.number(1)}"
                 for _ in range(self.random.randint(1, 2))]
        self.text += "".join(f"require {rule}\n" for rule in rules)
        code = compile(" and ".join(rules), "rules", "eval")
        words = {"popcount": lambda n: bin(n).count("1"), "wrap": lambda n, w: n % 2 ** w}
        every = (dict(zip(self.domains, values))
                 for values in itertools.product(*self.domains.values()))
        self.solutions = [row for row in every if eval(code, words, row)]

    def number(self, depth):
        if depth == 0:
            return self.random.choice(["a", "a", "b", "b", "c", "5", "-3"])
        form = self.random.choice(["({} & {})", "({} | {})", "({} ^ {})", "({} + {})", "({} * {})",
                                   "({} >> c)", "({} << c)", "popcount({})", "wrap({}, 4)",
                                   "(~{})"])
        return form.format(self.number(depth - 1), self.number(depth - 1))

    def key(self, row, names):
        return tuple(row[name] for name in names)


class AgainstBruteForce(unittest.TestCase):
    def check_lists(self, problem, names):
        expected = sorted({problem.key(row, names) for row in problem.solutions})
        flags = "--vars", ",".join(names)
        self.assertEqual(sonde("enumerate", "--count", "-e", problem.text, *flags).stdout.strip(),
                         str(len(expected)))
        listed = sonde("enumerate", "-e", problem.text, *flags).stdout.splitlines()
        self.assertEqual(sorted(problem.key(json.loads(row), names) for row in listed), expected)

    def check_rows(self, problem):
        names = list(problem.domains)
        solutions = {problem.key(row, names) for row in problem.solutions}
        for mode in "spread", "even":
            drawn = rows(sample(problem.text, "-n", 50, "--mode", mode))
            self.assertLessEqual({problem.key(row, names) for row in drawn}, solutions)
        each = 5 if len(solutions) > 100 else 30
        done = sample(problem.text, "-n", each * len(solutions), "--mode", "uniform")
        hits = collections.Counter(problem.key(row, names) for row in rows(done))
        self.assertLessEqual(set(hits), solutions)
        if "approximate" not in done.stderr:
            pearson = sum((hits[row] - each) ** 2 / each for row in solutions)
            self.assertLess(pearson, len(solutions) + 6 * math.sqrt(2 * len(solutions) + 6))
        return "approximate" not in done.stderr

    def check(self, make, is_exact=True):
        for seed in range(PROBLEMS):
            problem = make(seed)
            with self.subTest(problem.text):
                names = list(problem.domains)
                self.check_lists(problem, names)
                self.check_lists(problem, problem.random.sample(names, 1 + seed % 2))
                if problem.solutions:
                    self.assertGreaterEqual(self.check_rows(problem), is_exact)

    def test_rows_and_counts_are_right_for_words(self):
        self.check(lambda seed: RandomScript(seed, None))

    def test_rows_and_counts_are_right_for_words_and_an_integer(self):
        self.check(lambda seed: RandomScript(seed, "integer"))

    def test_rows_and_counts_are_right_for_words_in_an_array(self):
        self.check(lambda seed: RandomScript(seed, "array"))

    def test_rows_and_counts_are_right_for_words_and_a_string(self):
        self.check(lambda seed: RandomScript(seed, "string"), is_exact=False)

    def test_rows_and_counts_are_right_for_bit_operators_on_integers(self):
        self.check(RandomRules)


BURST = declare(addr=32, len=8, size=3, kind=2) + require(
    "(bvule #x80000000 addr)", "(bvult addr #x8fff0000)", "(bvule size #b011)",
    "(distinct kind #b11)", "(=> (= kind #b10) (or (= len #x01) (= len #x03)))",
    "(= (bvand addr (bvsub (bvshl #x00000001 ((_ zero_extend 29) size)) #x00000001)) #x00000000)",
    "(=> (= kind #b00) (bvule ((_ extract 11 0) addr) ((_ zero_extend 4) len)))")
ALU = declare(op=2, a=32, b=32, r=32) + require(*(
    f"(=> (= op (_ bv{i} 2)) (= r ({name} a b)))"
    for i, name in enumerate(["bvadd", "bvmul", "bvudiv", "bvshl"])))
ONE_HOT = declare(x=64, y=64) + require(
    "(distinct x (_ bv0 64))", "(= (bvand x (bvsub x (_ bv1 64))) (_ bv0 64))",
    "(= (bvand x y) x)", f"(= {ones('y', 64)} #x05)")
PRODUCT = declare(a=32, b=32) + require("(= (bvmul a b) #x12345678)")
CRC = declare(data=64) + "(define-fun c0 () (_ BitVec 16) #xffff)" + "".join(
    f"(define-fun c{i + 1} () (_ BitVec 16) (bvxor (bvshl c{i} #x0001) "
    f"(ite (= ((_ extract 15 15) c{i}) ((_ extract {i} {i}) data)) #x0000 #x1021)))"
    for i in range(64)) + require("(= c64 #xbeef)", "(bvult ((_ extract 63 48) data) #x05dc)")
WIDE = declare(a=1000, b=1000) + require("(bvult a b)")
MEMORY = declare(m="(Array (_ BitVec 32) (_ BitVec 8))", i=32) + require(
    "(bvult (select m i) (select m #x00000000))", "(bvult i #x00000100)")


class Hardware(unittest.TestCase):
    def test_counts_are_exact_at_any_width(self):
        for problem, expected in ((ALU, 2 ** 66), (ONE_HOT, 5 * math.comb(64, 5)),
                                  (PRODUCT, 4 * 2 ** 31), (CRC, 1500 * 2 ** 32),
                                  (WIDE, math.comb(2 ** 1000, 2))):
            self.assertEqual(count(problem), expected)

    def test_counts_leave_out_hidden_words_and_memories(self):
        self.assertEqual(count(WIDE, "--vars", "b"), 2 ** 1000 - 1)
        self.assertEqual(count(MEMORY, "--vars", "i"), 255)

    def test_a_hidden_function_does_not_fix_what_it_defines(self):
        problem = "(declare-fun f ((_ BitVec 3)) (_ BitVec 3))" + declare(x=3, y=3) + require(
            "(= y (f x))")
        for more, expected in ("", 64), (require("(bvult (f y) x)"), 49):
            self.assertEqual(count(problem + more, "--vars", "x,y"), expected)
            listed = sonde("enumerate", "-e", problem + more, "--vars", "x,y").stdout.splitlines()
            self.assertEqual((len(listed), len(set(listed))), (expected, expected))

    def test_remainders_by_a_word_are_drawn_exactly(self):
        problem = declare(a=32, b=32) + require(
            "(= (bvurem b a) (_ bv5 32))", "(= (bvurem a (_ bv1000 32)) (_ bv7 32))")
        done = sample(problem, "--mode", "uniform", "-n", 1000)
        self.assertEqual((len(set(done.stdout.splitlines())), done.stderr), (1000, ""))
        whole = 1 / 7 + math.log(2 ** 32 / 1000) / 1000  # each a has about 2^32 / a solutions
        self.assertAlmostEqual(sum(row["a"] == 7 for row in rows(done)) / 1000, 1 / 7 / whole,
                               delta=0.04)

    def test_signed_quotients_have_each_pair_of_signs_alike(self):
        for rule in "(= (bvsrem a b) #x00000000)", \
                "(or (= (bvsdiv a b) #x00012345) (= (bvsdiv a b) (bvneg #x00012345)))":
            done = sample(declare(a=32, b=32) + require(rule), "--mode", "uniform", "-n", 1000)
            self.assertEqual(done.stderr, "")
            signs = collections.Counter((row["a"] >> 31, row["b"] >> 31) for row in rows(done))
            for pair in itertools.product(range(2), repeat=2):
                self.assertAlmostEqual(signs[pair] / 1000, 0.25, delta=0.06)

    def test_a_walk_that_is_stuck_gives_way_to_a_construction(self):
        problem = declare(a=32, b=32) + require(
            "(= (bvurem (bvadd b (_ bv9 32)) a) (_ bv5 32))",
            "(= (bvurem a (_ bv1000 32)) (_ bv7 32))")
        done = sample(problem, "--mode", "uniform", "-n", 500, "--option", "sample.plan-effort=1")
        self.assertIn("bit-vectors as numbers, is approximate", done.stderr)
        self.assertGreater(len({row["a"] for row in rows(done)}), 480)

    def test_a_divisor_of_zero_keeps_its_share(self):
        problem = declare(a=32, b=32) + require(
            "(or (= (bvurem a b) #x00000000) (= (bvudiv a b) #xffffffff))")
        done = sample(problem, "--mode", "uniform", "-n", 4000)
        self.assertEqual(done.stderr, "")
        divisors = collections.Counter(row["b"] for row in rows(done))
        whole = 32 * math.log(2) + 2.15  # in units of 2^32, by Dirichlet's sum of divisors
        for b, size in (0, 1), (1, 1), (2, 0.5):
            self.assertAlmostEqual(divisors[b] / 4000, size / whole, delta=0.012)

    def test_sign_bits_that_rules_tie_do_not_force_a_walk(self):
        problem = declare(m=32, n=32, o=32) + require(
            *(f"(and (bvsle (bvneg (_ bv120 32)) {v}) (bvsle {v} (_ bv120 32)))" for v in "mno"),
            "(= (bvsrem (bvadd (bvmul m n) o) (_ bv17 32)) (_ bv7 32))",
            "(bvsle (bvsub (bvmul m m) (bvmul o o)) (_ bv400 32))",
            "(= (bvsrem (bvadd m n o) (_ bv10 32)) (_ bv2 32))", "(bvslt (bvadd m o) n)")
        done = sample(problem, "--mode", "uniform", "-n", 100)
        self.assertEqual(done.stderr, "")
        self.assertGreater(len(set(done.stdout.splitlines())), 95)

    def test_unread_bytes_of_a_buffer_differ_from_each_other(self):
        problem = declare(m="(Array (_ BitVec 32) (_ BitVec 8))") + require(
            "(= (select m #x00000002) #x41)", "(bvult (select m #x00001000) #x03)")
        for mode in "spread", "uniform":
            buffers = [collections.defaultdict(lambda m=row["m"]: m["default"], row["m"]["entries"])
                       for row in rows(sample(problem, "--mode", mode, "-n", 200))]
            self.assertEqual({(m[2], m[4096]) for m in buffers}, {(65, 0), (65, 1), (65, 2)})
            for i, j in (0, 1), (3, 15), (4097, 4098):
                self.assertLess(sum(m[i] == m[j] for m in buffers), 20)

    def test_sparse_solutions_are_listed_with_and_without_a_diagram(self):
        listed = rows(sonde("enumerate", "-n", 5000, "-e", ONE_HOT))
        self.assertEqual(len({(row["x"], row["y"]) for row in listed}), 5000)
        self.assertTrue(all(bin(row["y"]).count("1") == 5 for row in listed))
        factors = declare(a=14, b=14) + require(
            "(= (bvmul ((_ zero_extend 14) a) ((_ zero_extend 14) b)) (_ bv720720 28))")
        self.assertEqual(sorted(row["a"] for row in rows(sonde("enumerate", "-e", factors))),
                         [a for a in range(44, 2 ** 14) if 720720 % a == 0])

    def test_words_that_must_differ_are_shuffled(self):
        names = [f"p{i}" for i in range(16)]
        problem = declare(**dict.fromkeys(names, 4)) + require(f"(distinct {' '.join(names)})")
        done = sample(problem, "--mode", "uniform", "-n", 200)
        self.assertEqual((len(set(done.stdout.splitlines())), done.stderr), (200, ""))

    def test_everyday_rules_are_drawn_exactly(self):
        for problem in BURST, ALU, ONE_HOT, PRODUCT, CRC, WIDE:
            done = sample(problem, "--mode", "uniform", "-n", 200)
            self.assertEqual((len(set(done.stdout.splitlines())), done.stderr), (200, ""))

    def test_cases_come_by_their_size(self):
        drawn = rows(sample(PRODUCT, "--mode", "uniform", "-n", 2000))
        zeros = collections.Counter((row["a"] & -row["a"]).bit_length() - 1 for row in drawn)
        for n in range(4):
            self.assertAlmostEqual(zeros[n] / 2000, 0.25, delta=0.04)

    def test_a_walk_is_called_approximate(self):
        done = sample(ONE_HOT, "--mode", "uniform", "-n", 200, "--option", "sample.plan-effort=0")
        self.assertIn("walk over bits, is approximate", done.stderr)
        self.assertGreater(len({row["y"] for row in rows(done)}), 190)

    def test_spread_rows_have_each_case_and_few_edges(self):
        done = sample(BURST, "-n", 1000)
        drawn = rows(done)
        self.assertEqual(done.stderr, "")
        for name, cases in ("size", 4), ("kind", 3):
            tally = collections.Counter(row[name] for row in drawn)
            self.assertEqual(len(tally), cases)
            self.assertGreater(min(tally.values()), 1000 / cases / 4)
        addresses = collections.Counter(row["addr"] for row in drawn)
        self.assertEqual((min(addresses), max(addresses)), (0x80000000, 0x8ffeffff))
        self.assertGreater(len(addresses), 900)

    def test_spread_rows_leave_a_value_that_nearly_all_solutions_have(self):
        problem = declare(key=32, data=32) + require("(or (= data #x00000000) (= key #xcafef00d))")
        drawn = rows(sample(problem, "-n", 1000))
        self.assertGreater(len({row["data"] for row in drawn}), 100)
        self.assertGreater(len({row["key"] for row in drawn}), 100)

    def test_many_rare_cases_get_their_shares_in_different_rows(self):
        problem = "".join(declare(**{f"op{i}": 3, f"data{i}": 12}) for i in range(16)) + require(
            *(f"(=> (= op{i} #b111) (= data{i} #x000))" for i in range(16)),
            *(f"(distinct op{i} op{i + 1})" for i in range(15)))
        drawn = rows(sample(problem, "-n", 1000))
        for i in range(16):
            self.assertGreater(sum(row[f"op{i}"] == 7 for row in drawn), 1000 / 8 / 4)
        self.assertLess(sum(row["op0"] == row["op8"] == 7 for row in drawn), 15)

    def test_even_rows_give_each_case_the_same_chance(self):
        kinds = collections.Counter(
            row["kind"] for row in rows(sample(BURST, "--mode", "even", "-n", 1500)))
        for n in range(3):
            self.assertAlmostEqual(kinds[n] / 1500, 1 / 3, delta=0.05)

    def test_a_block_depends_only_on_the_seed(self):
        for flags in ("--mode", "spread"), ("--mode", "even"), ("--mode", "uniform"), \
                ("--option", "sample.plan-effort=0"):
            whole = sample(BURST, "-n", 1100, *flags).stdout.splitlines()
            self.assertEqual(sample(BURST, "-n", 76, "--skip", 1024, *flags).stdout.splitlines(),
                             whole[1024:])

    def test_a_block_of_a_walk_or_of_cells_depends_only_on_the_seed(self):
        flags = "--mode", "uniform", "--option", "sample.plan-effort=0"
        for problem in BURST, MEMORY:
            whole = sample(problem, "-n", 1100, *flags).stdout.splitlines()
            self.assertEqual(sample(problem, "-n", 76, "--skip", 1024, *flags).stdout.splitlines(),
                             whole[1024:])

    def test_unique_rows_run_out(self):
        done = sample(declare(x=64) + require("(= (bvand x (bvsub x (_ bv1 64))) (_ bv0 64))"),
                      "--unique", "-n", 100)
        self.assertEqual(sorted(row["x"] for row in rows(done)), [0] + [2 ** i for i in range(64)])

    def test_memories_and_functions_have_varied_entries(self):
        calls = "(declare-fun f ((_ BitVec 32)) (_ BitVec 32))" + declare(i=32, j=32) + require(
            "(bvult (f i) (f j))", "(bvult i #x00000100)")
        for problem in MEMORY, calls:
            done = sample(problem, "-n", 500, "--mode", "uniform")
            self.assertIn("cells, is approximate", done.stderr)
            self.assertGreater(len({row["i"] for row in rows(done)}), 200)

    def test_fields_of_datatypes_are_counted_and_drawn(self):
        problem = "(declare-datatype P ((nop) (read (at (_ BitVec 32)))))" + declare(p="P") + \
            require("(=> ((_ is read) p) (= ((_ extract 1 0) (at p)) #b00))")
        self.assertEqual(count(problem), 2 ** 30 + 1)
        done = sample(problem, "-n", 200, "--mode", "uniform")
        self.assertEqual((len(set(done.stdout.splitlines())), done.stderr), (200, ""))


if __name__ == "__main__":
    unittest.main()
