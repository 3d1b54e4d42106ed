"""Seeded problems of typed columns and rules, and their meaning in Python.

A *small* problem has so few rows that all are listed. A *wide* one has large ranges, and what is
known of it comes from rows that are drawn here and tested.
"""
import itertools
import math
import re
import string
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from functools import cached_property, lru_cache
from random import Random

from kinds import (Computed, Expr, Flag, Labels, List, Members, Optional, Pattern, Range, Record,
                   compared, listed, name)

CENT, DAY = Decimal("0.01"), timedelta(days=1)
MOST_LISTED = 3000
NAMES = {"Decimal": Decimal, "date": date, "DAY": DAY, "CENT": CENT, "UP": ROUND_HALF_UP,
         "EVEN": ROUND_HALF_EVEN, "FLOOR": ROUND_FLOOR, "CEILING": ROUND_CEILING,
         "matches": lambda regex, text: bool(re.fullmatch(regex, text, re.ASCII | re.DOTALL))}


@dataclass
class Problem:
    columns: dict  # from a name to its kind
    rules: list
    definitions: dict = field(default_factory=dict)  # from a name to its expression

    def text(self):
        kinds = [getattr(kind, "inner", kind) for kind in self.columns.values()]
        lines = [kind.definition for kind in kinds if isinstance(kind, Record)]
        lines += [f"{column}: {kind.text}" for column, kind in self.columns.items()]
        return "\n".join(lines + [f"require {rule.written('text')}" for rule in self.stated]) + "\n"

    @cached_property
    def stated(self):
        return self.rules + [Expr("$0 == $1", "$0 == $1", (name(column), body))
                             for column, body in self.definitions.items()]

    @cached_property
    def constraints(self):
        return self.stated + [limit for column, kind in self.columns.items()
                              for limit in kind.limits(name(column))]

    @cached_property
    def inputs(self):
        return [kind for kind in self.columns.values() if not isinstance(kind, Computed)]

    @cached_property
    def is_small(self):
        return math.prod(kind.size() for kind in self.inputs) <= MOST_LISTED

    def function(self, expr):
        return compiled(", ".join(self.columns), expr.written("code"))

    @cached_property
    def tests(self):
        return [self.function(constraint) for constraint in self.constraints]

    @cached_property
    def formulas(self):
        return [self.function(body) for body in self.definitions.values()]

    def broken(self, row):
        return [i for i, test in enumerate(self.tests) if not test(*row)]

    def is_valid(self, row):
        return all(test(*row) for test in self.tests)

    def completed(self, inputs):
        """A row is a tuple. The defined columns come last."""
        blank = (*inputs, *[None] * len(self.formulas))
        return (*inputs, *(formula(*blank) for formula in self.formulas))

    def every_row(self):
        rows = map(self.completed, itertools.product(*(kind.values() for kind in self.inputs)))
        return list(filter(self.is_valid, rows))

    def draw(self, random, *manners):
        return self.completed([kind.draw(random, random.choice(manners)) for kind in self.inputs])

    def decode(self, record):
        return tuple(kind.decode(record[column]) for column, kind in self.columns.items())

    def key(self, row):
        return [kind.key(value) for kind, value in zip(self.columns.values(), row)]

    def leaves(self, row):
        for (column, kind), value in zip(self.columns.items(), row):
            yield from kind.leaves(column, value)

    def smaller(self):
        """The problems that lack one rule, or one column with the rules that mention it."""
        for i in range(len(self.rules)):
            yield Problem(self.columns, self.rules[:i] + self.rules[i + 1:], self.definitions)
        for gone in self.columns:
            def keeps(expr):
                return not re.search(rf"\b{gone}\b", expr.written("text"))
            definitions = {column: body for column, body in self.definitions.items()
                           if column != gone and keeps(body)}
            columns = {column: kind for column, kind in self.columns.items() if column != gone
                       and (column in definitions or not isinstance(kind, Computed))}
            if columns:
                yield Problem(columns, list(filter(keeps, self.rules)), definitions)


@lru_cache(maxsize=4096)
def compiled(parameters, code):
    return eval(f"lambda {parameters}: {code}", dict(NAMES))


def joined(word, left, right):
    other = {"and": "or", "or": "and"}[word]
    return Expr(f"($0 {word} $1)", f"($0 {word} $1)", (left, right),
                ((f"($0 {other} $1)",) * 2, ("$0", "$0"), ("$1", "$1")))


def implication(condition, result):
    return Expr("$0 implies $1", "(not ($0) or $1)", (condition, result), (("$1", "$1"),))


def equivalence(left, right):
    return Expr("($0) == ($1)", "($0) == ($1)", (left, right),
                (("$0 implies $1", "(not ($0) or $1)"), ("$1 implies $0", "(not ($1) or $0)")))


def choice(condition, then, otherwise):
    return Expr("(if $0 then $1 else $2)", "($1 if $0 else $2)", (condition, then, otherwise),
                (("$1", "$1"), ("$2", "$2")))


def number(value, unit=1):
    return Range(value, 1, unit).constant(value)


def rounded(amount, rate):
    def forms(text, way):
        return f"{text}($0 * {rate}, 2)", f"($0 * Decimal('{rate}')).quantize(CENT, {way})"
    return Expr(*forms("round", "UP"), (amount,), (
        forms("floor", "FLOOR"), forms("ceil", "CEILING"), forms("round_half_even", "EVEN")))


class Generator:
    def __init__(self, seed):
        self.random = Random(seed)
        self.is_wide = seed % 2 == 1
        self.serials = itertools.count()
        self.columns = {}

    # ---- Types ----

    def range(self, unit=None):
        r = self.random
        unit = unit or r.choice((1, 1, CENT, DAY))
        count = r.choice((1000, 50000, 10 ** 9)) if self.is_wide else r.randint(3, 7)
        if unit is DAY:
            return Range(date(2024, 2, 26) + DAY * r.randrange(700), min(count, 3000), DAY)
        return Range(unit * r.choice((0, 0, 1, 18, -count // 2)), count, unit)

    def pattern(self):
        r = self.random
        classes = [("[A-Z]", string.ascii_uppercase), (r"\d", string.digits),
                   ("[a-f]", "abcdef")] if self.is_wide else [("[ab]", "ab"), ("[0-2]", "012")]

        def run(shown, characters):
            least = r.randint(2, 4) if self.is_wide else 1
            return shown, characters, least, least + r.randint(0, 2 if self.is_wide else 1)
        prefixes = r.sample("KPX", r.choice((1, 1, 2, 3) if self.is_wide else (1, 2)))
        return Pattern([[(prefix, prefix, 1, 1),
                         *(run(*c) for c in r.sample(classes, 2 if self.is_wide else 1))]
                        for prefix in prefixes])

    def scalar(self):
        r = self.random
        serial = next(self.serials)
        return r.choice((
            Flag, lambda: Labels([f"{letter}{serial}" for letter in "pqrst"[:r.randint(2, 5)]]),
            lambda: Members(sorted(r.sample((0, 1, 2, 5, 7, 19, 64, 500), r.randint(2, 4)))),
            self.range, self.range, self.range, self.pattern))()

    def record(self):
        amount = self.range(self.random.choice((1, CENT)))
        return Record(f"Part{next(self.serials)}", {"tag": self.scalar(), "size": amount})

    def kind(self):
        r = self.random
        shape = r.choice(("scalar",) * 5 + ("optional", "optional", "list", "records", "record"))
        if shape in ("list", "records"):
            inner = self.record() if shape == "records" else self.scalar()
            return List(r.randint(0, 1), r.randint(3, 6) if self.is_wide else 2, inner)
        if shape == "optional":
            return Optional(self.scalar())
        return self.record() if shape == "record" else self.scalar()

    # ---- Conditions ----

    def threshold(self, subject, kind):
        """Away from the ends of a wide range, so that both sides have room."""
        r = self.random
        at = kind.low + kind.unit * r.randint(kind.count // 4, kind.count * 3 // 4)
        kind.marks.append(at)
        return compared(subject, r.choice(("<", "<=", ">", ">=")), kind.constant(at))

    def list_condition(self, subject, kind):
        r = self.random
        amount, each = kind.inner, "e"
        if isinstance(amount, Record):
            amount, each = amount.members["size"], "e.size"
        form = r.choice(("length", "all", "any", "sum", "distinct"))
        if form == "sum" and isinstance(amount, Range) and amount.unit is not DAY:
            total = Expr(f"sum({each} for e in $0)", f"sum({each} for e in $0)", (subject,))
            return compared(total, "<=", amount.constant(amount.high + amount.unit * amount.count))
        if form == "distinct":
            return Expr(f"distinct({each} for e in $0)",
                        f"len({{{each} for e in $0}}) == len($0)", (subject,))
        if form in ("all", "any"):
            return Expr(*[f"{form}($1 for e in $0)"] * 2,
                        (subject, self.condition_on(name("e"), kind.inner)))
        return self.threshold(Expr("length($0)", "len($0)", (subject,)), kind.lengths)

    def condition_on(self, subject, kind):
        r = self.random
        if isinstance(kind, Flag):
            return r.choice((subject, Expr("not $0", "(not $0)", (subject,))))
        if isinstance(kind, (Labels, Members)):
            some = r.sample(kind.values(), r.randint(1, kind.size() - 1))
            return listed(subject, [(str(value), repr(value)) for value in some])
        if isinstance(kind, Range):
            return self.threshold(subject, kind)
        if isinstance(kind, Pattern):
            prefix = r.choice(kind.branches)[0][0]
            return Expr(f'starts_with($0, "{prefix}")', f"$0.startswith('{prefix}')", (subject,))
        if isinstance(kind, Record):
            member = r.choice(list(kind.members))
            return self.condition_on(name(f"{subject.text}.{member}"), kind.members[member])
        if isinstance(kind, List):
            return self.list_condition(subject, kind)
        if isinstance(kind.inner, Flag) or r.random() < 0.6:
            return Expr("$0 != none", "($0 is not None)", (subject,))
        return Expr("$1", "($0 is not None and $1)",
                    (subject, self.condition_on(subject, kind.inner)))

    def ranges(self, *units):
        return [(column, kind) for column, kind in self.columns.items()
                if isinstance(kind, Range) and any(kind.unit is unit for unit in units)]

    def relation(self):
        """Between two columns of one type, if there are such."""
        r = self.random
        unit = r.choice((1, CENT, DAY))
        if len(self.ranges(unit)) < 2:
            return None
        (a, first), (b, second) = r.sample(self.ranges(unit), 2)
        gap = (second.low - first.low) + unit * ((second.count - first.count) // 2)
        shifted = Expr("$0 + $1", "$0 + $1", (name(a), number(gap, unit))) if unit is not DAY \
            else Expr("$0 + $1 days", "$0 + DAY * $1", (name(a), number(gap.days)))
        return compared(shifted, r.choice(("<", "<=")), name(b))

    def conditions(self, count):
        """On different columns, as far as there are enough."""
        r = self.random
        columns = itertools.cycle(r.sample(list(self.columns), len(self.columns)))
        found = [self.condition_on(name(column), self.columns[column])
                 for column in itertools.islice(columns, count)]
        relation = self.relation()
        if relation and r.random() < 0.6:
            found[r.randrange(count)] = relation
        return found

    def rule(self):
        r = self.random
        a, b, c = self.conditions(3)
        return r.choice((
            self.relation() or implication(a, b), implication(a, b), equivalence(a, b),
            joined("or", a, b), implication(joined(r.choice(("and", "or")), a, b), c),
            implication(a, joined(r.choice(("and", "or")), b, c))))

    def definition(self):
        """A type and an expression."""
        r = self.random
        a, b = self.conditions(2)
        found = [("int", choice(a, number(5), choice(b, number(12), number(40))))]
        for column, _ in self.ranges(CENT):
            rate = r.choice(("0.5", "0.19", "0.075"))
            found += [("decimal(2)", rounded(name(column), rate))] * 3
        for column, _ in self.ranges(1):
            found.append(("int", choice(a, Expr("$1 * $0", "$1 * $0", (name(column), number(3))),
                                        name(column))))
        return r.choice(found)

    def problem(self):
        r = self.random
        room = math.inf if self.is_wide else MOST_LISTED
        for column in "abcdfgh"[:r.randint(3, 7)]:
            twin = r.choice(self.ranges(1, CENT, DAY) or [None])
            kind = self.range(twin[1].unit) if twin and r.random() < 0.25 else self.kind()
            if kind.size() <= room:
                self.columns[column] = kind
                room /= kind.size()
        if not self.columns:
            self.columns["a"] = self.range()
        rules = [self.rule() for _ in range(r.randint(1, 3))]
        defined = {column: self.definition() for column in "yz"[:r.choice((0, 1, 1, 2))]}
        columns = {**self.columns, **{c: Computed(text) for c, (text, _) in defined.items()}}
        return Problem(columns, rules, {column: body for column, (_, body) in defined.items()})


def generate(seed):
    """Even seeds give small problems."""
    return Generator(seed).problem()
