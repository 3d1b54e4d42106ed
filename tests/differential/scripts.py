"""Small random SMT-LIB scripts, each a function of its seed alone."""

import random
from dataclasses import dataclass
from typing import Callable, NamedTuple


class Term(NamedTuple):
    sort: str
    head: str
    args: tuple["Term", ...] = ()

    def text(self) -> str:
        if not self.args:
            return self.head
        return f"({self.head} {' '.join([arg.text() for arg in self.args])})"


class Command(NamedTuple):
    """An `assert`, a `push`, a `pop`, or a `check` under the assumptions in `terms`."""

    kind: str
    terms: tuple[Term, ...] = ()


class Script(NamedTuple):
    seed: int
    family: str
    commands: tuple[Command, ...]


PRELUDE = {
    "U": "(declare-sort U 0)",
    "Color": "(declare-datatype Color ((red) (green) (blue)))",
    "Pair": "(declare-datatype Pair ((pair (flag Bool) (hue Color))))",
    "Row": "(declare-datatype Row ((nil) (cons (hd Int) (tl Row))))",
    "Tree": "(declare-datatypes ((Tree 0) (Wood 0)) (((leaf (tint Color)) (node (kids Wood)))"
            " ((bare) (grove (oak Tree) (more Wood)))))",
    "Card": "(declare-datatype Card ((blank) (card (name String) (marks (Array Color Bool)))))",
    "size": "(define-fun-rec size ((l Row)) Int (ite ((_ is nil) l) 0 (+ 1 (size (tl l)))))",
    "total": "(define-fun-rec total ((l Row)) Int"
             " (match l ((nil 0) ((cons h t) (+ h (total t))))))",
}

INTS, COLORS, BOOLS = "(Array Int Int)", "(Array Color Bool)", "(Array Bool Int)"
GRID, OPAQUE = f"(Array Int {INTS})", "(Array U U)"
CARDS, NAMES = "(Array String Card)", "(Array Card String)"
BITS = {width: f"(_ BitVec {width})" for width in (1, 2, 3, 4, 8, 32, 64, 72)}
WIDTH_OF = {sort: width for width, sort in BITS.items()}
MEMORY, FLAGS = f"(Array {BITS[8]} {BITS[4]})", f"(Array {BITS[2]} {BITS[1]})"
PRELUDE["Cell"] = f"(declare-datatype Cell ((cell (tag {BITS[1]}) (load {BITS[2]}))))"

VARIABLES = {
    "Bool": ("p0", "p1", "p2"),
    "Int": ("i0", "i1", "i2", "i3"),
    "Real": ("r0", "r1", "r2"),
    "U": ("u0", "u1", "u2", "u3"),
    "String": ("s0", "s1", "s2"),
    "Color": ("c0", "c1", "c2", "c3"),
    "Pair": ("q0", "q1", "q2"),
    "Row": ("l0", "l1", "l2"),
    "Tree": ("t0", "t1"),
    "Wood": ("w0", "w1"),
    INTS: ("a0", "a1", "a2"),
    COLORS: ("b0", "b1", "b2"),
    BOOLS: ("d0", "d1"),
    GRID: ("g0", "g1"),
    OPAQUE: ("o0", "o1", "o2"),
    "Card": ("e0", "e1", "e2"),
    CARDS: ("m0", "m1"),
    NAMES: ("n0", "n1"),
    MEMORY: ("h0", "h1"),
    FLAGS: ("j0", "j1", "j2"),
    "Cell": ("z0", "z1", "z2"),
    **{sort: tuple(f"x{width}_{i}" for i in range(3)) for width, sort in BITS.items()},
}

CONSTANTS = {
    "Color": ("red", "green", "blue"),
    "Row": ("nil",),
    "Wood": ("bare",),
    "RegLan": ("re.allchar", "re.all", "re.none", '(re.range "a" "c")', '(re.range "0" "9")',
               '(re.range "b" "z")', '(str.to_re "a")', '(str.to_re "b")', '(str.to_re "ab")',
               '(str.to_re "")', '(str.to_re "1")', '(re.range "c" "a")'),
    "String": ('""', '"a"', '"b"', '"ab"', '"ba"', '"abc"', '"aa"', '"1"', '"07"', '"\\u{e9}"'),
}


class Operator(NamedTuple):
    result: str
    head: str
    operands: tuple[str, ...]


def operators(*signatures: str) -> list[Operator]:
    """Reads `head: operand, operand -> result`. A sort that starts with `#` means a constant."""
    read = []
    for signature in signatures:
        head, rest = signature.split(": ")
        operands, result = rest.split(" -> ")
        read.append(Operator(result, head, tuple(operands.split(", "))))
    return read


def equality(*sorts: str) -> list[Operator]:
    return [operator for s in sorts for operator in operators(
        f"=: {s}, {s} -> Bool", f"=: {s}, {s} -> Bool", f"distinct: {s}, {s}, {s} -> Bool",
        f"ite: Bool, {s}, {s} -> {s}")]


def linear(s: str) -> list[Operator]:
    return equality(s) + operators(
        *(f"{order}: {s}, {s} -> Bool" for order in ("<", "<=", ">", ">=")),
        f"distinct: {s}, {s}, {s}, {s}, #{s} -> Bool",
        f"+: {s}, {s} -> {s}", f"+: {s}, {s}, {s} -> {s}", f"-: {s}, {s} -> {s}", f"-: {s} -> {s}",
        f"*: #{s}, {s} -> {s}", f"*: #{s}, {s} -> {s}")


def array(s: str, index: str, element: str) -> list[Operator]:
    store = f"store: {s}, {index}, {element} -> {s}"
    select = f"select: {s}, {index} -> {element}"
    return equality(s) + operators(store, store, store, select, select)


def bit_vectors(*widths: int) -> list[Operator]:
    made = equality(*(BITS[width] for width in widths))
    for width in widths:
        s = BITS[width]
        made += operators(
            *(f"bv{op}: {s}, {second}{s} -> {s}" for second in ("", "#") for op in (
                "and", "or", "xor", "add", "add", "sub", "mul", "shl", "lshr", "ashr", "udiv",
                "urem", "sdiv", "srem", "smod")),
            *(f"bv{op}: {s}, {s} -> {s}" for op in ("nand", "nor", "xnor")),
            *(f"bv{sign}{order}: {s}, {s} -> Bool" for sign in "us" for order in ("lt", "ge")),
            f"bvule: {s}, #{s} -> Bool", f"bvsgt: {s}, #{s} -> Bool", f"=: {s}, #{s} -> Bool",
            f"bvnot: {s} -> {s}", f"bvneg: {s} -> {s}", f"ite: Bool, #{s}, #{s} -> {s}",
            f"(_ rotate_left 3): {s} -> {s}", f"(_ rotate_right 1): {s} -> {s}",
            f"bvcomp: {s}, {s} -> {BITS[1]}")
        for less in (w for w in widths if w < width):
            t, rest = BITS[less], width - less
            made += 2 * operators(
                *(f"(_ extract {low + less - 1} {low}): {s} -> {t}" for low in (0, 1, rest)),
                *(f"(_ {kind}_extend {rest}): {t} -> {s}" for kind in ("zero", "sign")))
            if rest in widths:
                made += 2 * operators(*(f"concat: {t}, {c}{BITS[rest]} -> {s}" for c in ("", "#")))
            if width % less == 0:
                made += operators(f"(_ repeat {width // less}): {t} -> {s}")
    return made


def sums_of_bits(width: int) -> list[Operator]:
    s = BITS[width]
    return equality(s) + operators(
        *[f"bvadd: {s}, {s} -> {s}", f"bvsub: {s}, {s} -> {s}", f"bvadd: {s}, #{s} -> {s}"] * 2,
        f"bvmul: #{s}, {s} -> {s}", f"bvshl: {s}, #{s} -> {s}", f"bvneg: {s} -> {s}",
        f"bvnot: {s} -> {s}", f"bvult: {s}, {s} -> Bool")


def functions(*signatures: str) -> list[Operator]:
    made = operators(*signatures)
    for f in made:
        PRELUDE[f.head] = f"(declare-fun {f.head} ({' '.join(f.operands)}) {f.result})"
    return made * 2


CONNECTIVES = operators(
    "not: Bool -> Bool", "not: Bool -> Bool", "and: Bool, Bool -> Bool", "or: Bool, Bool -> Bool",
    "or: Bool, Bool, Bool -> Bool", "=>: Bool, Bool -> Bool", "xor: Bool, Bool -> Bool",
    "=: Bool, Bool -> Bool", "ite: Bool, Bool, Bool -> Bool")
SIMPLE_INTEGER = equality("Int") + operators("<=: Int, Int -> Bool", "+: Int, Int -> Int")
INTEGER = linear("Int") + operators(
    "div: Int, #Divisor -> Int", "mod: Int, #Divisor -> Int", "abs: Int -> Int")
REAL = linear("Real")
CONVERSIONS = operators("to_real: Int -> Real", "to_real: Int -> Real", "to_int: Real -> Int",
                        "is_int: Real -> Bool")
UNINTERPRETED = equality("U") + functions(
    "f: U -> U", "g: U, U -> U", "holds: U -> Bool", "pick: Bool -> U")
NUMERIC_FUNCTIONS = functions(
    "fi: Int -> Int", "gi: Int, Int -> Int", "fr: Real -> Real", "rank: U -> Int", "nth: Int -> U")
PRODUCTS = operators("*: Int, Int -> Int", "*: Int, Int -> Int", "*: Real, Real -> Real",
                     "div: Int, Int -> Int", "mod: Int, Int -> Int", "/: Real, Real -> Real")
ARRAYS = array(INTS, "Int", "Int") + functions(f"digest: {INTS} -> Int")[:1]
CONSTANT_ARRAYS = (
    array(COLORS, "Color", "Bool") + array(BOOLS, "Bool", "Int") + array(GRID, "Int", INTS)
    + operators(f"(as const {INTS}): #Int -> {INTS}", f"(as const {BOOLS}): #Int -> {BOOLS}",
                f"(as const {COLORS}): #Bool -> {COLORS}"))
RECORDS = equality("Color", "Pair") + functions("score: Pair -> Int") + operators(
    "pair: Bool, Color -> Pair", "flag: Pair -> Bool", "hue: Pair -> Color",
    "(_ is red): Color -> Bool", "distinct: Color, Color, Color, Color -> Bool")
ROWS = equality("Row") + operators(
    "cons: Int, Row -> Row", "cons: Int, Row -> Row", "hd: Row -> Int", "tl: Row -> Row",
    "(_ is nil): Row -> Bool", "(_ is cons): Row -> Bool")
TREES = equality("Tree", "Wood", "Color") + functions("weight: Tree -> Int") + operators(
    "leaf: Color -> Tree", "node: Wood -> Tree", "grove: Tree, Wood -> Wood", "tint: Tree -> Color",
    "kids: Tree -> Wood", "oak: Wood -> Tree", "more: Wood -> Wood", "(_ is leaf): Tree -> Bool",
    "(_ is grove): Wood -> Bool")
RECURSION = operators("size: Row -> Int", "total: Row -> Int") * 2
REGULAR = equality("String") + operators(
    *["str.in_re: String, RegLan -> Bool"] * 8, *["str.len: String -> Int"] * 3,
    *["re.++: RegLan, RegLan -> RegLan"] * 3, "re.union: RegLan, RegLan -> RegLan",
    "re.inter: RegLan, RegLan -> RegLan", "re.diff: RegLan, RegLan -> RegLan",
    *(f"{op}: RegLan -> RegLan" for op in (
        "re.*", "re.*", "re.+", "re.opt", "re.comp", "(_ re.loop 1 3)", "(_ re.loop 2 4)",
        "(_ re.^ 2)")),
    "=: RegLan, RegLan -> Bool", "str.prefixof: #String, String -> Bool",
    "str.suffixof: String, #String -> Bool", "str.contains: String, #String -> Bool",
    "str.<: String, #String -> Bool", "str.<=: #String, String -> Bool")
WORDS = equality("String") + operators(
    *["str.++: String, String -> String"] * 4, *["str.len: String -> Int"] * 2,
    *(f"str.{op}: String, String -> Bool"
      for op in ("prefixof", "suffixof", "contains", "<", "<=")),
    "str.at: String, Int -> String", "str.substr: String, Int, Int -> String",
    "str.indexof: String, String, Int -> Int", "str.replace: String, String, String -> String",
    "str.to_code: String -> Int", "str.from_code: Int -> String", "str.to_int: String -> Int",
    "str.from_int: Int -> String", "str.is_digit: String -> Bool")
EQUATIONS = operators(
    *["=: String, String -> Bool"] * 5, *["str.++: String, String, String -> String"] * 4,
    *["str.++: String, #String, String -> String"] * 4, "str.len: String -> Length",
    *(f"str.{op}: String, String -> Bool" for op in ("prefixof", "suffixof", "contains")),
    "str.replace: String, String, String -> String", "str.in_re: String, RegLan -> Bool",
    "<: Length, Length -> Bool", *["re.++: RegLan, RegLan -> RegLan"] * 2,
    *(f"re.{op}: RegLan, RegLan -> RegLan" for op in ("union", "inter")),
    *(f"re.{op}: RegLan -> RegLan" for op in ("*", "+", "comp")))
REPLACEMENTS = operators(
    *["str.in_re: String, RegLan -> Bool"] * 2, "str.to_re: String -> RegLan",
    *(f"str.{op}: String, {pattern}, {new} -> String" for new in ("String", "#String")
      for op, pattern in (("replace_all", "String"), ("replace_all", "#String"),
                          ("replace_re", "RegLan"), ("replace_re_all", "RegLan"))))
POLYNOMIALS = {s: operators(
    *(f"{order}: {s}, {s} -> Bool" for order in ("<", "<=", "=")), f"+: {s}, {s} -> {s}",
    f"-: {s}, {s} -> {s}", *[f"*: {s}, {s} -> {s}"] * 3, f"abs: {s} -> {s}",
    *(f"{op}: {s}, {s} -> {s}" for op in divisions))
    for s, divisions in (("Int", ("div", "mod")), ("Real", ("/",)))}
OPEN_REGEXES = operators("str.to_re: String -> RegLan", "ite: Bool, RegLan, RegLan -> RegLan") * 2
NESTED = (
    array(CARDS, "String", "Card") + array(NAMES, "Card", "String") + equality("Card", "String")
    + array(COLORS, "Color", "Bool") + functions("alias: String -> String", "age: Card -> Int")
    + operators(f"card: String, {COLORS} -> Card", "name: Card -> String",
                f"marks: Card -> {COLORS}", "(_ is card): Card -> Bool", "str.len: String -> Int",
                "str.in_re: String, RegLan -> Bool"))
OVERFLOWS = operators(f"bvnego: {BITS[4]} -> Bool", *(
    f"bv{op}o: {BITS[4]}, {BITS[4]} -> Bool"
    for op in ("uadd", "sadd", "usub", "ssub", "umul", "smul", "sdiv")))
BIT_TABLES = (
    2 * array(MEMORY, BITS[8], BITS[4]) + 2 * array(FLAGS, BITS[2], BITS[1]) + equality("Cell")
    + sums_of_bits(8) + bit_vectors(1, 2, 4)[::4]
    + functions(f"mix: {BITS[2]}, {BITS[4]} -> {BITS[4]}", f"odd: {BITS[1]} -> Bool",
                f"crc: {FLAGS} -> {BITS[2]}")
    + operators(f"(as const {FLAGS}): #{BITS[1]} -> {FLAGS}", f"tag: Cell -> {BITS[1]}",
                f"cell: {BITS[1]}, {BITS[2]} -> Cell", f"load: Cell -> {BITS[2]}"))
BIT_NUMBERS = 4 * operators(
    *(f"bv2nat: {BITS[width]} -> Int" for width in (1, 4, 8)),
    *(f"(_ int2bv {width}): Int -> {BITS[width]}" for width in (4, 8)))


@dataclass
class Family:
    operators: list[Operator]
    share: int  # of the seeds
    decidable: bool = True  # then `unknown` is a failure
    huge: float = 0  # the chance of a huge constant
    depth: int = 2
    assertions: int = 6
    by_reference: bool = False  # then reference.py judges it, and not Z3

    def __post_init__(self) -> None:
        self.by_result: dict[str, list[Operator]] = {}
        for operator in self.operators:
            self.by_result.setdefault(operator.result, []).append(operator)


FAMILIES = {
    "integer": Family(INTEGER, 6),
    "huge": Family(INTEGER + REAL, 2, huge=0.25),
    "real": Family(REAL, 4, huge=0.03),
    "mixed": Family(INTEGER + REAL + CONVERSIONS, 3),
    "equality": Family(UNINTERPRETED, 4, assertions=10),
    "combined": Family(UNINTERPRETED + NUMERIC_FUNCTIONS + SIMPLE_INTEGER * 2 + REAL, 4,
                       assertions=12),
    "products": Family(INTEGER + REAL + PRODUCTS, 1, decidable=False, assertions=4),
    "arrays": Family(ARRAYS + SIMPLE_INTEGER, 3, assertions=8),
    "opaque-arrays": Family(array(OPAQUE, "U", "U") + equality("U"), 1, depth=3, assertions=8),
    "constant-arrays": Family(ARRAYS + CONSTANT_ARRAYS + SIMPLE_INTEGER, 2, assertions=10),
    "records": Family(RECORDS + SIMPLE_INTEGER, 1, assertions=8),
    "datatypes": Family(ROWS + TREES + SIMPLE_INTEGER, 3, assertions=10),
    "recursion": Family(ROWS + RECURSION + SIMPLE_INTEGER, 1, decidable=False, assertions=3),
    "regular": Family(REGULAR + SIMPLE_INTEGER, 2, assertions=4),
    "nested": Family(NESTED + SIMPLE_INTEGER, 1, assertions=10),
    "open-regexes": Family(REGULAR + OPEN_REGEXES, 1, decidable=False, depth=3, assertions=2),
    "words": Family(WORDS + REGULAR[:16] + SIMPLE_INTEGER, 1, decidable=False, assertions=3),
    "equations": Family(EQUATIONS, 0, decidable=False, depth=3, assertions=3, by_reference=True),
    "replacements": Family(EQUATIONS + REPLACEMENTS * 2, 0, decidable=False, assertions=3,
                           by_reference=True),
    "integer-polynomials": Family(POLYNOMIALS["Int"], 0, decidable=False, depth=3, assertions=5),
    "real-polynomials": Family(POLYNOMIALS["Real"], 0, decidable=False, depth=3, assertions=5),
    "bits": Family(bit_vectors(1, 3, 4, 8) + OVERFLOWS, 4, depth=3, assertions=4),
    "bit-sums": Family(sums_of_bits(4), 1, depth=4, assertions=3),
    "wide-bits": Family(bit_vectors(8, 32, 64, 72), 1, decidable=False, assertions=3),
    "bit-tables": Family(BIT_TABLES, 3, assertions=10),
    "bit-numbers": Family(BIT_NUMBERS + bit_vectors(4, 8)[::2] + INTEGER, 1, assertions=4),
}
FAMILY_BY_SEED = [name for name, family in FAMILIES.items() for _ in range(family.share)]
HUGE = (2 ** 31, 2 ** 32, 2 ** 62, 2 ** 63, 2 ** 64, 10 ** 9, 10 ** 30)


def numeral(n: int, suffix: str = "") -> str:
    return f"{n}{suffix}" if n >= 0 else f"(- {-n}{suffix})"


class Generator:
    def __init__(self, seed: int, family: Family):
        self.chance: Callable[[], float] = random.Random(seed).random
        self.family = family
        self.variable_count = 2 + self.below(3)
        self.made: dict[str, list[Term]] = {}

    def below(self, bound: int) -> int:
        return int(self.chance() * bound)

    def integer(self) -> int:
        if self.chance() < self.family.huge:
            return (HUGE[self.below(len(HUGE))] + self.below(5) - 2) * (1 - 2 * self.below(2))
        return self.below(6) - 1 if self.chance() < 0.7 else self.below(41) - 20

    def bits(self, width: int) -> str:
        """Mostly near a power of two, or a mask."""
        power = 1 << self.below(width + 1)
        n = (self.below(1 << width), self.integer(), power - self.below(2), -power)[self.below(4)]
        n %= 1 << width
        return f"#b{n:0{width}b}" if self.chance() < 0.5 else f"(_ bv{n} {width})"

    def constant(self, sort: str) -> Term:
        if sort in WIDTH_OF:
            return Term(sort, self.bits(WIDTH_OF[sort]))
        if sort == "Bool":
            return Term(sort, ("false", "true")[self.below(2)])
        if sort in ("Int", "Divisor"):
            return Term("Int", numeral(self.integer() or 2 * (sort == "Divisor")))
        if sort == "Real":
            whole = numeral(self.integer(), ".0")
            if self.chance() < 0.7:
                return Term(sort, whole)
            return Term(sort, f"(/ {whole} {2 + self.below(6)}.0)")
        return Term(sort, CONSTANTS[sort][self.below(len(CONSTANTS[sort]))])

    def leaf(self, sort: str) -> Term:
        has_constants = sort in CONSTANTS or sort in WIDTH_OF or sort in ("Int", "Real")
        if sort not in VARIABLES or (has_constants and self.chance() < 0.3):
            return self.constant(sort)
        names = VARIABLES[sort]
        return Term(sort, names[self.below(min(len(names), self.variable_count))])

    def apply(self, choices: list[Operator], depth: int) -> Term:
        operator = choices[self.below(len(choices))]
        args: list[Term] = []
        for sort in operator.operands:
            arg = self.term(sort, depth)
            for _ in range(3):  # a repeated operand mostly makes a term trivial
                arg = self.term(sort, depth) if arg in args else arg
            args.append(arg)
        term = Term(operator.result, operator.head, tuple(args))
        self.made.setdefault(term.sort, []).append(term)
        return term

    def term(self, sort: str, depth: int) -> Term:
        if sort[0] == "#":
            return self.constant(sort[1:])
        if sort == "Length":
            return self.apply(self.family.by_result[sort], depth)
        roll = self.chance()
        if depth <= 0 or roll < (0.1 if sort in ("Bool", "RegLan") else 0.4):
            return self.leaf(sort)
        if roll > 0.85 and sort in self.made:  # shared subterms make conflicts likelier
            return self.made[sort][self.below(len(self.made[sort]))]
        choices = self.family.by_result.get(sort)
        return self.apply(choices, depth - 1) if choices else self.leaf(sort)

    def formula(self, nesting: int) -> Term:
        roll = self.chance()
        if nesting > 0 and roll < 0.45:
            connective = CONNECTIVES[self.below(len(CONNECTIVES))]
            operands = tuple([self.formula(nesting - 1) for _ in connective.operands])
            return Term("Bool", connective.head, operands)
        if roll > 0.9:
            return self.term("Bool", 1)
        return self.apply(self.family.by_result["Bool"], 1 + self.below(self.family.depth))

    def check(self) -> Command:
        count = self.below(5) if self.chance() < 0.3 else 0
        return Command("check", tuple([self.formula(1) for _ in range(count)]))

    def commands(self) -> list[Command]:
        commands = []
        incremental = self.chance() < 0.4
        scopes = 0
        for _ in range(1 + self.family.assertions // 2 + self.below(self.family.assertions)):
            roll = self.chance() if incremental else 1
            if roll < 0.25:
                commands.append(Command("push"))
                scopes += 1
            elif roll < 0.45 and scopes:
                commands += [self.check(), Command("pop")]
                scopes -= 1
            elif roll < 0.55:
                commands.append(self.check())
            commands.append(Command("assert", (self.formula(2),)))
        return commands + [self.check()]


def generate(seed: int, family: str = "") -> Script:
    family = family or FAMILY_BY_SEED[seed % len(FAMILY_BY_SEED)]
    return Script(seed, family, tuple(Generator(seed, FAMILIES[family]).commands()))
