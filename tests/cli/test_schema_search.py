"""The hard parts of the search for a schema's instances, each with its known answer."""

import json
import os
import resource
import tempfile
import unittest
from collections import Counter

from support import run

IS_SANITIZED = os.environ.get("SONDE_SANITIZERS", "none") != "none"
STACK_BYTES = (2048 if IS_SANITIZED else 256) * 1024
INTEGER = {"type": "integer"}
STRING = {"type": "string"}
NO_SOLUTION, UNDECIDED = 1, 3


def use_small_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES))


def sample(schema, count):
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "case.schema.json")
        with open(path, "w") as file:
            json.dump({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, file)
        return run("sample", path, "-n", str(count), "--seed=1", preexec_fn=use_small_stack)


def values(schema, count=20):
    code, rows, notes = sample(schema, count)
    assert code == 0, notes
    return [json.loads(line) for line in rows.split("\n")[:-1]]


def status(schema):
    return sample(schema, 1)[0]


def record(**members):
    return {"type": "object", "properties": members, "required": list(members)}


def array(**keywords):
    return {"type": "array", **keywords}


def some_member(pattern, inner=True):
    return {"not": {"patternProperties": {pattern: {"not": inner}}}}


def ref(index):
    return {"$ref": f"#/$defs/{index}"}


def defined(*schemas):
    return {"$defs": dict(enumerate(schemas)), **ref(0)}


def chain(length, link, end):
    return defined(*[link(ref(i + 1)) for i in range(length)], end)


class Recursion(unittest.TestCase):
    def test_a_goal_that_failed_within_a_cycle_is_searched_again(self):
        way_out = {"anyOf": [record(b=ref(2)), record(c=ref(2)), record(end=INTEGER)]}
        for row in values(defined(record(a=ref(1), b=ref(2)), way_out, record(a=ref(1)))):
            self.assertIn("a", row["b"])

    def test_a_cycle_longer_than_the_stack_has_no_solution(self):
        self.assertEqual(status(chain(100, lambda rest: record(a=rest), ref(0))), NO_SOLUTION)

    def test_a_long_cycle_with_a_way_out_has_solutions(self):
        links = [record(a=ref(i + 1)) for i in range(2, 100)]
        start = {"anyOf": [record(a=ref(2)), record(b=ref(2)), record(end=INTEGER)]}
        for row in values(defined(record(x=ref(1), y=ref(50)), start, *links, ref(1)), 3):
            self.assertGreaterEqual(json.dumps(row["y"]).count('"a"'), 50)

    def test_a_value_deeper_than_the_stack_is_found(self):
        (row,) = values(chain(170, lambda rest: record(a=rest), {"const": 7}), 1)
        for _ in range(170):
            row = row["a"]
        self.assertEqual(row, 7)

    def test_a_value_past_the_limit_on_depth_is_undecided(self):
        for link in (
            lambda rest: record(a=rest),
            lambda rest: array(contains=rest, uniqueItems=True),
            lambda rest: {"type": "object", **some_member("a", rest)},
        ):
            self.assertEqual(status(chain(300, link, INTEGER)), UNDECIDED)


class Witnesses(unittest.TestCase):
    def test_they_share_a_key_where_there_is_no_room(self):
        needs = [some_member(letter) for letter in "abcd"]
        schema = {"type": "object", "allOf": needs, "propertyNames": {"maxLength": 2}}
        for row in values({**schema, "maxProperties": 2}):
            self.assertEqual(sorted("".join(row)), list("abcd"))
        self.assertEqual(status({**schema, "maxProperties": 1}), NO_SOLUTION)

    def test_one_without_a_place_refutes_many(self):
        needs = [some_member(letter) for letter in "abcdefghijkl"] + [some_member("^z", INTEGER)]
        schema = {"type": "object", "allOf": needs, "patternProperties": {"z": STRING}}
        self.assertEqual(status(schema), NO_SOLUTION)

    def test_each_needs_a_key_of_its_own(self):
        needs = [some_member(".", {"const": i}) for i in range(9)]
        schema = {"type": "object", "propertyNames": {"pattern": "^[a-h]$"}}
        self.assertEqual(status({**schema, "allOf": needs}), NO_SOLUTION)
        for row in values({**schema, "allOf": needs[:8]}):
            self.assertEqual(sorted(row.values()), list(range(8)))


class UnreadablePatterns(unittest.TestCase):
    def test_a_key_that_it_may_match_is_undecided_and_not_forbidden(self):
        schema = {"type": "object", "required": ["b"], "patternProperties": {"(a)\\1": False}}
        self.assertEqual(status(schema), UNDECIDED)

    def test_members_that_are_valid_either_way_are_drawn(self):
        for closed in ("additionalProperties", "unevaluatedProperties"):
            schema = {**record(b={"enum": [1, True]}), "patternProperties": {"(a)\\1": INTEGER},
                      closed: False}
            self.assertEqual(json.dumps(values(schema, 3)), json.dumps([{"b": 1}] * 3))


class Counters(unittest.TestCase):
    def test_those_that_share_no_item_need_room(self):
        both = [{"contains": kind, "minContains": 600} for kind in (INTEGER, STRING)]
        self.assertEqual(status(array(allOf=both, maxItems=1199)), NO_SOLUTION)
        self.assertEqual(len(values(array(allOf=both, maxItems=1200), 1)[0]), 1200)

    def test_one_item_counts_for_many(self):
        needs = [{"contains": {"multipleOf": n}} for n in range(2, 16)]
        for (item,) in values(array(items=INTEGER, allOf=needs, maxItems=1)):
            self.assertEqual(item % 360360, 0)
        impossible = array(items=INTEGER, allOf=needs + [{"contains": STRING}])
        self.assertEqual(status(impossible), NO_SOLUTION)

    def test_every_allowed_count_appears(self):
        rows = values(array(items=INTEGER, contains=INTEGER, maxContains=4), 100)
        self.assertEqual({len(row) for row in rows}, {1, 2, 3, 4})

    def test_unique_items_use_up_their_values(self):
        lists = array(uniqueItems=True, items={"enum": [1, 2, 3]})
        (row,) = values(array(uniqueItems=True, items=lists, minItems=16), 1)
        self.assertEqual(len(set(map(tuple, row))), 16)
        self.assertEqual(status(array(uniqueItems=True, items=lists, minItems=17)), NO_SOLUTION)

    def test_a_long_tuple_is_filled(self):
        items = [{"const": i} for i in range(1200)]
        schema = array(prefixItems=items, minItems=1200, items=False)
        self.assertEqual(values(schema, 1), [list(range(1200))])


class Branches(unittest.TestCase):
    def assert_fair(self, cases, count):
        seen = Counter(cases)
        self.assertEqual(len(seen), count)
        self.assertGreaterEqual(min(seen.values()), len(cases) / count / 4)

    def test_each_of_many_conditions_has_its_turn(self):
        rules = [
            {"if": record(k={"const": i}), "then": record(v={"const": -i})} for i in range(100)
        ]
        rows = values({**record(k={"enum": list(range(100))}), "allOf": rules}, 200)
        self.assertEqual({(r["k"], r["v"]) for r in rows}, {(i, -i) for i in range(100)})

    def test_the_links_of_an_else_if_chain_share_the_rows(self):
        rest = record(v={"const": "other"})
        for i in range(10):
            rest = {"if": record(k={"const": i}), "then": record(v={"const": i}), "else": rest}
        rows = values({**record(k=INTEGER, note=STRING), **rest}, 1000)
        self.assert_fair([row["v"] for row in rows], 11)

    def test_a_branch_with_one_value_recurs_but_most_rows_differ(self):
        rows = values({"oneOf": [record(k={"const": 0}), record(k={"const": 1}, v=STRING)]}, 1000)
        self.assertGreaterEqual(rows.count({"k": 0}), 30)
        self.assertGreaterEqual(len(set(map(json.dumps, rows))), 950)

    def test_a_label_tells_branches_apart_and_leaves_the_rest_free(self):
        branches = [record(k={"const": i}, v={"enum": [i, i + 1]}) for i in range(50)]
        rows = values({"oneOf": branches}, 100)
        self.assertEqual({row["k"] for row in rows}, set(range(50)))
        self.assert_fair([row["v"] - row["k"] for row in rows], 2)

    def test_a_branch_with_another_label_stays_if_it_can_lack_the_key(self):
        other = {"properties": {"k": {"const": 1}}, "required": ["v"]}
        schema = {"type": "object", "properties": {"k": {"const": 0}},
                  "anyOf": [record(k={"const": 2}), other]}
        self.assertEqual({tuple(row) for row in values(schema)}, {("v",)})
        self.assertEqual(status({**schema, "required": ["k"]}), NO_SOLUTION)

    def test_every_type_that_is_asked_for_has_its_share(self):
        scalars = [{"type": name} for name in ("string", "integer", "boolean", "null")]
        containers = [array(items=ref(0)), {"type": "object", "additionalProperties": ref(0)}]
        rows = values(defined({"anyOf": scalars + containers}), 1000)
        self.assert_fair([type(row) for row in rows], 6)

    def test_a_long_required_list_has_all_branches(self):
        branches = [record(k={"const": i}) for i in range(4)]
        rows = values(array(minItems=600, items={"oneOf": branches}), 10)
        self.assert_fair([item["k"] for row in rows for item in row], 4)


if __name__ == "__main__":
    unittest.main()
