"""The types of generated problems, each with its own idea of its values.

An expression is kept twice, as `.sonde` text and as Python code, and so is each slip in it.
"""
import itertools
import math
import re
from collections import namedtuple
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal


@dataclass(frozen=True)
class Expr:
    """In `text` and `code`, $0 stands for the first part. A slip is another pair of them."""
    text: str
    code: str
    parts: tuple = ()
    slips: tuple = ()

    def written(self, form):
        return re.sub(r"\$(\d)", lambda m: self.parts[int(m[1])].written(form), getattr(self, form))

    def faulty(self):
        for text, code in self.slips:
            yield replace(self, text=text, code=code)
        for i, part in enumerate(self.parts):
            for other in part.faulty():
                yield replace(self, parts=(*self.parts[:i], other, *self.parts[i + 1:]))


def name(path):
    return Expr(path, path)


def compared(left, relation, right):
    other = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}.get(relation)
    return Expr(f"$0 {relation} $1", f"$0 {relation} $1", (left, right),
                ((f"$0 {other} $1",) * 2,) if other else ())


def listed(subject, members):
    """`members` has a text and a code for each."""
    def forms(kept):
        return (f"$0 in {{{', '.join(text for text, _ in kept)}}}",
                f"$0 in [{', '.join(code for _, code in kept)}]")
    fewer = [members[:i] + members[i + 1:] for i in range(len(members))]
    return Expr(*forms(members), (subject,), tuple(forms(kept) for kept in fewer if kept))


class Kind:
    is_choice = False

    def size(self):
        return len(self.values())

    def draw(self, random, manner):
        """`manner` is "even", "edgy", or "stray", which may give a value just outside."""
        return random.choice(self.values())

    def limits(self, subject):
        return []

    def decode(self, cell):
        return cell

    def key(self, value):
        """The order of `min` and `max`."""
        return value

    def leaves(self, path, value):
        """Yields (column, kind, value) for each part that is in use."""
        yield path, self, value


class Flag(Kind):
    text, is_choice = "bool", True

    def values(self):
        return [False, True]


CHOICE = Flag()  # also stands for a length, a presence or a branch


class Labels(Kind):
    is_choice = True

    def __init__(self, labels):
        self.labels, self.text = labels, f"enum {{ {', '.join(labels)} }}"

    def values(self):
        return self.labels

    def key(self, value):
        return self.labels.index(value)


class Members(Kind):
    is_choice = True

    def __init__(self, members):
        self.members, self.text = members, f"int in {{{', '.join(map(str, members))}}}"

    def values(self):
        return self.members

    def draw(self, random, manner):
        return random.choice(self.members) + (random.choice((-1, 1)) if manner == "stray" else 0)

    def limits(self, subject):
        return [listed(subject, [(str(member),) * 2 for member in self.members])]


class Range(Kind):
    """`count` values from `low` on, `unit` apart. `marks` are the values that rules mention."""

    def __init__(self, low, count, unit):
        self.low, self.count, self.unit, self.high = low, count, unit, low + unit * (count - 1)
        self.marks = [self.low, self.high]
        base = {int: "int", Decimal: "decimal(2)", timedelta: "date"}[type(unit)]
        self.text = f"{base} in {self.low}..{self.high}"

    def size(self):
        return self.count

    def values(self):
        return [self.low + self.unit * i for i in range(self.count)]

    def constant(self, value):
        forms = [(str(v), repr(v).replace("datetime.", ""))
                 for v in (value, value - self.unit, value + self.unit)]
        return Expr(*forms[0], slips=tuple(forms[1:]))

    def draw(self, random, manner):
        if manner == "stray":
            return random.choice((self.low - self.unit, self.high + self.unit))
        if manner == "edgy":
            near = random.choice(self.marks) + self.unit * random.randint(-1, 1)
            return min(max(near, self.low), self.high)
        return self.low + self.unit * random.randrange(self.count)

    def limits(self, subject):
        parts = self.constant(self.low), subject, self.constant(self.high)
        return [Expr("$1 in $0..$2", "$0 <= $1 <= $2", parts)]

    def decode(self, cell):
        return date.fromisoformat(cell) if isinstance(self.unit, timedelta) else cell


class Computed(Kind):
    """Of a column that a rule defines."""

    def __init__(self, text):
        self.text = text


class Pattern(Kind):
    """Branches, each a list of (class, its characters, least count, greatest count)."""

    def __init__(self, branches):
        self.branches = branches
        self.text = f"string matches /{self.regex(branches)}/"

    @staticmethod
    def regex(branches):
        return "|".join("".join(
            shown + ("" if least == most == 1 else f"{{{least},{most}}}")
            for shown, _, least, most in branch) for branch in branches)

    def size(self):
        return sum(math.prod(sum(len(characters) ** n for n in range(least, most + 1))
                             for _, characters, least, most in branch) for branch in self.branches)

    def values(self):
        def words(characters, least, most):
            return ["".join(word) for n in range(least, most + 1)
                    for word in itertools.product(characters, repeat=n)]
        return sorted({"".join(pieces) for branch in self.branches
                       for pieces in itertools.product(*(words(*run[1:]) for run in branch))})

    def draw(self, random, manner):
        branch = random.choice(self.branches)
        pieces = ["".join(random.choices(characters, k=random.randint(least, most)))
                  for _, characters, least, most in branch]
        if manner == "stray":
            at = random.randrange(len(pieces))
            pieces[at] = random.choice((pieces[at][1:], pieces[at] + branch[at][1][0],
                                        pieces[at] + "!", "!" + pieces[at]))
        return "".join(pieces)

    def other_regexes(self):
        yield f"({self.regex(self.branches)}).*"
        yield f".*({self.regex(self.branches)})"
        for i, branch in enumerate(self.branches):
            before, after = self.branches[:i], self.branches[i + 1:]
            if before or after:
                yield self.regex(before + after)
            for k, (shown, characters, least, most) in enumerate(branch):
                for low, high in (least - 1, most), (least + 1, most), (least, most - 1), \
                        (least, most + 1):
                    if most > 1 and low <= high:
                        run = shown, characters, low, high
                        yield self.regex([*before, [*branch[:k], run, *branch[k + 1:]], *after])

    def limits(self, subject):
        def forms(regex):
            return f"$0 matches /{regex}/", f"matches({regex!r}, $0)"
        return [Expr(*forms(self.regex(self.branches)), (subject,),
                     tuple(map(forms, self.other_regexes())))]

    def key(self, value):
        return len(value), value

    def leaves(self, path, value):
        if len(self.branches) == 1:
            yield path, self, value
            return
        taken = [bool(re.fullmatch(self.regex([branch]), value)) for branch in self.branches]
        yield f"branch({path})", CHOICE, taken.index(True)


class Optional(Kind):
    def __init__(self, inner):
        self.inner, self.text = inner, f"optional {inner.text}"

    def size(self):
        return self.inner.size() + 1

    def values(self):
        return [None, *self.inner.values()]

    def draw(self, random, manner):
        return None if random.random() < 0.4 else self.inner.draw(random, manner)

    def limits(self, subject):
        return [Expr("$1", "($0 is None or $1)", (subject, limit))
                for limit in self.inner.limits(subject)]

    def decode(self, cell):
        return None if cell is None else self.inner.decode(cell)

    def key(self, value):
        return () if value is None else (self.inner.key(value),)

    def leaves(self, path, value):
        yield f"present({path})", CHOICE, value is not None
        if value is not None:
            yield from self.inner.leaves(path, value)


class Record(Kind):
    def __init__(self, title, members):
        self.text, self.members = title, members
        body = ", ".join(f"{member}: {kind.text}" for member, kind in members.items())
        self.definition = f"record {title} {{ {body} }}"
        self.make = namedtuple(title, members)

    def size(self):
        return math.prod(kind.size() for kind in self.members.values())

    def values(self):
        return [self.make(*parts)
                for parts in itertools.product(*(kind.values() for kind in self.members.values()))]

    def draw(self, random, manner):
        odd = random.choice(list(self.members))
        others = "even" if manner == "stray" else manner
        return self.make(*(kind.draw(random, manner if member == odd else others)
                           for member, kind in self.members.items()))

    def limits(self, subject):
        return [limit for member, kind in self.members.items()
                for limit in kind.limits(name(f"{subject.text}.{member}"))]

    def decode(self, cell):
        return self.make(*(kind.decode(cell[member]) for member, kind in self.members.items()))

    def key(self, value):
        return tuple(kind.key(part) for kind, part in zip(self.members.values(), value))

    def leaves(self, path, value):
        for (member, kind), part in zip(self.members.items(), value):
            yield from kind.leaves(f"{path}.{member}", part)


class List(Kind):
    def __init__(self, least, most, inner):
        self.lengths, self.inner = Range(least, most - least + 1, 1), inner
        self.text = f"list({least}..{most}) of {inner.text}"

    def size(self):
        return sum(self.inner.size() ** n for n in self.lengths.values())

    def values(self):
        return [items for n in self.lengths.values()
                for items in itertools.product(self.inner.values(), repeat=n)]

    def draw(self, random, manner):
        is_stray = manner == "stray"
        length = self.lengths.draw(random, "stray" if is_stray and random.random() < .5 else "even")
        odd = random.randrange(max(length, 1)) if length in self.lengths.values() else None
        return tuple(self.inner.draw(random, "even" if is_stray and i != odd else manner)
                     for i in range(length))

    def limits(self, subject):
        return [*self.lengths.limits(Expr("length($0)", "len($0)", (subject,))),
                *(Expr("all($1 for e in $0)", "all($1 for e in $0)", (subject, limit))
                  for limit in self.inner.limits(name("e")))]

    def decode(self, cell):
        return tuple(map(self.inner.decode, cell))

    def key(self, value):
        return len(value), tuple(map(self.inner.key, value))

    def leaves(self, path, value):
        yield f"length({path})", CHOICE, len(value)
        for i, item in enumerate(value):
            yield from self.inner.leaves(f"{path}[{i}]", item)
