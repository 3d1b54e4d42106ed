"""--rules over a JSON Schema. The verdicts here are plain Python, and share nothing with sonde."""

import itertools
import json
import re
import tempfile
import unittest
from collections import Counter
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from support import run


def closed(optional=(), **properties):
    return {"type": "object", "properties": properties, "additionalProperties": False,
            "required": [name for name in properties if name not in optional]}


def whole(low, high):
    return {"type": "integer", "minimum": low, "maximum": high}


def ask(command, schema, rules, *flags, stdin=None):
    flags += ("--seed", 1) if command in ("sample", "cover") else ()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "schema.json").write_text(json.dumps(schema))
        Path(folder, "rules.sonde").write_text(rules)
        Path(folder, "lib.sonde").write_text("let cost(line) = line.price * line.qty")
        status, rows, notes = run(command, f"{folder}/schema.json", *map(str, flags),
                                  "--rules", f"{folder}/rules.sonde", stdin=stdin or "")
    values = [json.loads(line, parse_float=Decimal) for line in rows.split("\n")[:-1]]
    return status, values, notes.replace(folder + "/", "")


def sample(schema, rules, count=100, *flags):
    status, values, notes = ask("sample", schema, rules, "-n", count, *flags)
    assert (status, len(values)) == (0, count), notes
    return values


ORDER = closed(
    optional=["phone", "note"],
    start={"type": "string", "format": "date"},
    end={"type": "string", "format": "date"},
    customer=closed(name={"type": "string", "maxLength": 9}, country={"enum": ["GB", "DE", "US"]}),
    phone={"type": "string", "pattern": "^\\+[0-9]{8,12}$"},
    lines={"type": "array", "minItems": 1, "maxItems": 3, "items": closed(
        sku={"type": "string", "pattern": "^[A-Z]{4}$"}, qty=whole(1, 9),
        price={"type": "number", "multipleOf": 0.01, "minimum": 0.01, "maximum": 99})},
    total={"type": "number"},
    note={"type": "string", "maxLength": 5})

ORDER_RULES = """import "lib.sonde"
require later: end > start
require adds_up: total == sum(cost(l) for l in lines)
require local: customer.country == "GB" implies starts_with(phone, "+44")
"""


def broken_order_rules(v):
    held = {"later": date.fromisoformat(v["end"]) > date.fromisoformat(v["start"]),
            "adds_up": v["total"] == sum(line["price"] * line["qty"] for line in v["lines"]),
            "local": v["customer"]["country"] != "GB" or v.get("phone", "").startswith("+44")}
    return [name for name, holds in held.items() if not holds]


SPAN = closed(optional=["tag"], low=whole(0, 3), high=whole(0, 3), tag={"type": "boolean"})


class Sampling(unittest.TestCase):
    def test_an_item_without_a_type_may_differ_from_the_others(self):
        def pair(*refused):
            return {"type": "array", "minItems": 2, "maxItems": 2,
                    "prefixItems": [{"type": "integer"}, {"not": {"type": list(refused)}}]}
        for first, second in sample(pair("integer"), "require it[0] mod 5 == 3", 10):
            self.assertEqual(first % 5, 3)
            self.assertIsNot(type(second), int)
        only_fractions = pair("integer", "string", "null", "boolean", "array", "object")
        for first, second in sample(only_fractions, "require it[0] == 3", 3):
            self.assertEqual(first, 3)
            self.assertNotEqual(second % 1, 0)

    def test_values_meet_the_rules_and_the_rest_of_the_schema_stays_varied(self):
        values = sample(ORDER, ORDER_RULES, 300)
        for v in values:
            self.assertEqual(broken_order_rules(v), [], v)
            self.assertTrue(all(re.fullmatch("[A-Z]{4}", line["sku"]) for line in v["lines"]))
        self.assertTrue(all("1970" < v["start"] < "2038" for v in values))
        self.assertEqual({len(v["lines"]) for v in values}, {1, 2, 3})
        self.assertGreater(min(Counter(v["customer"]["country"] for v in values).values()), 25)
        self.assertEqual({"note" in v for v in values}, {False, True})
        self.assertGreater(len({v["lines"][0]["sku"] for v in values}), 200)

    def test_a_comparison_needs_an_optional_property_unless_the_rule_allows_none(self):
        schema = closed(optional=["b"], a=whole(0, 9), b={"type": ["integer", "null"]})
        self.assertTrue(all(v["b"] > v["a"] for v in sample(schema, "require b > a")))
        values = sample(schema, "require b == none or b > a")
        self.assertEqual({type(v.get("b", "")) for v in values}, {int, str, type(None)})

    def test_usually_gets_its_share(self):
        values = sample(SPAN, "usually low == high 90%", 400)
        self.assertAlmostEqual(sum(v["low"] == v["high"] for v in values), 360, delta=25)

    def test_moments_are_written_in_rfc_3339(self):
        moment = {"type": "string", "format": "date-time"}
        schema = closed(a=moment, b={"anyOf": [moment, {"type": "null"}]})
        for v in sample(schema, "require b == a + 90 minutes", 20):
            a, b = (datetime.strptime(v[key], "%Y-%m-%dT%H:%M:%SZ") for key in "ab")
            self.assertEqual((b - a).total_seconds(), 5400)

    def test_each_branch_gets_rows_though_another_leaves_its_member_free(self):
        card = {"properties": {"card": {"type": "string", "pattern": "^[0-9]{16}$"},
                               "iban": False}, "required": ["card"]}
        bank = {"properties": {"iban": {"type": "string"}}, "required": ["iban"]}
        values = sample({"type": "object", "oneOf": [card, bank]},
                        'require card == none or starts_with(card, "4")')
        cards = [v["card"] for v in values if "iban" not in v]
        self.assertTrue(10 < len(cards) < 90)
        self.assertTrue(all(re.fullmatch("4[0-9]{15}", card) for card in cards))

    def test_a_condition_on_another_property_gets_rows_in_which_it_holds(self):
        schema = {**closed(country={"enum": ["US", "NL"]}, zip={"type": "string"}),
                  "if": {"properties": {"country": {"const": "US"}}},
                  "then": {"properties": {"zip": {"pattern": "^[0-9]{5}$"}}}}
        values = sample(schema, 'require not starts_with(zip, "0")')
        self.assertGreater(sum(v["country"] == "US" for v in values), 12)

    def test_a_link_through_a_property_that_no_rule_mentions_is_learned(self):
        def case(kind, low, high):
            return {"properties": {"kind": {"const": kind}, "x": whole(low, high)}}
        schema = {**closed(kind={"enum": ["a", "b"]}, x=whole(0, 10**9), y=whole(0, 10**9)),
                  "if": {"properties": {"kind": {"const": "a"}}},
                  "then": case("a", 500, 510), "else": case("b", 7000, 7010),
                  "not": {"properties": {"kind": {"const": "b"}}}}
        for v in sample(schema, "require y == x + 1"):
            self.assertTrue(v["kind"] == "a" and 500 <= v["x"] <= 510 and v["y"] == v["x"] + 1, v)
        self.assertEqual(ask("sample", schema, "require x > 600")[0], 1)

    def test_a_rule_about_a_distant_year_keeps_its_case(self):
        values = sample(ORDER, "require customer.country == GB implies start < 1900-01-01")
        self.assertGreater(sum(v["customer"]["country"] == "GB" for v in values), 8)

    def test_a_property_of_several_types_is_a_union(self):
        schema = closed(v={"type": ["integer", "string", "object"]})
        values = [v["v"] for v in sample(schema, "require v is int implies v in 1..3")]
        self.assertEqual({type(v) for v in values}, {int, str, dict})
        self.assertEqual({v for v in values if isinstance(v, int)}, {1, 2, 3})

    def test_a_root_that_is_no_object_is_it(self):
        schema = {"type": "array", "items": whole(1, 9), "uniqueItems": True}
        for v in sample(schema, "require sum(it) == 12"):
            self.assertEqual((sum(v), len(set(v))), (12, len(v)))

    def test_a_recursive_schema_is_followed_as_far_as_the_rules_go(self):
        schema = closed(optional=["next"], n=whole(0, 99), next={"$ref": "#"})
        for v in sample(schema, "require next.next.n == n + 1", 20):
            self.assertEqual(v["next"]["next"]["n"], v["n"] + 1)

    def test_numbers_get_more_places_and_arrays_more_items_if_they_must(self):
        schema = closed(rate={"type": "number"}, xs={"type": "array", "items": whole(0, 1)})
        for v in sample(schema, "require 0.001 < rate < 0.002 and length(xs) > 20", 5):
            self.assertTrue(Decimal("0.001") < v["rate"] < Decimal("0.002") and len(v["xs"]) > 20)

    def test_a_case_that_needs_a_long_array_or_a_fine_number_is_not_kept_out(self):
        schema = closed(bulk={"type": "boolean"}, rate={"type": "number"},
                        xs={"type": "array", "items": whole(0, 1)})
        values = sample(schema, "require bulk implies length(xs) > 20 and 0 < rate < 0.005")
        self.assertGreater(sum(v["bulk"] for v in values), 12)

    def test_an_item_at_a_high_index_gets_room(self):
        schema = closed(xs={"type": "array", "items": whole(0, 9)})
        for rules in "require xs[20] == 1", "let at(ys) = ys[20]\nrequire at(xs) == 1":
            self.assertEqual({v["xs"][20] for v in sample(schema, rules, 3)}, {1})
        self.assertEqual(ask("sample", schema, "require xs[500] == 1")[:2], (3, []))

    def test_an_array_gets_room_to_equal_a_long_list(self):
        schema = closed(xs={"type": "array", "items": whole(0, 9)})
        self.assertEqual(sample(schema, f"require xs == {[7] * 12}", 1), [{"xs": [7] * 12}])

    def test_range_bounds_the_numbers_that_the_schema_does_not(self):
        schema = closed(a={"type": "integer"}, b={"type": "number", "minimum": 0})
        for v in sample(schema, "require a > b", 30, "--range", "0..9"):
            self.assertTrue(0 <= v["b"] < v["a"] <= 9, v)

    def test_a_time_has_the_places_that_its_pattern_or_constant_asks_for(self):
        moment = {"type": "string", "format": "date-time"}
        rules = "require year(t) == 2020"
        for v in sample(closed(t={**moment, "pattern": r"\.\d{3}Z$"}), rules, 10):
            self.assertRegex(v["t"], r"^2020-.*\.\d{3}Z$")
        fixed = "2020-01-01T00:00:00.5Z"
        self.assertEqual(sample(closed(t={**moment, "const": fixed}), rules, 1), [{"t": fixed}])

    def test_unique_values_run_out_when_all_are_given(self):
        status, values, notes = ask("sample", SPAN, "require low < high", "-n", 99, "--unique")
        self.assertEqual((status, len({json.dumps(v, sort_keys=True) for v in values})), (0, 18))
        self.assertIn("only 18 different values exist", notes)


class Failures(unittest.TestCase):
    def test_a_conflict_names_the_rules_and_the_keywords(self):
        status, values, notes = ask("sample", SPAN, "require low >= 0\nrequire high > low + 3")
        self.assertEqual((status, values), (1, []))
        self.assertIn("#/properties/high/maximum", notes)
        self.assertIn("rules.sonde:2: high > low + 3", notes)

    def test_a_conflict_names_a_choice_that_is_part_of_it(self):
        schema = closed(a={"type": "integer", "anyOf": [{"maximum": 3}, {"minimum": 1000}]})
        status, _, notes = ask("sample", schema, "require 5 < a < 900")
        self.assertEqual(status, 1)
        self.assertIn("#/properties/a/anyOf", notes)

    def test_no_solution_is_said_only_if_it_holds_for_any_size(self):
        schema = closed(x={"type": "number"}, xs={"type": "array", "items": whole(0, 1)})
        self.assertEqual(ask("sample", schema, "require x > 1 and x < 1")[0], 1)
        for rules in "require sum(xs) == 100", "require 0 < x < 0.00000000000001":
            self.assertEqual(ask("sample", schema, rules)[:2], (3, []))

    def test_a_format_proves_a_conflict_only_if_it_is_asserted(self):
        schema = closed(n={"type": "integer", "format": "int32"},
                        id={"type": "string", "format": "uuid"})
        for rules in "require n > 3000000000", 'require id == "abc"':
            status, _, notes = ask("sample", schema, rules)
            self.assertEqual(status, 3)
            self.assertIn("/format", notes)
            self.assertEqual(ask("sample", schema, rules, "--assert-formats")[0], 1)
        self.assertEqual(ask("sample", schema, "require n > 5 and n < 3")[0], 1)

    def test_mistakes_have_their_place_and_a_suggestion(self):
        schema = closed(**ORDER["properties"], **{"ship-to": {"type": "string"}, "extra": {}})
        for rules, words in [
                ("require totl > 0", "1:9: the schema has no property 'totl'; did you mean 'tot"),
                ("require customer.contry == 1", "customer has no property 'contry'; did you"),
                ("require ship-to == 1", "did you mean `ship-to`"),
                ("require extra > 0", 'state its "type" at #/properties/extra'),
                ("require lines[0] != lines[1]", "cannot compare whole objects"),
                ("x: int", "the variables are the schema's properties")]:
            status, _, notes = ask("sample", schema, rules)
            self.assertEqual(status, 2, rules)
            self.assertIn("rules.sonde:1:", notes)
            self.assertIn(words, notes.replace("error: ", ""))


class OtherCommands(unittest.TestCase):
    def test_min_and_max_take_the_mentioned_properties_first(self):
        least, greatest = (ask(end, SPAN, "require low < high")[1][0] for end in ("min", "max"))
        self.assertEqual((least["low"], least["high"]), (0, 1))
        self.assertEqual(greatest, {"low": 2, "high": 3, "tag": True})

    def test_enumerate_lists_and_counts_each_value_once(self):
        status, values, _ = ask("enumerate", SPAN, "require low < high")
        expected = [(*pair, tag) for pair in itertools.combinations(range(4), 2)
                    for tag in (None, False, True)]
        self.assertEqual(status, 0)
        self.assertCountEqual([(v["low"], v["high"], v.get("tag")) for v in values], expected)
        self.assertEqual(ask("enumerate", SPAN, "require low < high", "--count")[1], [18])

    def test_boundary_has_the_edges_and_goals_of_the_rules_and_those_of_the_schema(self):
        status, rows, _ = ask("boundary", ORDER, ORDER_RULES + "goal round_sum: total == 100")
        values = [row["value"] for row in rows]
        self.assertEqual(status, 0)
        self.assertFalse(any(map(broken_order_rules, values)))
        self.assertIn(100, [v["total"] for v in values])
        self.assertIn(5, [len(v.get("note", "")) for v in values])
        self.assertIn(1, [(date.fromisoformat(v["end"]) - date.fromisoformat(v["start"])).days
                          for v in values])

    def test_invalid_breaks_each_rule_alone_and_keeps_the_rules_for_keywords(self):
        status, rows, _ = ask("invalid", ORDER, ORDER_RULES)
        by_name = {row["sonde"]["breaks"]: row["value"] for row in rows}
        self.assertEqual(status, 0)
        for name in "later", "adds_up", "local":
            self.assertEqual(broken_order_rules(by_name[name]), [name])
        for keyword in "note/maxLength", "lines/items/properties/price/maximum":
            self.assertEqual(broken_order_rules(by_name["#/properties/" + keyword]), [])

    def test_cover_has_every_pair_that_the_rules_allow(self):
        truth = {"type": "boolean"}
        schema = closed(a=truth, b=truth, c=truth, d={"enum": ["x", "y", "z"]})
        status, rows, _ = ask("cover", schema, "require a implies b")
        allowed = [dict(zip("abcd", v)) for v in itertools.product(*[(False, True)] * 3, "xyz")
                   if v[1] or not v[0]]

        def pairs(values):
            return {pair for v in values for pair in itertools.combinations(sorted(v.items()), 2)}
        self.assertEqual(status, 0)
        self.assertEqual(pairs(row["value"] for row in rows), pairs(allowed))

    def test_check_names_broken_rules_at_any_precision_size_and_zone(self):
        moment = {"type": "string", "format": "date-time"}
        schema = closed(a=moment, b=moment, xs={"type": "array", "items": {"type": "number"}})
        good = {"a": "2026-01-01T12:00:00+02:00", "b": "2026-01-01T10:00:00.001Z",
                "xs": [0.0001] * 100}
        values = [good, {**good, "a": "2026-01-01T09:00:00-02:00"}, {**good, "xs": [0.01001]}]
        rules = "require later: a < b\nrequire small: sum(xs) <= 0.01"
        status, rows, _ = ask("check", schema, rules, "-",
                              stdin="".join(json.dumps(v) + "\n" for v in values))
        self.assertEqual(status, 1)
        self.assertEqual([(row["sonde"]["row"], row["sonde"]["breaks"]) for row in rows],
                         [(2, ["later"]), (3, ["small"])])


if __name__ == "__main__":
    unittest.main()
