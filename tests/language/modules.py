"""Functions, types with rules, imports, goals and the standard module, through the program."""

import ipaddress
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
import uuid
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
SONDE = os.path.abspath(os.environ.get("SONDE", ROOT / "build" / "sonde"))


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def run_sonde(self, *arguments, stdin=""):
        done = subprocess.run([SONDE, *arguments], cwd=self.folder, input=stdin.encode(),
                              capture_output=True, timeout=120)
        self.notes = done.stderr.decode()
        return done.returncode, done.stdout.decode()

    def rows(self, *arguments, status=0, stdin=""):
        found, output = self.run_sonde(*arguments, stdin=stdin)
        self.assertEqual(found, status, self.notes)
        return [json.loads(line) for line in output.splitlines()]

    def assert_refused(self, arguments, *parts):
        self.assertEqual(self.run_sonde(*arguments)[0], 2, self.notes)
        for part in parts:
            self.assertIn(part, self.notes)


class Functions(InFolder):
    def test_they_take_and_give_any_type(self):
        self.assertEqual(self.rows("min", "-e", """
            enum Plan { free, pro }
            record Line { price: int, note: optional string }
            let total(lines) = sum(l.price for l in lines)
            let either(value, other) = if value == none then other else value
            let line(price) = Line { price: price }
            let pick(condition, a, b) = if condition then a else b
            let twice(n) = 2 * n
            let one() = 1
            n: int in twice(one())..twice(9)  s: string  p: Plan
            require n == total([line(3), line(4)]) and s == either(line(1).note, "a" + "b")
            require p == pick(n > 5, pro, free)"""), [{"n": 7, "s": "ab", "p": "pro"}])

    def test_a_body_sees_the_names_of_its_definition(self):
        self.assertEqual(self.rows("min", "-e", """
            const k = 100
            let add(x) = x + k
            let outer(k, x) = add(k) + x + sum(x for x in [1])
            add: int
            require add == sum(outer(k, 10) for k in 1..2)"""), [{"add": 225}])
        self.assert_refused(["-e", "let f(x) = x + i  y: int require all(f(y) > 0 for i in 1..2)"],
                            "unknown name 'i'")

    def test_ones_own_hides_a_built_in_one(self):
        self.assertEqual(self.rows("min", "-e", "let abs(x) = 7  y: int  require y == abs(1)"),
                         [{"y": 7}])

    def test_mistakes_are_refused(self):
        for text, message in [
                ("let f(x) = f(x - 1)", "1:12: error: 'f' cannot call itself"),
                ("let f(x) = g(x)\nlet g(x) = f(x)", "'g' is defined only on line 2"),
                ("let f(x, x) = x", "two parameters 'x'"),
                ("let f(x) = x\nlet f(y) = y", "already declared on line 1"),
                ("let f(x) = x  require f(1, 2)", "f takes 1 argument, not 2"),
                ("let f(x) = x  require f > 1", "'f' is a function"),
                ("let total(x) = x  require totl(1) > 1", "did you mean 'total'?"),
                ("let f(x) = x + 1\ns: string\nrequire f(s) > 1",
                 "; in the call 'f(s)' on line 3\n    1 | let f(x)")]:
            with self.subTest(text):
                self.assert_refused(["-e", text], message)

    def test_too_large_an_expansion_is_refused_at_its_definition(self):
        for body, message in [("f{0}(x) + f{0}(x + 1)", "expands to more than"),
                              ("f{0}(x) + 1", "nests more than")]:
            text = "".join(f"let f{i + 1}(x) = {body.format(i)}\n" for i in range(300))
            self.assert_refused(["-e", "let f0(x) = x\n" + text], message)

    def test_reasons_have_the_arguments_in_place_of_the_parameters(self):
        rows = self.rows("boundary", "-e", """let adult(years) = years >= 18
                         a, b: int in 0..99  require adult(a) or adult(b + 1)""")
        reasons = " ".join(why for row in rows for why in row["sonde"]["why"])
        self.assertIn("a >= 18", reasons)
        self.assertIn("(b + 1) >= 18", reasons)
        self.assertNotIn("years", reasons)

    def test_the_new_words_are_still_names(self):
        text = "type T = int in 1..1\nwhere: T\ngoal, import: T\ntypically: T\nstandard: T"
        self.assertEqual(len(self.rows("min", "-e", text)[0]), 5)


class TypesWithRules(InFolder):
    STAYS = """record Days { arrive, leave: int in 1..3 }
               type Stay = Days where ordered: it.arrive < it.leave
               stays: list(0..2) of optional Stay"""

    def test_the_rule_holds_wherever_the_type_is(self):
        self.assertEqual(len(self.rows("enumerate", "-e", self.STAYS)), 1 + 4 + 16)
        self.assertIn("stays[].ordered",
                      [row["sonde"]["breaks"] for row in self.rows("invalid", "-e", self.STAYS)])

    def test_what_is_typical_keeps_no_case_out(self):
        rows = self.rows("sample", "-n", "200", "--seed", "1", "-e", """
            type Age = int in 0..130 typically it in 18..80
            a, b, c: Age  child: bool
            require child implies a < 10
            usually b > 100 50%""")
        self.assertTrue(all(18 <= row["c"] <= 80 for row in rows))
        self.assertTrue(all(row["child"] or 18 <= row["a"] <= 80 for row in rows))
        self.assertTrue(25 <= sum(row["child"] for row in rows) <= 175)
        self.assertTrue(70 <= sum(row["b"] > 100 for row in rows) <= 130)

    def test_it_keeps_no_case_out_even_if_no_value_can_be_typical(self):
        for clauses, rule in [("typically it < 50 typically it > 60", "true"),
                              ("typically it < 50", "a > 70")]:
            rows = self.rows("sample", "-n", "200", "--seed", "1", "-e", f"""
                type T = int in 0..99 {clauses}
                a: T  pro: bool  require {rule}  require pro implies a > 90""")
            self.assertTrue(70 <= sum(row["pro"] for row in rows) <= 130)
            self.assertIn("a.T is typical in about 0%", self.notes)

    def test_many_excused_cases_all_get_their_rows(self):
        text = """type Name = string matches /[a-z]{5}/ typically it matches /q.*/
                  a, b, c: Name  p, q, r: bool  n: int in 1..9  require n > 1 or not (p or q or r)
                  require p implies starts_with(a, "xyz")  require q implies starts_with(b, "xyz")
                  require r implies starts_with(c, "xyz")"""
        self.save("part.jsonl", '{"n": 5}\n' * 200)
        for command in ["sample", "-n", "200"], ["fill", "part.jsonl"]:
            rows = self.rows(*command, "--seed", "1", "-e", text)
            for flag, name in "pa", "qb", "rc":
                self.assertTrue(60 <= sum(row[flag] for row in rows) <= 140)
                self.assertEqual({row[name][0] for row in rows if not row[flag]}, {"q"})

    def test_a_case_that_it_does_keep_out_is_named(self):
        self.rows("sample", "-n", "300", "--seed", "1", "-e", """
            type Age = int in 0..130 typically it in 18..80
            a: Age  b: int in 0..9  same: bool  require same implies a == b""")
        self.assertIn("same is dull: it is never true", self.notes)

    def test_it_is_not_met_by_leaving_values_out(self):
        for shape in "optional", "list(0..3) of":
            rows = self.rows("sample", "-n", "200", "--seed", "1", "-e",
                             f"type T = int in 1..99 typically it < 50  type U = T where it > 70 "
                             f"a: {shape} U")
            self.assertGreater(sum(bool(row["a"]) for row in rows), 70)
            self.assertIn("is typical in about 0%", self.notes)

    def test_the_later_of_two_contradicting_clauses_wins(self):
        rows = self.rows("sample", "-n", "50", "--seed", "1", "-e", """
            type T = int in 0..9 typically it < 3  type U = T typically it > 6
            a: U  b: optional U""")
        self.assertEqual({row["a"] for row in rows}, {7, 8, 9})
        self.assertEqual({row["b"] for row in rows}, {None, 7, 8, 9})

    def test_cover_draws_typical_values_beside_a_rule(self):
        rows = self.rows("cover", "--seed", "1", "-e", """
            type Name = string matches /[a-z]{5}/ typically it matches /q.*/
            s: Name  pro: bool  n: int in 1..9  require pro implies ends_with(s, "z")""")
        plain = [row["s"] for row in rows if not row["pro"]]
        self.assertEqual({text[0] for text in plain}, {"q"})

    def test_edge_rows_are_typical_where_their_goals_allow(self):
        text = "type Age = int in 0..130 typically it in 40..50  a: Age  n: enum { p, q, r, s, t }"
        self.assertEqual([row["a"] // 10 in (4, 5) or row["a"]
                          for row in self.rows("boundary", "-e", text)], [0, 130, 1, 129, True])
        text += "  m: int in 0..9  require m != a"
        rows = self.rows("invalid", "-e", text)
        ages = [row["a"] for row in rows if row["sonde"]["breaks"] == "m"]
        self.assertEqual([40 <= age <= 50 for age in ages], [True, True])

    def test_a_clause_may_follow_an_open_range(self):
        for clause in "(it < 5)", "small: it < 5", "not it > 4", "5 > it":
            self.assertEqual(self.rows("max", "-e", f"type T = int in 0.. where {clause}  x: T"),
                             [{"x": 4}])
        text = "const where = 4  type T = int in 0.. where  const k = 1  x: T"
        self.assertEqual(self.rows("max", "-e", text), [{"x": 4}])


class Goals(InFolder):
    RULES = "x, y: int in 0..100\n"
    GOALS = "goal far: x == 37 and y == 73\ngoal same: y == 73 and x == 37\ngoal never: x > 100"

    def test_boundary_judges_the_goals_of_a_file_without_variables(self):
        rows = self.rows("boundary", "-e", "goal plain: 1 < 2  goal absurd: 1 > 2")
        self.assertEqual(rows, [{"sonde": {"why": ["plain"]}}])
        self.assertIn("cannot be met: absurd", self.notes)

    def test_boundary_meets_names_and_counts_them(self):
        self.rows("boundary", "-e", self.RULES)
        before = int(re.search(r"of (\d+) goals", self.notes)[1])
        rows = self.rows("boundary", "-e", self.RULES + self.GOALS)
        for name in ("far", "same"):
            self.assertEqual([(r["x"], r["y"]) for r in rows if name in r["sonde"]["why"]],
                             [(37, 73)])
        self.assertIn("cannot be met: never", self.notes)
        self.assertIn(f"{before + 2} of {before + 3} goals met", self.notes)

    def test_other_commands_ignore_them(self):
        for command in (["sample", "-n", "5", "--seed", "1"], ["invalid"], ["max"]):
            self.assertEqual(self.rows(*command, "-e", self.RULES + self.GOALS),
                             self.rows(*command, "-e", self.RULES))


class Imports(InFolder):
    def setUp(self):
        super().setUp()
        self.save("shop/base.sonde", "const most = 9\nenum Size { small, large }\n")
        self.save("shop/lib/count.sonde",
                  'import "../base.sonde"\ntype Count = int in 1..most\nlet few(n) = n <= 3\n')
        self.save("shop/order.sonde", 'import "lib/count.sonde"\nimport "./base.sonde"\n'
                                      "n: Count\ns: Size\nrequire s == small implies few(n)\n")

    def test_paths_start_at_the_importing_file_or_the_working_directory(self):
        self.assertEqual(self.rows("max", "shop/order.sonde"), [{"n": 9, "s": "large"}])
        text = 'import "shop/lib/count.sonde"  n: Count'
        self.assertEqual(self.rows("max", "-e", text), [{"n": 9}])
        self.assertEqual(self.rows("max", "-", stdin=text), [{"n": 9}])

    def test_a_file_with_several_names_counts_once(self):
        (self.folder / "link").symlink_to("shop")
        text = (f'import "shop/lib/count.sonde" import "{self.folder}/shop/base.sonde" '
                'import "link/lib/count.sonde" n: Count')
        self.assertEqual(self.rows("max", "-e", text), [{"n": 9}])

    def test_equal_texts_with_different_imports_both_count(self):
        for name in "ab":
            self.save(f"{name}/all.sonde", 'import "own.sonde"')
            self.save(f"{name}/own.sonde", f"const {name} = 2")
        text = 'import "a/all.sonde" import "b/all.sonde" n: int in 0..a + b'
        self.assertEqual(self.rows("max", "-e", text), [{"n": 4}])

    def test_mistakes_name_the_file_and_quote_its_line(self):
        for content, parts in [
                ('import "main.sonde"', ["main.sonde imports a.sonde, which imports main.sonde"]),
                ('import "a.sonde"', ["a.sonde:1:8", "cycle: a.sonde imports a.sonde"]),
                ('import "no.sonde"', ["a.sonde:1:8: error: cannot read no.sonde"]),
                ('import "shop"', ["cannot read shop: it is not a regular file"]),
                ("\nx: int", ["a.sonde:2:1", "imported on line 2 of main.sonde", "2 | x: int"]),
                ("require false", ["a.sonde:1:1", "only definitions"]),
                ("const own = 2", ["main.sonde:2:8", "on line 1 and on line 1 of a.sonde"]),
                ("const other = own", ["a.sonde:1:15: error: unknown name 'own'"]),
                ('const s = "open', ["a.sonde:1:11"]),
                (b"\n# \xe9", ["a.sonde:2:3: error: the byte 0xE9 is not UTF-8"])]:
            with self.subTest(content):
                self.save("a.sonde", content)
                self.save("main.sonde", 'const own = 1\nimport "a.sonde"\n')
                self.assert_refused(["main.sonde"], *parts)

    def test_a_conflict_names_the_file(self):
        self.rows("-e", 'import "shop/lib/count.sonde" n: Count require n > 9', status=1)
        self.assertIn("line 2 of shop/lib/count.sonde: n in 1..most", self.notes)

    def test_they_are_decoded_as_the_main_file_is(self):
        text = 'type Word = string in {"é"}\r\n'
        for encoding, flags in [("utf-8-sig", []), ("utf-16", []),
                                ("utf-8", ["--encoding", "latin1"]),
                                ("latin1", ["--encoding", "latin1"])]:
            self.save("word.sonde", text.encode(encoding))
            self.assertEqual(self.rows("min", "-e", 'import "word.sonde" w: Word', *flags),
                             [{"w": "é"}])

    def test_threads_give_the_same_rows(self):
        asked = ["sample", "shop/order.sonde", "-n", "3000", "--seed", "1"]
        self.assertEqual(self.run_sonde(*asked, "--jobs", "2"), self.run_sonde(*asked))
        self.assertEqual(self.run_sonde(*asked)[0], 0)

    def test_check_and_mutate_see_into_them(self):
        self.save("bad.csv", "n,s\n4,small\n")
        self.assertEqual(len(self.rows("check", "shop/order.sonde", "bad.csv", status=1)), 1)
        self.save("few.csv", "n,s\n1,small\n")
        self.assertIn("in shop/lib/count.sonde: `<` for `<=` in `n <= 3`",
                      self.run_sonde("mutate", "shop/order.sonde", "few.csv")[1])

    def test_a_system_joins_machines_from_several_files(self):
        self.save("shop/till.sonde", """import "lib/count.sonde"
            machine Till { input add(n: Count)  initial idle
                           take: idle -> idle on add(n) when few(n) }""")
        self.save("store.sonde", """import "shop/till.sonde"
            machine Door { input open  initial shut  enter: shut -> shut on open }
            system Store = Till | Door""")
        goals = {goal for test in self.rows("tests", "store.sonde") for goal in test["goals"]}
        self.assertEqual(goals, {"Till.take", "Door.enter"})


def has_check_digit(digits, weigh):
    return digits.isdigit() and sum(weigh(int(d)) if i % 2 else int(d)
                                    for i, d in enumerate(reversed(digits))) % 10 == 0


def is_address(kind, text):
    try:
        return bool(kind(text).exploded)
    except ValueError:
        return False


def is_hostname(text):
    labels = text.split(".")
    return len(text) <= 253 and labels[-1][:1].isalpha() and all(
        re.fullmatch(r"(?!-)[A-Za-z0-9-]{1,63}(?<!-)", label) for label in labels)


def is_email(text):
    name, _, domain = text.rpartition("@")
    return (len(text) <= 254 and len(name) <= 64 and "." in domain and is_hostname(domain) and
            all(re.fullmatch(r"[\w!#$%&'*+/=?^`{|}~-]+", part, re.A) for part in name.split(".")))


def is_iban(text):
    return int("".join(str(int(c, 36)) for c in text[4:] + text[:4])) % 97 == 1


VALID = {
    "Uuid": lambda text: str(uuid.UUID(text)) == text,
    "Email": is_email,
    "Hostname": is_hostname,
    "Url": lambda text: urlsplit(text).hostname and urlsplit(text).port != 0,
    "Ipv4": lambda text: is_address(ipaddress.IPv4Address, text),
    "Ipv6": lambda text: is_address(ipaddress.IPv6Address, text),
    "Iban": is_iban,
    "CardNumber": lambda text: has_check_digit(text, lambda d: sum(divmod(2 * d, 10))),
    "Isbn13": lambda text: has_check_digit(text, lambda d: 3 * d),
}
REAL = {
    "Uuid": "c232ab00-9414-11ec-b3c8-9f6bdeced846", "Guid": "C232AB00-9414-11EC-B3C8-9F6BDECED846",
    "Email": "O'Brien+news@mail.shop.invalid", "Hostname": "localhost",
    "Url": "http://user@my-host.test:8080/a%20b/?q=1&r=/#top", "Ipv4": "192.0.2.255",
    "Ipv6": "::FFFF:192.0.2.1", "MacAddress": "00:00:5E:00:53:01", "Phone": "+12025550123",
    "Iban": "FR1420041010050500013M02606", "CardNumber": "378282246310005",
    "Ean13": "4006381333931", "Isbn13": "9780306406157", "SemVer": "1.0.0-rc.1+build.007",
    "CountryCode": "NZ", "CurrencyCode": "ISK",
}


def declaring(types):
    return "import standard\n" + "".join(f"{name}: {name}\n" for name in types)


class Standard(InFolder):
    def test_the_embedded_text_is_that_of_the_module(self):
        subprocess.run([sys.executable, "-B", ROOT / "tools" / "embed_standard.py", "--check"],
                       check=True)

    def test_a_value_stays_typical_under_a_rule_that_typical_ones_can_meet(self):
        rows = self.rows("sample", "-n300", "--seed=1", "-e", """import standard
            country: enum { GB, DE, US }  phone: Phone
            require country == GB implies starts_with(phone, "+44")
            require country == DE implies starts_with(phone, "+49")""")
        self.assertEqual({row["country"] for row in rows}, {"GB", "DE", "US"})
        for row in rows:
            if row["country"] == "GB":
                self.assertRegex(row["phone"], r"^\+44(7700900|2079460|1\d\d[24]960)\d{3}$")

    def test_fill_draws_a_typical_value_under_a_rule_and_keeps_a_given_one(self):
        drawn, kept = self.rows("fill", "--seed=1", "-e", """import standard
            uk: bool  phone: Phone  require uk implies starts_with(phone, "+44")""", "-",
                                stdin='{"uk":true}\n{"phone":"+4412345678","uk":true}\n')
        self.assertRegex(drawn["phone"], r"^\+44(7700900|2079460|1\d\d[24]960)\d{3}$")
        self.assertEqual(kept["phone"], "+4412345678")

    def test_no_country_is_favoured_for_its_first_letter(self):
        rows = self.rows("sample", "-n3000", "--seed=2", "-e", "import standard  c: CountryCode")
        codes = [row["c"] for row in rows]
        self.assertEqual(len(set(codes)), 249)
        self.assertLess(max(map(codes.count, set(codes))), 30)

    def test_sampled_values_are_valid_varied_and_reserved(self):
        rows = self.rows("sample", "-n", "100", "--seed", "1", "-e", declaring(REAL))
        self.assertEqual(self.notes, "")
        for name, is_valid in VALID.items():
            self.assertEqual([row[name] for row in rows if not is_valid(row[name])], [])
            self.assertGreaterEqual(len({row[name] for row in rows}), 95)
        for row in rows:
            self.assertEqual(uuid.UUID(row["Uuid"]).version, 4)
            for host in row["Email"], row["Hostname"], urlsplit(row["Url"]).hostname:
                self.assertRegex(host, r"(^|[.@])example\.(com|org|net)$")
            for name in "Ipv4", "Ipv6":
                self.assertTrue(ipaddress.ip_address(row[name]).is_private)

    def test_edges_are_on_the_right_side(self):
        for name in "Ipv4", "Ipv6", "Email", "CardNumber":
            values = [row[name] for row in self.rows("boundary", "-e", declaring([name]))]
            self.assertEqual([text for text in values if not VALID[name](text)], [])
        for name in "Ipv4", "Ipv6", "Hostname":
            values = [row[name] for row in self.rows("invalid", "-e", declaring([name]))]
            self.assertEqual([text for text in values if VALID[name](text)], [])

    def test_check_accepts_real_data_and_names_a_wrong_check_digit(self):
        self.save("rules.sonde", declaring(REAL))
        self.save("rows.jsonl", "".join(json.dumps(row) + "\n" for row in
                                        [REAL, {**REAL, "Iban": "DE88370400440532013000"}]))
        broken = self.rows("check", "rules.sonde", "rows.jsonl", status=1)
        self.assertEqual(len(broken), 1)
        self.assertIn("Iban.check_digits", json.dumps(broken))

    def test_edge_rows_stay_in_reserved_domains_where_they_can(self):
        rows = self.rows("invalid", "-e", declaring(["Email", "Phone"]))
        for row in rows:
            if row["sonde"]["breaks"] == "Phone" or row["Email"].startswith(" @"):
                self.assertRegex(row["Email"], r"[.@]example\.(com|org|net)$")
            if row["sonde"]["breaks"] == "Email":
                self.assertRegex(row["Phone"], r"^\+(1\d{3}55501|44(7700900|\d{4}[49]60))")

    def test_invalid_decides_every_goal_of_an_iban(self):
        rows = self.rows("invalid", "-e", declaring(["Iban"]))
        self.assertNotIn("not decided", self.notes)
        for row in rows:
            self.assertEqual(is_iban(row["Iban"]), row["sonde"]["breaks"] == "Iban")

    def test_check_tells_rare_forms_from_false_ones(self):
        for name, text, status in [("Url", "http://my_host.test./", 0),
                                   ("Iban", "DE0537040044053201300A", 1),
                                   ("Iban", "GB29NWBK60161331926819", 0),
                                   ("Isbn13", "9790000000001", 1), ("Isbn13", "9791090636071", 0)]:
            self.save("row.jsonl", json.dumps({name: text}))
            self.rows("check", "-e", declaring([name]), "row.jsonl", status=status)

    def test_mutate_asks_for_a_row_with_a_wrong_check_digit(self):
        self.save("rows.csv", "Ean13\n4006381333931\n" + "0" * 12 + "\n" + "x" * 13 + "\n")
        missed = self.run_sonde("mutate", "-e", declaring(["Ean13"]), "rows.csv")[1]
        self.assertIn("only the form is checked in `Ean13: Ean13`", missed)
        self.assertIn("expose 1 of 2 faults", self.notes)

    def test_own_and_imported_names_hide_its_names(self):
        self.save("own.sonde", 'type Uuid = int in 5..5')
        text = """import standard  import "own.sonde"  type Email = int in 7..7  let luhn(s) = false
                  a: Uuid  b: Email  c: CardNumber  require not luhn(c)"""
        self.assertEqual(self.rows("min", "-e", text), [{"a": 5, "b": 7, "c": "0" * 12}])

    def test_mistakes_are_placed_in_the_users_text(self):
        self.assert_refused(["-e", "e: Email"], "it comes with 'import standard'")
        self.assert_refused(["-e", "import standard e: Emial"], "did you mean 'Email'?")
        self.assert_refused(["-e", "import standard require luhn(1)"], ":1:25: error: in luhn")


if __name__ == "__main__":
    unittest.main()
