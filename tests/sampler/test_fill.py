"""The command `fill` and the flag --unique-by, as a user runs them."""
import collections
import csv
import io
import itertools
import json
import os
import random
import select
import subprocess
import unittest
from decimal import Decimal

SONDE = os.environ["SONDE"]
ORDER = """record Line { qty: int in 1..20  price: decimal(2) in 0.50..200 }
credit: decimal(2) in 0..5000  lines: list(1..6) of Line  total: decimal(2)
require adds_up: total == sum(l.qty * l.price for l in lines)
require within_credit: total <= credit"""
PERSON = """record Home { zip: int in 1000..9999  floor: optional int in 0..9 }
age: int in 0..120  nick: optional string(1..8)  home: optional Home"""


def run(*arguments, text=None):
    return subprocess.run([SONDE, *map(str, arguments), "--seed", "1"], input=text,
                          capture_output=True, text=True, timeout=120)


def fill(problem, given, *flags):
    text = given if isinstance(given, str) else "".join(json.dumps(row) + "\n" for row in given)
    return run("fill", "-e", problem, "-", *flags, text=text)


def sample(problem, count, *flags):
    return run("sample", "-e", problem, "-n", count, *flags)


def rows(done, status=0):
    assert done.returncode == status, done.stderr
    return [json.loads(line, parse_float=Decimal) for line in done.stdout.splitlines()]


def column(found, name):
    return [row[name] for row in found]


def random_rules(chance):
    """Rules on a, b, c and d from 0 to 4, which Python reads as sonde does."""
    def comparison():
        x, y, z = chance.sample("abcd", 3)
        left = chance.choice([x, f"{x} + {y}", f"{x} * {y}", f"2 * {x} - {y}"])
        right = chance.choice([z, f"{z} + 1", str(chance.randrange(6))])
        return f"{left} {chance.choice(['==', '<=', '!=', '>'])} {right}"
    rules = [" or ".join(comparison() for _ in range(chance.randint(1, 2))) for _ in range(2)]
    every = [dict(zip("abcd", values)) for values in itertools.product(range(5), repeat=4)]
    holds = compile(" and ".join(f"({rule})" for rule in rules), "rules", "eval")
    return ("a, b, c, d: int in 0..4 " + "".join(f" require {rule}" for rule in rules),
            [row for row in every if eval(holds, {}, row)])


class AgainstBruteForce(unittest.TestCase):
    def test_a_row_is_completed_just_if_some_solution_has_its_values(self):
        chance = random.Random(1)
        for mode in ["spread", "even", "uniform"] * 4:
            problem, solutions = random_rules(chance)
            given = [{"n": n, **{x: chance.randrange(6) for x in chance.sample("abcd", n % 5)}}
                     for n in range(40)]
            fits = [row["n"] for row in given
                    if any(row.items() <= {"n": row["n"], **s}.items() for s in solutions)]
            found = rows(fill(problem, given, "--mode", mode), int(len(fits) < len(given)))
            self.assertEqual(column(found, "n"), fits, problem)
            for row in found:
                self.assertLessEqual(given[row["n"]].items(), row.items())
                self.assertIn({name: row[name] for name in "abcd"}, solutions, problem)

    def test_keys_run_out_only_when_no_solution_has_fresh_ones(self):
        chance = random.Random(2)
        for keys in [["a"], ["ab"], ["a", "bc"], ["ab", "bc", "ad"], ["abc", "d"]] * 2:
            problem, solutions = random_rules(chance)
            flags = [f"--unique-by={','.join(key)}" for key in keys]
            for found, open_rows in [
                    (rows(sample(problem, 700, *flags), int(not solutions)), solutions),
                    (rows(fill(problem, [{"c": 2}] * 40, *flags), 1),
                     [s for s in solutions if s["c"] == 2])]:
                for key in keys:
                    used = {tuple(row[name] for name in key) for row in found}
                    self.assertEqual(len(used), len(found), problem)
                    open_rows = [s for s in open_rows if tuple(s[name] for name in key) not in used]
                self.assertEqual(open_rows, [], problem)
                self.assertTrue(all(row in solutions for row in found))

    def test_uniform_rows_are_uniform_among_those_that_fit(self):
        done = fill("x, y, z: int in 0..5  require y + z <= x", [{"x": 3}], "-n", 3000,
                    "--mode", "uniform")
        counts = collections.Counter((row["y"], row["z"]) for row in rows(done))
        self.assertEqual(len(counts), 10)
        self.assertTrue(all(230 < count < 370 for count in counts.values()), counts)


class Values(unittest.TestCase):
    def test_lines_add_up_to_a_given_total_in_many_ways(self):
        found = rows(fill(ORDER, [{"total": 480}], "-n", 200))
        for row in found:
            self.assertEqual(sum(line["qty"] * line["price"] for line in row["lines"]), 480)
        lengths = collections.Counter(len(row["lines"]) for row in found)
        self.assertTrue(all(lengths[n] >= 8 for n in range(1, 7)), lengths)
        self.assertGreater(len({str(row["lines"]) for row in found}), 150)

    def test_the_edges_that_a_given_value_makes_appear_but_are_rare(self):
        totals = column(rows(fill("credit, total: int in 0..9999  require total <= credit",
                                  [{"credit": 5000}], "-n", 1000)), "total")
        self.assertTrue(0 < totals.count(5000) < 100 and 0 < totals.count(0) < 100)
        self.assertGreater(len(set(totals)), 700)

    def test_usually_keeps_its_shares_where_the_given_values_allow(self):
        problem = "a, b: int in 0..99  require a <= b  usually b == 50 30%  usually b == 60 50%"
        for mode in "spread", "uniform":
            found = column(rows(fill(problem, [{"a": 3}, {"a": 55}], "-n", 1000, "--mode", mode)),
                           "b")
            self.assertAlmostEqual(found[:1000].count(50), 300, delta=60)
            self.assertAlmostEqual(found[:1000].count(60), 500, delta=60)
            self.assertAlmostEqual(found[1000:].count(60), 500, delta=60)

    def test_the_lines_of_a_table_share_the_weight_of_one_that_is_ruled_out(self):
        problem = """k: int in 0..9  p: enum { a, b, c, d }  require k == 0 implies p != a
            usually p { a: 90, b: 8, c: 1, d: 1 }"""
        for mode in "spread", "even", "uniform":
            done = fill(problem, [{"k": 0}, {"k": 1}], "-n", 500, "--mode", mode)
            found = column(rows(done), "p")
            self.assertAlmostEqual(found[:500].count("b"), 400, delta=40)
            self.assertAlmostEqual(found[500:].count("a"), 450, delta=30)

    def test_uniform_rows_are_uniform_over_a_sampling_set(self):
        clauses = "c ind 1 2 0\np cnf 6 4\n1 3 0\n1 4 0\n1 5 0\n-2 1 6 0\n"
        done = fill(clauses, [{"x2": True}, {"x3": False}], "-n", 500, "--mode", "uniform")
        found = column(rows(done), "x1")
        self.assertAlmostEqual(sum(found[:500]), 250, delta=50)
        self.assertTrue(all(found[500:]))
        self.assertIn("outside the sampling set", done.stderr)

    def test_what_the_given_values_force_is_not_called_dull(self):
        problem = """on: bool  limit, x: int in 0..9999  size: enum { s, m, l }
            require x <= limit  require on implies size == s"""
        done = fill(problem, [{"on": True, "limit": 3}], "-n", 300)
        self.assertEqual((len(rows(done)), done.stderr), (300, ""))

    def test_a_row_owes_nothing_to_what_other_rows_give(self):
        problem = ORDER + " tag: string(1..5)  usually total > 100 70%"
        shapes = [{"credit": 300}, {"total": 77.7}, {"lines": [{}, {"qty": 2}]}, {"tag": "x"}, {}]
        chance = random.Random(1)
        for mode in "spread", "even":
            first, second = ([chance.choice(shapes) for _ in range(60)] for _ in range(2))
            pairs = zip(first, second, rows(fill(problem, first, "--mode", mode)),
                        rows(fill(problem, second, "--mode", mode)))
            alike = [(x, y) for one, other, x, y in pairs if one == other]
            self.assertGreater(len(alike), 5)
            self.assertEqual(*zip(*alike))

    def test_a_value_beyond_the_range_of_draws_is_kept(self):
        found = rows(fill("x, y: int  require y == x + 1", [{"x": 10**15}], "--range", "0..9"))
        self.assertEqual(found, [{"x": 10**15, "y": 10**15 + 1}])

    def test_scripts_and_clauses_are_completed(self):
        script = """(declare-const w (_ BitVec 8)) (declare-const a (Array Int Int))
            (declare-const i Int) (assert (= (select a i) (bv2nat w)))"""
        done = fill(script, [{"w": 7, "i": 2}], "-n", 5)
        self.assertEqual(column(rows(done), "w"), [7] * 5)
        checked = subprocess.run([SONDE, "check", "-e", script, "-"], input=done.stdout, text=True,
                                 capture_output=True)
        self.assertEqual(checked.returncode, 0, checked.stderr)
        found = rows(fill("p cnf 3 2\n-1 2 0\n-2 3 0\n", [{"x1": True}]))
        self.assertEqual(found, [{"x1": True, "x2": True, "x3": True}])


class PartialRows(unittest.TestCase):
    def test_an_absent_key_is_drawn_and_null_is_none_only_where_it_may_be(self):
        found = rows(fill(PERSON, [{"age": None, "nick": None}], "-n", 40))
        self.assertEqual(set(column(found, "nick")), {None})
        self.assertGreater(len(set(column(found, "age"))), 10)
        self.assertEqual({row["home"] is None for row in found}, {False, True})

    def test_empty_cells_mean_what_null_does(self):
        text = "\ufeffAge;home.zip;home.floor\r\n;1234;\r\n7;;\r\n8;;3\r\n"
        first, second, third = rows(fill(PERSON, text))
        self.assertEqual(first["home"], {"zip": 1234, "floor": None})
        self.assertEqual((second["age"], second["home"], third["home"]["floor"]), (7, None, 3))

    def test_a_list_gives_its_length_and_any_parts_of_its_elements(self):
        given = [{"lines": [{"qty": 3}, None, {"price": 1.5}]}, {"length(lines)": 5}]
        first, second = column(rows(fill(ORDER, given)), "lines")
        self.assertEqual((len(first), first[0]["qty"], first[2]["price"], len(second)),
                         (3, 3, 1.5, 5))

    def test_the_keys_of_an_object_choose_the_case_of_a_union(self):
        problem = """record Card { number: int  holder: string }  record Bill { days: int }
            pay: optional (Bill | Card | bool)  note?: string"""
        first, second, third = rows(fill(problem, [{"pay": {"number": 4}, "note": None},
                                                   {"pay": True}, {"pay": None}]))
        self.assertEqual((first["pay"]["number"], list(first["pay"]), list(first)),
                         (4, ["number", "holder"], ["pay"]))
        self.assertEqual((second["pay"], third["pay"]), (True, None))

    def test_columns_that_name_no_variable_are_carried_as_they_were(self):
        line = '{"own":{"a":[1.10,1e400,null,"\\u0000"]},"x":1}\n'
        self.assertEqual(fill("x: int", line).stdout, line)
        done = fill("x: int in 4..4", 'zip,remark\n007,"- a, b"\n', "--format", "csv-raw")
        self.assertEqual(list(csv.reader(io.StringIO(done.stdout))),
                         [["zip", "remark", "x"], ["007", "- a, b", "4"]])

    def test_a_column_that_csv_has_no_room_for_is_an_error(self):
        done = fill("x: int", [{"x": 1}, {"late": 2}], "--format", "csv")
        self.assertEqual((done.returncode, done.stdout.split()), (2, ["x", "1"]))
        self.assertIn("'late'", done.stderr)

    def test_a_misspelt_column_gets_one_warning(self):
        done = fill(ORDER, [{"credti": 5}] * 3)
        self.assertEqual(done.stderr.count("did you mean 'credit'?"), 1)

    def test_bad_rows_are_named_and_the_others_go_on(self):
        done = fill(ORDER, [{"credit": 5, "total": 9}, {"credit": "much"}, {"lines": [{"qt": 1}]},
                            {"credit": 5, "CREDIT": 6}, {"total": 9}])
        self.assertEqual(column(rows(done, 1), "total"), [9])
        for words in ["<stdin>:1: row 1 cannot be completed: credit = 5.00, total = 9.00 conflict "
                      "with within_credit\n", "row 2 cannot be read: credit: 'much'",
                      "'qt' names no member", "has given already", "4 of 5 rows not completed"]:
            self.assertIn(words, done.stderr)

    def test_a_fault_names_the_very_member_and_the_declaration(self):
        done = fill("record A { zip: string matches /[0-9]+/ }  to: list(1) of A",
                    [{"to": [{"zip": 10115}]}, {"to": [{"zip": "x"}]}])
        self.assertIn("to[0].zip: '10115' is not a string but a number", done.stderr)
        self.assertRegex(done.stderr, "conflicts? with .*zip matches /")

    def test_a_member_of_a_case_is_refused_as_a_key_with_the_reason(self):
        done = fill("record A { x: int }  u: A | bool", [{}], "--unique-by=u.x")
        self.assertIn("'u.x' is part of a union's case", done.stderr)

    def test_rules_without_a_solution_are_reported_once(self):
        done = fill("x, y: int in 0..9  require big: y > 9", [{"x": 1}] * 5)
        self.assertEqual((done.returncode, done.stderr.count("big")), (1, 1))

    def test_each_row_gets_a_number_of_copies_from_a_range(self):
        counts = collections.Counter(
            column(rows(fill("x: int", [{"parent": n} for n in range(100)], "-n", "0..3")),
                   "parent"))
        self.assertEqual({counts[n] for n in range(100)}, {0, 1, 2, 3})
        self.assertEqual(fill("x: int", [{}], "-n", "3..2").returncode, 2)

    def test_a_row_comes_out_before_the_next_goes_in(self):
        with subprocess.Popen([SONDE, "fill", "-e", "x, y: int require y == x", "-", "--seed", "1"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
            for n in b"1", b"2":
                process.stdin.write(b'{"x":%s}\n' % n)
                self.assertTrue(select.select([process.stdout], [], [], 60)[0])
                self.assertEqual(process.stdout.readline(), b'{"x":%s,"y":%s}\n' % (n, n))

    def test_memory_does_not_grow_with_rows_that_all_differ(self):
        def peak(count):
            done = fill("x, y: int in 0..999999  require y <= x", [{"x": n} for n in range(count)],
                        "--mode", "uniform", "--stats=json")
            return json.loads(done.stderr.splitlines()[-1])["memory.peak"]
        self.assertLess(peak(6000), 1.2 * peak(1500))


class Keys(unittest.TestCase):
    def test_a_pattern_is_used_up_in_full_and_in_no_order(self):
        done = sample(r"code: string matches /[A-D]{2}\d{2}/  n: int", 2000, "--unique-by", "code")
        codes = column(rows(done), "code")
        self.assertEqual((len(codes), len(set(codes))), (1600, 1600))
        self.assertIn("the key code has run out after 1600 rows", done.stderr)
        self.assertLess(sum(x < y for x, y in zip(codes[-100:], codes[-99:])), 70)

    def test_the_last_keys_cost_about_as_much_as_the_first(self):
        def work(count):
            done = sample("id: int in 1..8000  price: int  require price == 3 * id", count,
                          "--unique-by", "id", "--stats=json")
            return json.loads(done.stderr.splitlines()[-1])["work"]
        self.assertLess(work(8000), 12 * work(4000))

    def test_threads_and_skipping_keep_the_rows(self):
        def lines(count, *flags):
            return sample("id: int in 1..1500  on: bool", count, "--unique-by", "id",
                          *flags).stdout.splitlines()
        self.assertEqual(lines(1500, "--jobs", 3), lines(1500))
        self.assertEqual(lines(20, "--skip", 1480), lines(1500)[1480:])

    def test_none_may_repeat_as_in_sql(self):
        homes = column(rows(sample(PERSON, 100, "--unique-by", "home.floor")), "home")
        floors = [home and home["floor"] for home in homes]
        self.assertEqual(len(floors), 100)
        self.assertEqual(sorted(n for n in floors if n is not None), list(range(10)))

    def test_each_parent_has_its_own_supply_of_a_composite_key(self):
        done = fill("order: int  line: int in 1..5", [{"order": 1}, {"order": 2}], "-n", 6,
                    "--unique-by", "order,line")
        self.assertEqual(sorted((row["order"], row["line"]) for row in rows(done, 1)),
                         list(itertools.product([1, 2], range(1, 6))))
        self.assertIn("row 2 cannot be completed more than 5 times: the key order,line has run out",
                      done.stderr)

    def test_a_key_that_a_later_row_gives_is_not_drawn(self):
        done = fill("id: int in 1..20", [{}] * 10 + [{"id": n} for n in range(1, 11)],
                    "--unique-by", "id")
        self.assertEqual(sorted(column(rows(done), "id")), list(range(1, 21)))

    def test_a_given_key_that_repeats_is_reported(self):
        done = fill("id: int", [{"id": 1}, {"id": 1}, {"id": 2}], "--unique-by", "id")
        self.assertEqual(column(rows(done, 1), "id"), [1, 2])
        self.assertIn("row 2 cannot be completed: it repeats the key id", done.stderr)

    def test_a_row_that_is_left_out_uses_up_no_key(self):
        problem, bad = "id: int in 1..2  x: int in 0..5", {"id": 1, "x": 9}
        for given in [bad, {"id": 1}, {}], [bad, {}, {}], [{}, {}, bad]:
            done = fill(problem, given, "--unique-by", "id")
            self.assertEqual(sorted(column(rows(done, 1), "id")), [1, 2])
            self.assertIn("1 of 3 rows not completed", done.stderr)

    def test_a_row_that_repeats_one_key_leaves_its_others_free(self):
        done = fill("a: int  b: int in 1..2", [{"a": 1, "b": 1}, {"a": 2}, {"a": 1, "b": 2}],
                    "--unique-by", "a", "--unique-by", "b")
        self.assertEqual(rows(done, 1), [{"a": 1, "b": 1}, {"a": 2, "b": 2}])

    def test_a_given_value_beyond_the_range_has_all_its_keys(self):
        done = fill("base, id: int  require base <= id <= base + 200", [{"base": 0}, {"base": 500}],
                    "-n", 201, "--unique-by", "id", "--range", "0..200")
        self.assertEqual(sorted(column(rows(done), "id")), [*range(201), *range(500, 701)])

    def test_a_key_must_name_variables(self):
        done = sample(ORDER, 1, "--unique-by", "totl")
        self.assertEqual(done.returncode, 2)
        self.assertIn("did you mean 'total'?", done.stderr)


if __name__ == "__main__":
    unittest.main()
