"""Terms from Python, and the values that go in and come out."""

import itertools
import operator
import unittest
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction

import sonde
from support import HERE, r, s, value_of, x, y


class Values(unittest.TestCase):
    def test_constants_come_back_as_they_went_in(self):
        for variable, value in [
            (x, -2**63), (x, 2**63), (x, -10**5000), (r, Fraction(1, 3**10000)), (r, Fraction(5)),
            (r, Fraction(-5, 4)), (s, 'a\0"\\\n\u00e9\U0001F600'), (s, ""), (sonde.Bool("b"), True),
            (sonde.Decimal("d", 30), Decimal("-1234567890." + "123" * 10)),
            (sonde.Date("d"), date.min), (sonde.Time("t"), time(23, 59, 59)),
            (sonde.DateTime("t"), datetime(9999, 12, 31, 1, 2, 3)),
            (sonde.Enum("e", ["a", "b"]), "b"),
        ]:
            with self.subTest(variable.name):
                found = value_of(variable, value)
                self.assertTrue(found == value and type(found) is type(value))

    def test_a_text_gives_native_values(self):
        row = sonde.Solver((HERE / "types.sonde").read_text()).solve()
        self.assertEqual(repr(row), repr({
            "line": {"price": Decimal("1.50"), "due": date(1500, 3, 1)},
            "opens": {-3: time(9, 30)}, "flags": {True: [Fraction(1, 3)]},
            "prices": [({"price": Decimal("1.50"), "due": None}, Decimal("7.0"))],
            "placed": datetime(1969, 12, 31, 23, 59, 59), "size": "large", "note": None,
            "none_yet": []}))

    def test_an_inexact_value_is_refused(self):
        self.assertEqual(value_of(r, 0.375), Fraction(3, 8))
        moment = sonde.DateTime("t")
        for variable, value in [
            (r, 0.1), (r, 1e23), (r, float("nan")), (r, Decimal("inf")), (s, "\ud800"),
            (moment, datetime(2026, 1, 1, 0, 0, 0, 1)), (sonde.Enum("e", ["a"]), "b"),
            (moment, datetime(2026, 1, 1, tzinfo=timezone.utc)),
        ]:
            with self.subTest(repr(value)), self.assertRaises(ValueError):
                variable == value
        self.assertRaises(ValueError, operator.add, sonde.Date("d"), timedelta(hours=1))


class Terms(unittest.TestCase):
    def test_nothing_is_divided_by_zero(self):
        for rule in 10 // y == 5, 10 % y != 3, 10 / y >= -9:
            found = sonde.Solver().solutions([y], [rule, y.between(0, 2)])
            self.assertGreater(min(row["y"] for row in found), 0, rule)

    def test_a_comparison_on_an_absent_value_is_false(self):
        form = sonde.Solver("age: optional int in 1..2")
        self.assertEqual(list(form.solutions(constraints=[form["age"] != 2])), [{"age": 1}])
        self.assertEqual(list(form.solutions(constraints=[~(form["age"] > 0)])), [{"age": None}])

    def test_operators_agree_with_python(self):
        names = "add sub mul floordiv mod truediv lt le gt ge ne".split()
        for a, b in itertools.product([-7, 0, 6], [-3, 2, 6]):
            for op in (getattr(operator, name) for name in names):
                wanted = op(Fraction(a), b)
                result = sonde.Bool("b") if isinstance(wanted, bool) else r
                for left, right in (x, y), (x, b), (a, y):
                    self.assertEqual(value_of(result, op(left, right), x == a, y == b), wanted)
        self.assertEqual(value_of(y, abs(-x) ** 5 + sum([x, x]) + x ** 0, x == 2), 37)

    def test_dates_move_and_strings_join(self):
        day, other = sonde.Date("day"), sonde.Date("other")
        self.assertEqual(value_of(other, timedelta(1) + day + 1, day == date(2024, 2, 28)),
                         date(2024, 3, 1))
        self.assertEqual(value_of(x, date(2024, 3, 1) - day, day == date(2024, 2, 1)), 29)
        self.assertEqual(value_of(sonde.String("t"), "<" + s + ">", s.matches("[a-c]{3}"),
                                  s.starts_with("c"), s.ends_with("b"), s.contains("a")), "<cab>")

    def test_a_mistake_raises_at_once(self):
        for mistake in [
            lambda: 0 < x < 5, lambda: x > 0 and y > 0, lambda: not x > 0, lambda: x in [1, 2],
            lambda: x in {1, 2}, lambda: x > 0 & y > 0, lambda: max(x, y), lambda: "a" in s,
            lambda: x == "1", lambda: x == operator, lambda: r // 2, lambda: s < "a",
            lambda: sonde.Date("d") == datetime(2026, 1, 1), lambda: sonde.Date("d") > 5,
            lambda: sonde.Solver().add(x), lambda: sonde.Solver().solve([x + 1]),
            lambda: sonde.Solver().solve([x, sonde.Real("x")]),
        ]:
            self.assertRaises(TypeError, mistake)
        self.assertRaises(ZeroDivisionError, operator.truediv, x, 0)

    def test_depth_and_sharing_cost_nothing(self):
        deep, shared = x > 0, x
        for i in range(20000):
            deep = ~deep if i % 2 else deep & (x > 0)
        for _ in range(200):
            shared = shared + shared
        self.assertEqual(value_of(y, shared, x == 1, deep | ~deep), 2**200)
        self.assertLess(len(repr(deep) + repr(shared)), 1000)

    def test_a_term_shows_as_it_would_be_written(self):
        early = sonde.Date("d") < date(2026, 1, 2)
        self.assertEqual(repr(early & ((x - (y - 1) - 2) * 3 == r) | ~s.matches("a")),
                         "d < 2026-01-02 and (x - (y - 1) - 2) * 3 == r or not(matches(s, 'a'))")


class Bits(unittest.TestCase):
    def test_operators_on_bit_vectors_wrap_round_and_are_unsigned(self):
        a, b, out = sonde.Bits("a", 8), sonde.Bits("b", 8), sonde.Bits("out", 8)
        for op in (operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod,
                   operator.and_, operator.or_, operator.xor, operator.lshift, operator.rshift):
            for term in op(a, b), op(a, 3), op(200, b):
                self.assertEqual(value_of(out, term, a == 200, b == 3), op(200, 3) % 256, term)
        for term, wanted in [
            (~a, 55), (-a, 56), (a << 999, 0), (a + -1, 199), (a.signed_div(5), -11 % 256),
            (a.signed_rem(5), 255), (a.signed_mod(5), 4), (a.signed_shift_right(3), 0xf9),
            (a.rotate_left(4), 0x8c), (a.rotate_right(9), 100), (x.to_bits(8), 0xfe),
            (a.extract(7, 4).zero_extend(4), 12), (a.extract(7, 4).sign_extend(4), 0xfc),
            (a.extract(3, 0).concat(sonde.BitsConstant(-1, 4)), 0x8f), (sonde.If(a > 9, 1, a), 1),
        ]:
            self.assertEqual(value_of(out, term, a == 200, x == -2), wanted, term)
        for term, wanted in (a.to_int(), 200), (a.to_int(signed=True), -56), (a.popcount(), 3):
            self.assertEqual(value_of(x, term, a == 200), wanted, term)

    def test_conditions_on_bit_vectors_say_whether_they_are_signed(self):
        a = sonde.Bits("a", 8)
        for condition, least, greatest in [
            (a > 100, 101, 255), (a.signed_gt(100), 101, 127), (a.signed_le(-2), 128, 254),
            (a.signed_lt(0), 128, 255), (a.signed_ge(0), 0, 127), (a.bit(6), 64, 255),
            (a.one_of(range(250, 256)), 250, 255), (a.add_overflows(6), 250, 255),
            (a.add_overflows(6, signed=True), 122, 127), (a.sub_overflows(6), 0, 5),
            (a.mul_overflows(2, signed=True), 64, 191),
        ]:
            self.assertEqual(sonde.Solver().bounds(a, [condition]),
                             ((least, True), (greatest, True)), condition)

    def test_wide_values_and_those_of_a_script_come_back_as_ints(self):
        wide = sonde.Bits("wide", 20000)
        self.assertEqual(value_of(wide, 3**12000), 3**12000)
        solver = sonde.Solver("(declare-const w (_ BitVec 70))")
        solver.maximize(solver["w"] >> 1)
        self.assertEqual((solver["w"].width, solver.solve(choice="min")), (70, {"w": 2**70 - 2}))

    def test_bit_operators_on_ints_mean_what_they_do_in_python(self):
        out = sonde.Int("out")
        for n, form in itertools.product((-77, 1234), (
                "n & 0x35", "0x35 | n", "n ^ -6", "~n", "n << 3", "n >> 2", "1 << (n & 7)",
                "2 ** (n & 7)", "(n & 255) ^ n >> 4")):
            self.assertEqual(value_of(out, eval(form, {"n": x}), x == n), eval(form, {"n": n}))
        self.assertEqual(value_of(out, x.wrap(8).popcount(), x == -2), 7)

    def test_mistakes_with_bits_are_refused(self):
        a = sonde.Bits("a", 8)
        for error, mistake in [
            (ValueError, lambda: a == 256), (ValueError, lambda: a < -1),
            (ValueError, lambda: sonde.Bits("b", 0)), (ValueError, lambda: a.extract(8, 0)),
            (ValueError, lambda: x << -1), (ZeroDivisionError, lambda: a // 0),
            (TypeError, lambda: a + sonde.Bits("b", 9)), (TypeError, lambda: a == x),
            (TypeError, lambda: x + a), (TypeError, lambda: a / 2), (TypeError, lambda: r & 1),
            (TypeError, lambda: x.signed_lt(1)), (TypeError, lambda: a & (a > 1)),
            (sonde.InputError, lambda: sonde.Solver().add(x & y == 1)),
        ]:
            self.assertRaises(error, mistake)

    def test_an_exact_quotient_of_bits_is_refused_with_advice(self):
        a = sonde.Bits("a", 8)
        for mistake in lambda: a / 2, lambda: 2 / a:
            self.assertRaisesRegex(TypeError, "write //", mistake)

    def test_a_reason_does_not_show_how_a_bit_operator_is_lowered(self):
        rules = [x.between(0, 9), x.wrap(8) & y == 3, y.between(0, 9)]
        said = str(list(sonde.Solver().invalid([x, y], rules)))
        self.assertIn("the number made from the bits of x, y is too low", said)

    def test_a_text_may_mention_a_bit_vector(self):
        solver = sonde.Solver()
        solver.add(sonde.Bits("a", 8) < 5)
        solver.parse("(assert (bvugt a #x03))")
        self.assertEqual(solver.solve(), {"a": 4})

    def test_terms_on_bits_are_shown_as_they_were_written(self):
        a = sonde.Bits("a", 8)
        self.assertEqual(repr((a + 1) & 15 < a.rotate_left(2)), "a + 1 & 15 < rotate_left(a, 2)")
        self.assertEqual(repr((x | 1) << 2), "(x | 1) << 2")


class RichTypes(unittest.TestCase):
    def test_a_union_gives_the_value_of_its_case(self):
        solver = sonde.Solver("""
            record A { kind: enum { a }, v: string in {"2026-01-01"} }
            record B { kind: enum { b }, v: date in {2026-01-01}, note?: bool in {true} }
            u: A | B | int in {1} | decimal(1) in {1.5} | real in {1/3} | list(1) of time in {9:30}
        """)
        day = date(2026, 1, 1)
        wanted = [{"kind": "a", "v": "2026-01-01"}, {"kind": "b", "v": day}, 1, Decimal("1.5"),
                  {"kind": "b", "v": day, "note": True}, Fraction(1, 3), [time(9, 30)]]
        self.assertCountEqual([repr(row["u"]) for row in solver.solutions()], map(repr, wanted))
        case = solver["case(u)"]
        self.assertEqual(solver.solve(["u"], [case == "int"]), {"u": 1})

    def test_limits_tell_cases_of_one_form_apart(self):
        solver = sonde.Solver("""
            record A { n: int in {1}, v: date in {2026-01-01} }
            record B { n: int in {2}, v: string in {"2026-01-01"} }
            u: A | B | int in {1} | real in {2}
        """)
        wanted = [{"n": 1, "v": date(2026, 1, 1)}, {"n": 2, "v": "2026-01-01"}, 1, Fraction(2)]
        self.assertCountEqual([repr(row["u"]) for row in solver.solutions()], map(repr, wanted))
        self.assertEqual(repr(list(solver.fill([{"u": 2}]))), repr([{"u": Fraction(2)}]))
        self.assertIn({"u": 2}, list(solver.run("enumerate")))

    def test_the_key_of_a_none_may_be_left_out(self):
        solver = sonde.Solver("note?: bool  n: int in 1..2")
        self.assertEqual(solver.solve(choice="min"), {"n": 1})
        self.assertEqual(solver.solve(["note"], choice="min"), {})
        self.assertEqual(solver.solve(["note"], [solver["note"]]), {"note": True})

    def test_any_text_is_a_name_or_a_label(self):
        lang = sonde.Enum('the "lang"\\', ["en-GB", "if", "é"])
        self.assertEqual([value_of(lang, label) for label in ("en-GB", "é")], ["en-GB", "é"])
        self.assertEqual(value_of(sonde.Date("in"), date(2026, 1, 1)), date(2026, 1, 1))

    def test_fractions_of_a_second_are_never_rounded(self):
        at, fine, whole = sonde.DateTime("at", 3), sonde.DateTime("fine", 9), sonde.DateTime("w")
        moment = datetime(1969, 12, 31, 23, 59, 59, 250000)
        self.assertEqual(value_of(at, moment), moment)
        self.assertEqual(value_of(sonde.Time("t", 2), time(1, 2, 3, 40000)), time(1, 2, 3, 40000))
        self.assertEqual(value_of(fine, at + 1, at == moment), "1970-01-01T00:00:00.250000000")
        self.assertEqual(value_of(fine, "2026-01-01T00:00:00.000000001")[-3:], "001")
        later = at + timedelta(milliseconds=750)
        self.assertEqual(value_of(whole, later, at == moment), datetime(1970, 1, 1))
        self.assertEqual(value_of(r, at - datetime(1970, 1, 1), at == moment), Fraction(-3, 4))
        for mistake in (lambda: at == moment.replace(microsecond=1), lambda: sonde.Time("t", 10),
                        lambda: at + timedelta(microseconds=1)):
            self.assertRaises(ValueError, mistake)


if __name__ == "__main__":
    unittest.main()
