"""Rows and counts of recursive datatypes, against numbers that are known in closed form."""
import collections
import json
import math
import re
import unittest

from test_commands import rows, sample, sonde

LISTS = """(declare-datatype L ((nil) (cons (hd Int) (tl L))))
(define-fun-rec len ((l L)) Int (ite ((_ is nil) l) 0 (+ 1 (len (tl l)))))
(define-fun-rec sum ((l L)) Int (ite (= l nil) 0 (+ (hd l) (sum (tl l)))))
(define-fun-rec within ((l L) (a Int) (b Int)) Bool
  (match l ((nil true) ((cons h t) (and (<= a h b) (within t a b))))))
(define-fun-rec sorted ((l L)) Bool
  (or (= l nil) (= (tl l) nil) (and (<= (hd l) (hd (tl l))) (sorted (tl l)))))
(define-fun-rec has ((l L) (x Int)) Bool (and (distinct l nil) (or (= x (hd l)) (has (tl l) x))))
(define-fun-rec unique ((l L)) Bool (or (= l nil) (and (not (has (tl l) (hd l))) (unique (tl l)))))
(define-fun-rec rev ((l L) (onto L)) L (ite (= l nil) onto (rev (tl l) (cons (hd l) onto))))
(define-fun-rec shift ((l L)) L (ite (= l nil) nil (cons (+ (hd l) 1) (shift (tl l)))))
(declare-const l L)"""
TREES = """(declare-datatype T ((leaf) (node (l T) (k Int) (r T))))
(define-fun max ((a Int) (b Int)) Int (ite (> a b) a b))
(define-fun-rec height ((t T)) Int (ite (= t leaf) 0 (+ 1 (max (height (l t)) (height (r t))))))
(define-fun-rec bst ((t T) (lo Int) (hi Int)) Bool (ite (= t leaf) true
  (and (<= lo (k t) hi) (bst (l t) lo (- (k t) 1)) (bst (r t) (+ (k t) 1) hi))))
(define-fun-rec zeros ((t T)) Bool (or (= t leaf) (and (= (k t) 0) (zeros (l t)) (zeros (r t)))))
(declare-const t T)"""


def count(problem, *flags):
    done = sonde("enumerate", "-e", problem, "--count", *flags)
    assert done.returncode == 0, done.stderr
    return int(done.stdout)


def sizes(drawn, word):
    return collections.Counter(json.dumps(row).count(word) for row in drawn)


class Counts(unittest.TestCase):
    def test_search_trees_end_where_the_keys_run_out(self):
        trees = sum(math.comb(5, n) * math.comb(2 * n, n) // (n + 1) for n in range(6))
        problem = TREES + "(assert (bst t 1 5))"
        self.assertEqual(count(problem), trees)
        listed = sonde("enumerate", "-e", problem).stdout.splitlines()
        self.assertEqual((len(listed), len(set(listed))), (trees, trees))

    def test_a_bound_on_the_height_ends_the_list(self):
        self.assertEqual(count(TREES + "(assert (and (zeros t) (<= (height t) 3)))"), 26)

    def test_lists_end_by_length_by_sum_and_for_lack_of_values(self):
        for rules, expected in (("(sorted l) (within l 1 10) (<= (len l) 8)", math.comb(18, 8)),
                                ("(within l 1 9) (= (sum l) 9)", 2**8),
                                ("(within l 1 4) (unique l)", 65),
                                ("(within l 0 2) (= l (rev l nil)) (= (len l) 5)", 27)):
            self.assertEqual(count(LISTS + f"(assert (and {rules}))"), expected, rules)

    def test_a_defined_list_adds_no_solutions_and_a_hidden_one_no_rows(self):
        problem = LISTS + ("(declare-const m L) (assert (= m (shift l)))"
                           "(assert (and (within m 1 2) (<= (len m) 3)))")
        self.assertEqual(count(problem), 15)
        self.assertEqual(count(problem, "--vars", "l"), 15)

    def test_endless_lists_are_refused_or_cut_at_a_size(self):
        problem = LISTS + "(assert (within l 0 1))"
        done = sonde("enumerate", "-e", problem, "--count")
        self.assertEqual(done.returncode, 2)
        self.assertIn("--max-length", done.stderr)
        self.assertEqual(count(problem, "--max-length", 4), 31)
        self.assertEqual(sizes(rows(sonde("enumerate", "-e", problem, "-n", 7)), "cons"),
                         {0: 1, 1: 2, 2: 4})

    def test_a_count_that_stops_says_at_which_size(self):
        done = sonde("enumerate", "-e", TREES + "(assert (bst t 1 30))", "--count",
                     "--option", "sample.plan-effort=0")
        self.assertEqual((done.returncode, done.stdout), (3, ""))
        self.assertIn("the count of t stops at size", done.stderr)


class Rows(unittest.TestCase):
    def test_each_size_gets_its_share(self):
        for problem, word, expected in (
                (TREES + "(assert (bst t 1 12))", "node", range(13)),
                (LISTS + "(assert (and (sorted l) (<= 20 (len l) 25)))", "cons", range(20, 26)),
                (LISTS + "(assert (and (unique l) (within l 1 4)))", "cons", range(5)),
                (LISTS, "cons", range(17))):
            found = sizes(rows(sample(problem, "-n", 500)), word)
            self.assertEqual(sorted(found), list(expected))
            self.assertGreater(min(found.values()), 500 / 4 / len(expected))

    def test_edges_of_the_fields_appear_and_are_the_minority(self):
        done = sample(LISTS + "(assert (and (within l 0 255) (<= (len l) 60)))", "-n", 300)
        seen = collections.Counter(re.findall(r'"hd":(\d+)', done.stdout))
        for edge in "0", "255":
            self.assertTrue(0 < seen[edge] < 0.1 * sum(seen.values()), seen[edge])

    def test_a_rule_gets_the_fields_that_it_reads_where_it_can(self):
        second = LISTS + "(assert (= (hd (tl l)) 5))"
        self.assertEqual(set(sizes(rows(sample(second + "(assert (<= (len l) 4))", "-n", 50)),
                                   "cons")), {2, 3, 4})
        self.assertEqual(rows(sample(second + "(assert (= l nil))", "-n", 1)), [{"l": "nil"}])

    def test_uniform_rows_weigh_a_shape_by_its_solutions(self):
        done = sample(TREES + "(assert (bst t 1 3))", "-n", 3000, "--mode", "uniform")
        found = collections.Counter(done.stdout.splitlines())
        self.assertEqual((len(found), done.stderr), (15, ""))
        self.assertLess(sum((n - 200)**2 / 200 for n in found.values()), 40)

    def test_rows_do_not_depend_on_earlier_blocks(self):
        problem = TREES + "(assert (bst t 1 8))"
        whole = sample(problem, "-n", 1030).stdout.splitlines()
        self.assertEqual(sample(problem, "-n", 6, "--skip", 1024).stdout.splitlines(), whole[1024:])


if __name__ == "__main__":
    unittest.main()
