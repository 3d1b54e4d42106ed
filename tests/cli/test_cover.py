"""`sonde cover` and `check --strength`, by example and against brute force."""

import itertools
import json
import math
import random
import re
import tempfile
import unittest
from pathlib import Path

from support import pigeons, run

SHOP = """
age:    int in 0..120
plan:   enum { free, team, site }
coupon: optional string matches /[A-Z]{6}/
require young: age < 18 implies plan == free
"""


def rows_of(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def cover(source, *flags, given=None, status=0):
    extend = [] if given is None else ["--extend", "-"]
    code, out, notes = run("cover", "-e", source, "--seed=1", "--effort=1", *extend, *flags,
                           stdin=given or "")
    assert code == status, (source, notes)
    return rows_of(out), notes


def cover_until_timeout(source, *flags):
    """For work without a near end. A slow machine gets more time to have a whole suite."""
    for seconds in (0.3, 1, 3, 10, 30):
        rows, notes = cover(source, *flags, f"--timeout={seconds}", status=3)
        if "timeout: the suite is whole" in notes:
            return rows
    raise AssertionError(notes)


def count_in(notes, words):
    found = re.search(rf"(\d+) {words}", notes)
    return int(found[1]) if found else 0


def distinct(rows, key):
    return {key(row) for row in rows}


# ---- Random models. A variable has a declaration, values, random atoms and its columns. ----

class Listed:
    """A column for each function of the value, with a level for each of its results."""

    def __init__(self, kind, values, atoms, views=(lambda v: v,)):
        self.kind, self.values, self.atoms, self.views = kind, values, atoms, views

    def atom(self, chance):
        return chance.choice(self.atoms)

    def columns(self, feasible):
        return [(view, len(set(map(view, self.values)))) for view in self.views]


class WideNumber:
    kind, values = "int in 0..69", range(70)

    def __init__(self):
        self.cuts = set()

    def atom(self, chance):
        n = chance.choice((2, 4, 35, 66))
        if chance.random() < 0.25:
            self.cuts |= {n, n + 1}
            return f"$ == {n}", lambda v: v == n
        self.cuts.add(n)
        return chance.choice((f"$ < {n}", f"2 * $ + 1 < {2 * n}")), lambda v: v < n

    def columns(self, feasible):
        if len(set(feasible)) <= 64:
            return [(lambda v: v, len(set(feasible)))]
        return [(lambda v: sum(v >= cut for cut in self.cuts), len(self.cuts) + 1)]


class Text:
    kind, values = "string", ("a", "bb", "short", "a longer one")

    def __init__(self):
        self.named, self.is_measured = set(), False

    def atom(self, chance):
        if chance.random() < 0.4:
            self.is_measured = True
            return "length($) > 5", lambda v: len(v) > 5
        word = chance.choice(self.values[:2])
        self.named.add(word)
        return f'$ == "{word}"', lambda v: v == word

    def columns(self, feasible):
        def view(v):
            return v if v in self.named else self.is_measured and len(v) > 5

        levels = set(map(view, feasible))
        return [(view, len(levels if levels <= self.named else levels | self.named))]


def random_variable(chance):
    return chance.choice([
        Listed("bool", (False, True), [("$", lambda v: v)]),
        Listed("int in 1..3", (1, 2, 3),
               [("$ > 1", lambda v: v > 1), ("$ == 2", lambda v: v == 2)]),
        Listed("Size", "sml", [("$ == s", lambda v: v == "s"), ("$ != l", lambda v: v != "l")]),
        Listed("optional int in 0..1", (None, 0, 1),
               [("$ == none", lambda v: v is None), ("$ == 0", lambda v: v == 0)]),
        Listed("list(0..2) of int in 7..7", ([], [7], [7, 7]),
               [("length($) > 1", lambda v: len(v) > 1)], [len]),
        Listed("optional Box", (None, {"on": False}, {"on": True}),
               [("$ == none", lambda v: v is None)],
               [lambda v: v is None, lambda v: v and v["on"]]),
        WideNumber(), Text()])


class Model:
    def __init__(self, seed):
        chance = random.Random(seed)
        self.variables = {}
        while len(self.variables) < 4:
            variable = random_variable(chance)
            if math.prod(len(v.values) for v in [variable, *self.variables.values()]) < 3000:
                self.variables[f"v{len(self.variables)}"] = variable
            elif len(self.variables) > 1 and chance.random() < 0.1:
                break
        lines = ["enum Size { s, m, l }", "record Box { on: bool }"]
        lines += [f"{name}: {v.kind}" for name, v in self.variables.items()]
        self.clauses = []
        for _ in range(chance.randint(1, 5)):
            names = chance.sample(list(self.variables), 2)
            clause = [(n, chance.random() < 0.5, *self.variables[n].atom(chance)) for n in names]
            self.clauses.append(clause)
            atoms = (f"{'' if sign else 'not '}({text})".replace("$", n)
                     for n, sign, text, _ in clause)
            lines.append("require " + " or ".join(atoms))
        self.source = "\n".join(lines)
        every = itertools.product(*(v.values for v in self.variables.values()))
        self.solutions = list(filter(self.allows, (dict(zip(self.variables, r)) for r in every)))
        self.columns = [(name, view, count) for name, v in self.variables.items()
                        for view, count in v.columns([row[name] for row in self.solutions])
                        if count > 1]

    def allows(self, row):
        return all(any(test(row[name]) == sign for name, sign, _, test in clause)
                   for clause in self.clauses)

    def combinations(self, rows, strength):
        levels = {tuple(view(row[name]) for name, view, _ in self.columns) for row in rows}
        return {c for row in levels for c in itertools.combinations(enumerate(row), strength)}


class BruteForce(unittest.TestCase):
    def test_rows_are_valid_and_hold_all_that_is_feasible_and_the_counts_are_exact(self):
        for seed in range(60):
            model = Model(seed)
            strength = min(1 + seed % 3, len(model.columns))
            with self.subTest(model.source, seed=seed):
                if not model.solutions:
                    cover(model.source, status=1)
                    continue
                rows, notes = cover(model.source, f"--strength={strength}")
                self.assertTrue(all(map(model.allows, rows)))
                feasible = model.combinations(model.solutions, strength)
                self.assertEqual(model.combinations(rows, strength), feasible)
                self.assertEqual(count_in(notes, "feasible"), len(feasible))
                total = sum(math.prod(count for *_, count in chosen)
                            for chosen in itertools.combinations(model.columns, strength))
                self.assertEqual(count_in(notes, "proved infeasible"), total - len(feasible))
                some = model.solutions[::len(model.solutions) // 3 + 1]
                notes = run("check", "-e", model.source, "-", f"--strength={strength}",
                            stdin=as_lines(some))[2]
                held = model.combinations(some, strength)
                self.assertIn(f"cover {len(held)} of {len(feasible)} ", notes)


class Columns(unittest.TestCase):
    def test_a_wide_column_to_which_the_rules_leave_few_values_counts_by_them(self):
        rows, _ = cover("n: int in 1..4  total: int  code: string matches /[AB][12]/ "
                        "require total == 1000 * n", "--vars=total,code")
        self.assertEqual(len(distinct(rows, lambda r: (r["total"], r["code"]))), 16)

    def test_constants_cut_dates_decimals_and_reals(self):
        rows, _ = cover("d: date  p: decimal(2) in 0..100  r: real  b: bool "
                        "require b implies d < 2030-01-01 or p >= 9.99 or r > 0.5", "--strength=3")
        self.assertEqual(
            len(distinct(rows, lambda r: (r["d"] < "2030", float(r["p"]) < 9.99, r["b"]))), 8)

    def test_a_wide_enumeration_counts_by_the_labels_that_rules_name(self):
        labels = ", ".join(f"c{i}" for i in range(100))
        rows, _ = cover(f"c: enum {{ {labels} }}  b: bool  require c in {{c7, c70}} implies b")
        self.assertEqual(len(rows), 4)
        self.assertLess({"c7", "c70"}, distinct(rows, lambda r: r["c"]))

    def test_patterns_and_remainders_split_classes(self):
        rows, _ = cover('s: string  n: int in 0..999  b: bool '
                        'require b implies s matches /x\\d+/ or n mod 7 == 0')
        self.assertEqual(len(distinct(rows, lambda r: (
            bool(re.fullmatch(r"x\d+", r["s"])), r["n"] % 7 == 0))), 4)

    def test_numbers_that_are_compared_with_each_other_are_solved_for(self):
        rows, notes = cover("a, b: int in 0..999  p: bool  require a < b "
                            "require p implies a >= 500 or b >= 400")
        self.assertTrue(all(r["a"] < r["b"] for r in rows))
        self.assertEqual(len(distinct(rows, lambda r: (r["a"] < 500, r["b"] < 400))), 3)
        self.assertIn("; 2 proved infeasible", notes)

    def test_a_union_counts_by_its_case_and_an_absent_key_stays_absent(self):
        source = ("record Card { gold: bool }  record Invoice { days: int in {30, 60} } "
                  "pay: Card | Invoice  note?: string")
        rows, _ = cover(source)
        self.assertEqual(len(distinct(rows, lambda r: (str(r["pay"]), "note" in r))), 8)
        self.assertEqual(cover(source, "--seed=2", given=as_lines(rows))[0], rows)

    def test_smtlib_has_columns_of_each_sort(self):
        rows, notes = cover("""
            (declare-datatype Shape ((dot) (box (side Int))))  (declare-sort Key 0)
            (declare-const master Key) (declare-const key Key) (declare-const shape Shape)
            (declare-const two (_ BitVec 2)) (declare-const word (_ BitVec 32))
            (declare-const table (Array Int Int)) (declare-const on Bool)
            (assert (or on (bvult word #x00000100) (= key master) (> (select table 0) 5)))""",
                            "--vars=key,shape,two,word,table")
        self.assertIn("cover all 56 feasible pairs", notes)
        self.assertEqual(len(distinct(rows, lambda r: (r["two"], r["word"] < 256))), 8)
        self.assertEqual(len(distinct(rows, lambda r: (r["two"], r["key"] == r["master"]))), 8)
        self.assertEqual(len(distinct(rows, lambda r: (r["two"], r["shape"] == "dot"))), 8)

    RECURSIVE = """(declare-const x Int) (declare-const c Bool)
        (define-fun-rec f ((n Int)) Int (ite (<= n 0) x (f (- n 1))))"""

    def test_a_recursive_function_may_need_any_value_of_a_class(self):
        rows, notes = cover(self.RECURSIVE + """(declare-const b Bool) (assert (<= 0 x 1000))
            (assert (or c (< x 500))) (assert (=> b (= (f 2) 77)))""")
        self.assertIn("cover all 10 feasible pairs", notes)
        self.assertEqual({row["x"] for row in rows if row["b"]}, {77})

    def test_drawn_values_suit_what_a_recursive_function_reads(self):
        rows, _ = cover(self.RECURSIVE + """(declare-const y Int) (assert (<= 0 x 2))
            (assert (<= (* 1000 (f 2)) y (+ 500 (* 1000 (f 2)))))""")
        self.assertEqual({(row["x"], row["y"] // 1000) for row in rows}, {(0, 0), (1, 1), (2, 2)})

    def test_dimacs_combines_and_prints_its_sampling_set(self):
        rows, notes = cover("c ind 1 2 0\np cnf 3 2\n-1 3 0\n-2 -3 0\n")
        self.assertCountEqual([tuple(r.values()) for r in rows],
                              [(False, False), (False, True), (True, False)])
        self.assertIn("1 proved infeasible; no suite has fewer rows", notes)

    def test_notes_name_idle_columns_dead_values_and_a_lowered_strength(self):
        _, notes = cover("name: string  a, b: bool  require a", "--strength=3")
        self.assertIn("name takes no part", notes)
        self.assertIn("never occurs: a is false", notes)
        self.assertIn("only 2 columns take part, so the strength is 2", notes)

    def test_without_columns_there_is_one_row(self):
        self.assertEqual(len(cover("name: string")[0]), 1)


class Rows(unittest.TestCase):
    def test_classes_get_their_ends_and_varied_values(self):
        source = SHOP + "name: string  size: int in 1..9"
        rows, _ = cover(source)
        ages = distinct(rows, lambda r: r["age"])
        self.assertLess({0, 17, 18, 120}, ages)
        self.assertGreater(len(ages), len(rows) / 2)
        self.assertGreater(len(distinct(rows, lambda r: r["name"])), 0.8 * len(rows))
        self.assertEqual(cover(source)[0], rows)
        self.assertNotEqual(cover(source, "--seed=2")[0], rows)

    def test_a_goal_takes_a_row_that_is_there_or_a_new_one(self):
        plain = len(cover(SHOP)[0])
        rows, notes = cover(SHOP + "goal answer: age == 42  goal wrong: age == 3 and plan == team")
        self.assertEqual(len(rows), plain)
        self.assertEqual([r["age"] for r in rows if r["sonde"]["why"] == ["answer"]], [42])
        self.assertIn("cannot be met: wrong", notes)
        rows, _ = cover("x: int in 0..999  goal low: x == 1  goal high: x == 998")
        self.assertEqual([r["x"] for r in rows], [1, 998])

    def test_given_rows_come_first_and_partial_ones_are_completed(self):
        whole = {"age": 77, "plan": "team", "coupon": None}
        rows, notes = cover(SHOP, given=as_lines([whole, whole, {"age": 5}]))
        self.assertEqual(rows[:2], [whole, whole])
        self.assertEqual((rows[2]["age"], rows[2]["plan"]), (5, "free"))
        self.assertIn("3 of them given, cover all 14 feasible pairs", notes)

    def test_a_new_column_gets_the_values_that_the_given_rows_lack(self):
        for seed in range(5):
            rows, notes = cover("a, b: bool", f"--seed={seed}", given="a\nT\nT\nF\nF\n")
            self.assertEqual(len(rows), 4)
            self.assertIn("no suite with them as completed has fewer rows", notes)

    def test_whole_given_rows_bound_the_suite_as_they_are(self):
        _, notes = cover("a: bool  b: optional bool", given="a,b\nT,\nT,\n")
        self.assertIn("7 rows, 2 of them given, cover all 6 feasible pairs; "
                      "no suite with them has fewer rows", notes)

    def test_the_users_own_columns_come_through_beside_the_notes(self):
        source = "on: bool  goal lit: on"
        self.assertEqual(
            cover(source, given='{"id": [7], "on": false, "sonde": {"why": ["old"]}}')[0],
            [{"id": [7], "on": False, "sonde": {"why": []}},
             {"on": True, "sonde": {"why": ["lit"]}}])
        written = 'id,on,sonde.why\n"T, 1",false,\n,true,lit\n'
        for given in 'on,id\nfalse,"T, 1"\n', written:
            out = run("cover", "-e", source, "--extend=-", "--format=csv", stdin=given)[1]
            self.assertEqual(out.replace("\r", ""), written)

    def test_a_whole_suite_needs_no_more_rows_in_any_format(self):
        rows, _ = cover(SHOP)
        with tempfile.TemporaryDirectory() as folder:
            for form in "csv", "csv-excel", "jsonl":
                path = Path(folder, "suite")
                written = run("cover", "-e", SHOP, "--seed=1", "--effort=1", "--format", form)[1]
                path.write_bytes(written.encode())
                self.assertEqual(cover(SHOP, f"--extend={path}", "--seed=9")[0], rows)

    def test_a_given_row_that_breaks_a_rule_is_refused_with_its_place(self):
        rows, notes = cover(SHOP, given="age,plan\n30,team\n3,team\n", status=1)
        self.assertEqual(rows, [])
        self.assertRegex(notes, r"<stdin>:3: row 2 .*: age = 3, plan = team conflict with young")

    def test_check_lists_what_is_missing(self):
        status, _, notes = run("check", "-e", SHOP, "-", "--strength=2", "--vars=age,plan",
                               stdin="age,plan\n30,team\n40,site\n50,free\n3,team\n")
        self.assertEqual(status, 1)
        self.assertIn("missing: age in 0..17, plan is free\n", notes)
        self.assertIn("cover 3 of 4 feasible pairs (75.0%); 2 proved infeasible", notes)


class Endings(unittest.TestCase):
    def test_no_solution_gives_the_conflict(self):
        for name in "a", "x > 5":
            rules = f"require yes: {name}  require no: not ({name})"
            rows, notes = cover("a, b: bool  x: int  " + rules, status=1)
            self.assertEqual(rows, [])
            self.assertRegex(notes, r"yes: .*\n.*no: ")

    def test_too_many_combinations_are_refused(self):
        names = ", ".join(f"v{i}" for i in range(40))
        _, notes = cover(f"{names}: int in 0..9", "--strength=6", status=2)
        self.assertIn("lower --strength to 3, or pick fewer columns with --vars", notes)

    def test_many_constants_take_little_memory(self):
        listed = ", ".join(map(str, range(1, 1200, 3)))
        notes = cover(f"x: int in 0..9999  b: bool  require b implies x in {{{listed}}}",
                      "--strength=1", "--stats")[1]
        self.assertLess(int(re.search(r"memory.peak +(\d+)", notes)[1]), 6e6)

    def test_a_timeout_in_the_search_for_fewer_rows_leaves_a_whole_suite(self):
        rows = cover_until_timeout("a, b, c, d, e, f, g, h: int in 1..6", "--effort=10")
        for a, b in itertools.combinations("abcdefgh", 2):
            self.assertEqual(len(distinct(rows, lambda r: (r[a], r[b]))), 36)

    def test_after_a_timeout_values_that_are_slow_to_draw_repeat(self):
        rows = cover_until_timeout("a, b: int in 1..64  starts: list(30) of int in 0..400 "
                                   "require all(abs(x - y) >= 9 for i, x in starts "
                                   "for j, y in starts if i < j)")
        self.assertEqual(len(distinct(rows, lambda r: (r["a"], r["b"]))), 64 * 64)
        self.assertEqual(rows[-1]["starts"], rows[-2]["starts"])

    def test_a_timeout_before_any_row_says_so(self):
        rows, notes = cover(pigeons(11), "--timeout=0.1", status=3)
        self.assertEqual(rows, [])
        self.assertIn("timeout", notes)


class Expressions(unittest.TestCase):
    def test_each_tier_of_a_product_is_combined_with_the_other_columns(self):
        rows, notes = cover("""qty, unit: int in 1..1000  member: bool  off: int in 0..10
            let sum = qty * unit
            require off == if sum >= 1000 then 10 else if sum >= 100 then 5 else 0""",
                            "--vars=qty,unit,member")
        self.assertEqual(len(distinct(rows, lambda r: (r["off"], r["member"]))), 6)
        self.assertIn("sum (from qty, unit) is a column too, with 3 classes", notes)
        self.assertNotIn("no part", notes)

    def test_a_comparison_is_a_column_unless_every_row_meets_it(self):
        source = "a: int in 0..999  b?: int in 0..999  late: bool  require "
        rows, _ = cover(source + "late implies a < b")
        self.assertEqual(distinct(rows, lambda r: (r["late"], "b" in r and r["a"] < r["b"])),
                         {(True, True), (False, True), (False, False)})
        self.assertNotIn("column too", cover(source + "b == none or a < b")[1])

    def test_vars_names_members_of_records_and_of_cases(self):
        rows, notes = cover("""record A { x, y: int in 1..3 }  record B { z: bool }
            a: A  u: A | B""", "--vars=a.x,u.z")
        self.assertEqual(len(distinct(rows, lambda r: (r["a"]["x"], r["u"].get("z")))), 9)
        self.assertIn("all 9 feasible pairs", notes)


if __name__ == "__main__":
    unittest.main()
