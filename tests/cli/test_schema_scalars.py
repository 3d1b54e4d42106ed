"""Numbers, strings and formats from JSON Schemas, as Python's own modules read them."""

import base64
import ipaddress
import json
import re
import unittest
import uuid
from datetime import date, datetime
from decimal import Decimal
from email.headerregistry import Address
from urllib.parse import urlsplit

from support import run


def lines(schema, *flags):
    status, rows, notes = run("sample", "-e", json.dumps(schema), "-n", "200", "--seed=1", *flags)
    assert status == 0, notes
    return rows.split("\n")[:-1]


def strings(*flags, **keywords):
    return [json.loads(line) for line in lines({"type": "string", **keywords}, *flags)]


class Formats(unittest.TestCase):
    def test_dates_are_real_days_of_every_month(self):
        days = [date.fromisoformat(s) for s in strings(format="date")]
        self.assertEqual(len({day.month for day in days}), 12)
        self.assertTrue(all(2015 <= day.year <= 2032 for day in days))
        for s in strings(format="date-time"):
            self.assertIsNotNone(datetime.fromisoformat(s.replace("Z", "+00:00")).tzinfo)

    def test_addresses_are_reserved_ones(self):
        for s in strings(format="ipv4") + strings(format="ipv6"):
            self.assertFalse(ipaddress.ip_address(s).is_global, s)
        hosts = strings(format="hostname") + strings(format="idn-hostname")
        hosts += [Address(addr_spec=s).domain for s in strings(format="email")]
        hosts += [urlsplit(s).hostname for s in strings(format="uri")]
        for host in hosts:
            self.assertRegex(host.encode("idna"), rb"(^|\.)example\.(com|org|net)$")

    def test_codes_can_be_decoded(self):
        self.assertEqual({uuid.UUID(s).version for s in strings(format="uuid")}, {4})
        for s in strings(format="byte"):
            self.assertEqual(base64.b64encode(base64.b64decode(s)).decode(), s)
        for s in strings(format="regex"):
            self.assertEqual(re.compile(s).pattern, s)

    def test_a_format_stays_readable_beside_a_pattern(self):
        for s in strings(format="email", pattern=r"@corp\.com$"):
            self.assertRegex(s, r"^[a-z0-9._+-]+@corp\.com$")
        for s in strings(format="uri", pattern="^ftp://"):
            self.assertRegex(urlsplit(s).hostname, r"^[a-z0-9.-]+\.[a-z]+$")

    def test_a_date_that_must_lack_its_format_looks_like_one(self):
        for s in strings("--assert-formats", **{"not": {"format": "date"}}):
            self.assertRegex(s, r"^\d{4}-\d\d-\d\d$")
            self.assertRaises(ValueError, date.fromisoformat, s)


class OtherReaders(unittest.TestCase):
    def test_pythons_patterns_give_the_same_verdicts(self):
        for pattern in r"^\W+$", r"^[\w\s]+$", r"^.*$", r"^\S+$", r"\bid\b", r"^\D{3}$":
            for s in strings(pattern=pattern):
                self.assertRegex(s, pattern)
            for s in strings(**{"not": {"pattern": pattern}}):
                self.assertNotRegex(s, pattern)

    def test_numbers_survive_a_double(self):
        for keywords in {}, {"format": "int64"}, {"minimum": 1e20}, {"multipleOf": 0.0001}:
            for line in lines({"type": "number", **keywords}):
                self.assertEqual(Decimal(repr(float(line))), Decimal(line))


class Flags(unittest.TestCase):
    def test_the_alphabet_and_the_length_limit_apply_to_free_text(self):
        drawn = strings("--alphabet=ascii", "--max-length=5")
        self.assertTrue(all(s.isascii() for s in drawn))
        self.assertEqual({len(s) for s in drawn}, set(range(6)))

    def test_uniform_strings_are_mostly_the_longest(self):
        drawn = strings("--mode=uniform", maxLength=3)
        self.assertGreater(sum(len(s) == 3 for s in drawn), 190)


if __name__ == "__main__":
    unittest.main()
