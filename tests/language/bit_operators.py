"""Random expressions of bit operators, written once and read by both sonde and Python."""
import itertools
import json
import os
import subprocess
import unittest
import zlib
from random import Random

SONDE = os.environ.get("SONDE", "build/sonde")
SEEDS = range(int(os.environ.get("SONDE_TEST_SEEDS", "25")))
NARROW = {"u3": range(8), "i3": range(-4, 4), "int in -9..-3": range(-9, -2),
          "u4 in 9..": range(9, 16)}
WIDE = {"u8": range(256), "i16": range(-2**15, 2**15), "u64": range(2**64),
        "i64": range(-2**63, 2**63)}
DISTANCES = range(-1, 5)


def power(base, exponent):
    if exponent < 0:
        raise ValueError("no value")
    return base ** exponent


NAMES = {"popcount": lambda x: bin(x).count("1"), "wrap": lambda x, n: x & (1 << n) - 1,
         "power": power}


def operand(random, depth):
    constant = random.choice((1, 3, 5, 12, 0x55, 0xf0, 2**32 - 1))
    if depth == 0:
        return random.choice(("a", "b", "a", "b", "n", hex(constant), f"{constant:#_b}"))
    inner = expression(random, depth - 1)
    return random.choice((
        f"({inner})", f"~({inner})", f"-({inner})", f"popcount({inner})", f"(~{inner})",
        f"wrap({inner}, {random.choice((0, 1, 4, 33, 'n'))})", f"-{random.choice('ab')} ** 2",
        f"({inner} {random.choice(('<<', '>>'))} {random.choice((0, 2, 35, 'n', 'n + 1'))})",
        f"{random.choice((2, 3))} ** n"))


def expression(random, depth):
    """Without parentheses of its own, so that precedence matters."""
    written = operand(random, random.randint(0, depth))
    for _ in range(random.randint(0, 2)):
        written += f" {random.choice('&|^&|^+-')} {operand(random, random.randint(0, depth))}"
    return written


class Trial:
    def __init__(self, seed, types):
        self.random = Random(seed)
        chosen = [self.random.choice(list(types)) for _ in "ab"]
        self.ranges = {"a": types[chosen[0]], "b": types[chosen[1]], "n": DISTANCES}
        self.written = expression(self.random, 2)
        self.text = f"a: {chosen[0]}  b: {chosen[1]}  n: int in -1..4\n"
        code = self.written.replace("2 ** n", "power(2, n)").replace("3 ** n", "power(3, n)")
        self.function = eval(f"lambda a, b, n: {code}", dict(NAMES))

    def value(self, row):
        try:
            return self.function(row["a"], row["b"], row["n"])
        except ValueError:
            return None

    def breaks(self, row):
        outside = [name for name, values in self.ranges.items() if row[name] not in values]
        return outside + ["same"] * (self.value(row) != row["r"])

    def draw(self, values):
        ends = (values[0], values[-1], values[0] - 1, values[-1] + 1, values[-1] + 7)
        return self.random.choice((*ends, *[self.random.randint(values[0], values[-1])] * 9))

    def run(self, command, *flags, stdin=""):
        text = f"{self.text}r: int  require same: r == {self.written}"
        return run(command, "-e", text, *flags, stdin=stdin)


def run(*words, stdin=""):
    done = subprocess.run([SONDE, *words, "--timeout", "60"], input=stdin, capture_output=True,
                          text=True)
    if done.returncode > 1:
        raise AssertionError(f"{words}: {done.stderr}")
    return [json.loads(line) for line in done.stdout.splitlines()]


class BitOperators(unittest.TestCase):
    def test_check_agrees_with_python_within_the_declared_ranges_and_beyond(self):
        for trial in (Trial(seed, types) for seed in SEEDS for types in (NARROW, WIDE)):
            rows = [{name: trial.draw(values) for name, values in trial.ranges.items()}
                    for _ in range(40)]
            for row in rows:
                row["r"] = (trial.value(row) or 0) + trial.random.choice((0, 0, 0, 1))
            judged = trial.run("check", "-", "--all", stdin="\n".join(map(json.dumps, rows)))
            self.assertEqual([row["sonde"]["breaks"] for row in judged],
                             [trial.breaks(row) for row in rows], trial.written)

    def test_check_agrees_with_python_far_outside_the_declared_ranges(self):
        for trial in (Trial(seed, NARROW) for seed in SEEDS):
            rows = [{"a": trial.random.randint(-2**bits, 2**bits),
                     "b": trial.random.choice((1, 2**bits + 1)),
                     "n": trial.random.choice((2, 40))} for bits in (3, 33, 4, 70, 300)]
            for row in rows:
                row["r"] = (trial.value(row) or 0) + trial.random.choice((0, 0, 1))
            judged = trial.run("check", "-", "--all", stdin="\n".join(map(json.dumps, rows)))
            self.assertEqual([row["sonde"]["breaks"] for row in judged],
                             [trial.breaks(row) for row in rows], trial.written)

    def test_check_gives_no_verdict_on_a_rule_that_it_cannot_compute(self):
        said = subprocess.run([SONDE, "check", "-e", "n: u3 require r: 1 << n > 0", "-"],
                              input='{"n": 1000000}', capture_output=True, text=True)
        self.assertEqual(json.loads(said.stdout)["sonde"]["breaks"], ["n"])
        self.assertIn("too far outside its range to judge r", said.stderr)

    def test_invalid_denies_no_row_that_lies_beyond_its_search(self):
        text = "x: u8 y: u32 require x == 5 or x & y > 0x20000000"
        said = subprocess.run([SONDE, "invalid", "-e", text], capture_output=True, text=True).stderr
        self.assertIn("found no row that breaks only x in this way: x is too high; under", said)
        self.assertNotIn("cannot be met", said)

    def test_invalid_takes_no_rule_for_true_because_an_operand_is_too_wide(self):
        rows = run("invalid", "-e", "x, y: u8 require r: x == 5 or not x & y >= 0")
        self.assertEqual([row for row in rows if row["sonde"]["breaks"] == "x"], [])

    def test_what_only_looks_like_a_slip_is_read(self):
        text = """x: u8 require 0 < (x & 3) < 2 and 0 < x >> 1 < 9 and x in {#b1 is a comment
                  5, 6} and all(i == 0 or x >> i - 1 > 0 for i in 0..2)"""
        self.assertEqual(run("enumerate", "-e", text), [{"x": 5}])

    def test_the_extremes_are_those_of_all_rows(self):
        for trial in (Trial(seed, NARROW) for seed in SEEDS):
            rows = [dict(zip("abn", row)) for row in itertools.product(*trial.ranges.values())]
            values = [value for value in map(trial.value, rows) if value is not None]
            for command, extreme in (("min", min), ("max", max)):
                found = [row["r"] for row in trial.run(command, "--vars", "r")]
                self.assertEqual(found, [extreme(values)] if values else [], trial.written)

    def test_samples_are_valid_and_varied(self):
        for trial in (Trial(seed, WIDE) for seed in SEEDS):
            rows = trial.run("sample", "-n", "100", "--seed", "1")
            self.assertEqual([row for row in rows if trial.breaks(row)], [], trial.written)
            self.assertGreater(len({(row["a"], row["b"]) for row in rows}), 80, trial.written)

    def test_an_invalid_row_breaks_just_what_it_names(self):
        for trial in (Trial(seed, NARROW) for seed in SEEDS):
            rows = trial.run("invalid")
            self.assertLessEqual({"a", "b", "same"}, {row["sonde"]["breaks"] for row in rows})
            for row in rows:
                self.assertEqual(trial.breaks(row), [row["sonde"]["breaks"]], trial.written)

    def test_rows_with_a_given_crc_are_varied(self):
        text = "c0: u32 " + " ".join(f"let c{i + 1} = c{i} >> 1 ^ 0xedb8_8320 & -(c{i} & 1)"
                                     for i in range(32))
        rows = run("sample", "-e", f"{text} require c32 >> 12 == 0xabcde", "-n", "50",
                   "--seed", "1")
        crcs = [zlib.crc32(row["c0"].to_bytes(4, "little"), 2**32 - 1) ^ 2**32 - 1 for row in rows]
        self.assertEqual({crc >> 12 for crc in crcs}, {0xabcde})
        self.assertGreater(len(set(crcs)), 35)

    def test_powers_of_two_come_in_all_sizes(self):
        rows = run("sample", "-e", "x: u32 require x & x - 1 == 0", "-n", "500", "--seed", "1")
        self.assertEqual({row["x"] for row in rows}, {0} | {2**i for i in range(32)})

    def test_each_bit_of_a_low_mask_is_wrong_in_some_invalid_row(self):
        rows = run("invalid", "-e", "x: u8 require x & 0b111 == 0")
        self.assertLessEqual({f"bit {i} of x is set" for i in range(3)},
                             {row["sonde"]["why"] for row in rows})

    def test_the_parts_of_a_date_need_no_declared_range(self):
        text = "d: date require year(d) - 1980 << 9 | month(d) << 5 | day(d) == 0x5a5c"
        self.assertEqual(run("max", "-e", text), [{"d": "2025-02-28"}])

    def test_the_parts_of_a_moment_with_fractions_of_a_second_keep_all_their_bits(self):
        text = """t: time(3)  d: datetime(3)  x, y: int
                  require t == 13:00:00 and d == 9000-01-01T00:00:00
                  require x == hour(t) ^ 1 and y == year(d) ^ 1"""
        row, = run("-e", text)
        self.assertEqual((row["x"], row["y"]), (12, 9001))

    def test_boundary_rows_reach_both_ends_of_a_page(self):
        rows = run("boundary", "-e", "a: u16 n: u8 require a >> 12 == a + n + 3 >> 12")
        self.assertIn(0xfff, {row["a"] + row["n"] + 3 & 0xfff for row in rows})
        self.assertIn(0, {row["a"] & 0xfff for row in rows})

    def test_boundary_rows_tell_the_distance_of_a_shift_under_a_wrap(self):
        rows = run("boundary", "-e", "a, b: i16 r: u16 require r == wrap(a * b >> 16, 16)")
        shifted = [row for row in rows if "round" in str(row["sonde"]["why"])]
        self.assertEqual({abs(row["a"] * row["b"]) >= 2**16 for row in shifted}, {True})

    def test_a_number_with_a_range_may_be_shifted_right_by_any_constant(self):
        rows = run("enumerate", "-e", "x: i2 r: int require r == x >> 2 ** 64")
        self.assertEqual({row["x"]: row["r"] for row in rows}, {-2: -1, -1: -1, 0: 0, 1: 0})

    def test_check_is_exact_on_a_string_that_is_far_too_long(self):
        text = "s: string matches /[0-9]{1,2}/ x: u8 require r: length(s) ^ int(s) ^ x == 99995"
        rows = run("check", "-e", text, "-", stdin='{"s": "99999", "x": 1}')
        self.assertEqual([row["sonde"]["breaks"] for row in rows], [["s"]])

    def test_invalid_and_check_take_every_nest_of_operators_that_has_rows(self):
        for written in ("1 << (a ^ b)", "b << (1 << a)", "popcount(r & a) + b"):
            text = f"a, b: u2 r: int require same: r == {written}"
            broken = {row["sonde"]["breaks"] for row in run("invalid", "-e", text)}
            self.assertEqual(broken, {"a", "b", "same"}, written)
        rows = run("check", "-e", "a, b: u2 r: int require r == 1 << (a ^ b)", "-",
                   stdin='{"a": 9, "b": 1, "r": 256}')
        self.assertEqual([row["sonde"]["breaks"] for row in rows], [["a"]])

    def test_a_huge_member_of_a_set_is_not_overlooked(self):
        text = "x: int in {(2 ** 4096) ** 9 + 8, 5} y: u2 require x ^ y > 100"
        said = subprocess.run([SONDE, "-e", text], capture_output=True)
        self.assertEqual(said.returncode, 0)

    def test_a_machine_computes_with_bit_operators(self):
        text = """machine M { var flags: u4 = 0  input set(bit: u2)  input go  initial a
                  mark: a -> a on set(bit) do flags = flags | 1 << bit
                  done: a -> b on go when popcount(flags ^ 0b0100) == 4 }"""
        said = subprocess.run([SONDE, "tests", "-e", text], capture_output=True, text=True)
        self.assertIn("2 goals: 2 covered", said.stderr)

    def test_powers_group_to_the_right_and_bind_tighter_than_a_sign(self):
        for written in ("2 ** 3 ** 2", "-2 ** 2", "~2 ** 2", "0 ** 0", "1 + 2 << 3 & 0x_1f | 0B11"):
            self.assertEqual(run("-e", f"r: int require r == {written}"), [{"r": eval(written)}])

    def test_a_file_may_have_its_own_meanings_for_the_new_words(self):
        text = "type u8 = int in 3..4  u16, wrap, popcount: u8  require wrap > popcount"
        self.assertEqual(run("max", "-e", text), [{"u16": 4, "wrap": 4, "popcount": 3}])

    def test_a_conflict_names_the_ranges_that_gave_the_operators_their_width(self):
        text = "a: u8\nb: u8\nc: u8\nrequire a ^ b == 300"
        said = subprocess.run([SONDE, "-e", text], capture_output=True, text=True).stderr
        self.assertEqual(said.splitlines()[1:], [
            "  line 4: a ^ b == 300", "  given line 1: a: u8", "  given line 2: b: u8"])

    def test_mutate_finds_the_slips_of_operators_masks_and_types(self):
        text = "x, y: u8  require x & 0x0f == y >> 1 | 1"
        missed = run("mutate", "-e", text, "-", stdin='{"x": 1, "y": 0}')
        faults = " ".join(row["sonde"]["fault"] for row in missed)
        for fault in ("`<<` for `>>`", "`^` for `|`", "`0x7` for `0x0f`", "`i8` for `u8`"):
            self.assertIn(fault, faults)


if __name__ == "__main__":
    unittest.main()
