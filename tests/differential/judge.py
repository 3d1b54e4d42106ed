"""Runs batches of scripts through sonde, and has Z3 confirm each reply.

Z3 gets each `sat` with sonde's values put in, and each `unsat` with only sonde's core assumed.
That tests the models and cores too, and spares Z3 most of its search.
"""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from typing import Iterable, Iterator, NamedTuple

from reference import has_short_model, is_model
from scripts import COLORS, FAMILIES, FLAGS, PRELUDE, VARIABLES, Script, Term

SORT_OF = {name: sort for sort, names in VARIABLES.items() for name in names}
# Names that another's text declares.
NEEDS = {"Wood": "Tree", "bare": "Tree", "leaf": "Tree", "nil": "Row", "pair": "Pair",
         "card": "Card", "cell": "Cell", "red": "Color", "green": "Color", "blue": "Color"}
WORD = re.compile(r"[A-Za-z]\w*")
TOKEN = re.compile(r'"(?:[^"]|"")*"|[()]|[^\s()]+')
END = "@end"
SONDE_OPTIONS = "(reset)(set-option :produce-unsat-assumptions true)(set-option :timeout {})\n"
# The limit is set for each check alone. Left set, Z3 4.8 cancels every command once it is spent.
Z3_CHECK = "(set-option :rlimit 100000)(check-sat)(set-option :rlimit 0)"

# Z3 can miss a conflict between constant arrays over a finite sort unless every index is read.
READS = " ".join(f"(seen (select {name} {color}))"
                 for name in VARIABLES[COLORS] for color in ("red", "green", "blue"))
FLAG_READS = " ".join(f"(seen (= #b1 (select {name} (_ bv{index} 2))))"
                      for name in VARIABLES[FLAGS] for index in range(4))
SEEN = "(declare-fun seen (Bool) Bool)\n"

# Z3 4.8 lacks the overflow predicates, so it gets them as facts about integers.
OVERFLOW = re.compile(r"\bbv(\w+o)\b")
OVERFLOWS = """
(define-fun u4 ((x (_ BitVec 4))) Int (bv2nat x))
(define-fun s4 ((x (_ BitVec 4))) Int (ite (bvslt x #x0) (- (u4 x) 16) (u4 x)))
(define-fun own_nego ((x (_ BitVec 4))) Bool (= (- (s4 x)) 8))
(define-fun own_sdivo ((x (_ BitVec 4)) (y (_ BitVec 4))) Bool (and (own_nego x) (= y #xf)))
""" + "".join(
    f"(define-fun own_{sign}{name}o ((x (_ BitVec 4)) (y (_ BitVec 4))) Bool"
    f" (not (<= {least} ({op} ({sign}4 x) ({sign}4 y)) {greatest})))\n"
    for sign, least, greatest in (("u", "0", 15), ("s", "(- 8)", 7))
    for name, op in (("add", "+"), ("sub", "-"), ("mul", "*")))


class Failure(NamedTuple):
    script: Script
    kind: str
    detail: str


class Outcome(NamedTuple):
    """The replies to a check and to the queries after it."""

    answer: str
    values: str
    core: str
    reason: str


def outcomes(replies: list[str]) -> list[Outcome]:
    size = len(Outcome._fields)
    return [Outcome(*replies[i:i + size]) for i in range(0, len(replies), size)]


class Step(NamedTuple):
    kind: str
    formula: str
    assumptions: dict[str, str]  # by name, since `check-sat-assuming` takes only names

    def text(self) -> str:
        if self.kind != "check":
            return f"({self.kind} {self.formula or 1})\n"
        if not self.assumptions:
            return "(check-sat)\n"
        return "".join(f"(declare-const {name} Bool)\n(assert (= {name} {formula}))\n"
                       for name, formula in self.assumptions.items()
                       ) + f"(check-sat-assuming ({' '.join(self.assumptions)}))\n"


class Written:
    """A script as text."""

    def __init__(self, script: Script):
        self.script = script
        self.steps = []
        self.words: set[str] = set()
        for i, (kind, terms) in enumerate(script.commands):
            formulas = [term.text() for term in terms]
            self.words.update(WORD.findall(" ".join(formulas)))
            if kind == "check":
                self.steps.append(Step(kind, "", {f"k{i}_{k}": f for k, f in enumerate(formulas)}))
            else:
                self.steps.append(Step(kind, "".join(formulas), {}))
        self.variables = sorted(self.words & SORT_OF.keys())
        self.shown = [name for name in self.variables if "U" not in SORT_OF[name]]

    def prelude(self) -> str:
        needed: set[str] = set()
        pending = list(self.words)
        while pending:
            word = pending.pop()
            if word not in needed:
                needed.add(word)
                source = SORT_OF.get(word) or f"{NEEDS.get(word, '')} {PRELUDE.get(word, '')}"
                pending += WORD.findall(source) if source != " " else []
        return "".join(f"{text}\n" for name, text in PRELUDE.items() if name in needed)

    def text(self, queries: bool) -> str:
        asked = (f"(get-value ({' '.join(self.shown) or 'true'}))\n(get-unsat-assumptions)\n"
                 "(get-info :reason-unknown)\n") if queries else ""
        return self.prelude() + declarations(self.variables) + "".join(
            [step.text() + asked * (step.kind == "check") for step in self.steps])


def declarations(names: Iterable[str]) -> str:
    return "".join([f"(declare-const {name} {SORT_OF[name]})\n" for name in names])


def split_replies(output: str) -> list[str]:
    """One reply per item, however many lines it takes."""
    replies: list[str] = []
    depth = 0
    for line in output.splitlines():
        if depth:
            replies[-1] += " " + line
        else:
            replies.append(line)
        if not line.startswith("(error"):
            tokens = TOKEN.findall(line) if '"' in line else line
            depth += tokens.count("(") - tokens.count(")")
    return replies


def run_batch(command: list[str], opening: str, texts: list[str]) -> Iterator[list[str] | str]:
    """The replies to each text, or what went wrong. Starts the solver again after a crash."""
    while texts:
        source = opening + "".join(f'{text}(echo "{END}")\n' for text in texts)
        try:
            done = subprocess.run(command, input=source.encode(), capture_output=True,
                                  timeout=15 + len(texts) / 20)
            output, trouble = done.stdout, f"exit {done.returncode}: {done.stderr[:1500]!r}"
        except subprocess.TimeoutExpired as expired:
            output, trouble = expired.stdout or b"", "no reply"
        finished = re.split(f'"?{END}"?\n', output.decode(errors="replace"))[:-1]
        yield from map(split_replies, finished)
        if len(finished) < len(texts):
            yield trouble
        texts = texts[len(finished) + 1:]


def confirmation(written: Written, replies: list[str]) -> str:
    """One problem for each claim. With sonde's values bound by `let`, Z3 mostly only evaluates."""
    problems = []
    scopes: list[list[str]] = [[]]
    answers = iter(outcomes(replies))
    for step in written.steps:
        if step.kind == "push":
            scopes.append([])
        elif step.kind == "pop":
            scopes.pop()
        elif step.kind == "assert":
            scopes[-1].append(step.formula)
        else:
            answer, values, core, _ = next(answers)
            names = step.assumptions if answer == "sat" else core.strip("()").split()
            formulas = [formula for scope in scopes for formula in scope]
            formulas += [step.assumptions.get(name, "") for name in names]
            if answer == "unsat" and "const" in written.words and "Color" in written.words:
                formulas.append(READS)
            if answer == "unsat" and "const" in written.words and "BitVec" in written.words:
                formulas.append(FLAG_READS)
            claim = f"(and true {' '.join(formulas)})"
            if answer == "sat" and written.shown:
                claim = f"(let {values} {claim})"
            if answer != "unknown":
                problems.append(f"(push)(assert {claim}){Z3_CHECK}(pop)\n")
    return OVERFLOW.sub(r"own_\1", "".join(problems))


def reference_verdict(written: Written, replies: list[str]) -> list[str]:
    """What Z3 would reply to the confirmation."""
    verdict = []
    scopes: list[list[Term]] = [[]]
    answers = iter(outcomes(replies))
    for (kind, terms), step in zip(written.script.commands, written.steps):
        if kind == "push":
            scopes.append([])
        elif kind == "pop":
            scopes.pop()
        elif kind == "assert":
            scopes[-1] += terms
        else:
            answer, values, core, _ = next(answers)
            formulas = [formula for scope in scopes for formula in scope]
            formulas += [term for name, term in zip(step.assumptions, terms)
                         if answer == "sat" or name in core.strip("()").split()]
            if answer == "sat":
                verdict.append("sat" if is_model(formulas, values) else "unsat")
            elif answer == "unsat":
                verdict.append("sat" if has_short_model(formulas, written.variables) else "unsat")
    return verdict


def own_fault(written: Written, replies: list[str] | str) -> tuple[str, str] | None:
    """What is wrong with sonde's replies on their face."""
    if isinstance(replies, str):
        return "crash", replies
    checks = [step.assumptions for step in written.steps if step.kind == "check"]
    if len(replies) != len(Outcome._fields) * len(checks):
        return "error", " ".join(replies)
    for assumptions, (answer, values, core, reason) in zip(checks, outcomes(replies)):
        if answer == "unknown" and "model" in reason:
            return "bad-model", reason
        if answer == "unknown" and FAMILIES[written.script.family].decidable:
            return "timeout" if "timeout" in reason else "unknown", reason
        if answer not in ("sat", "unsat", "unknown"):
            return "error", answer
        if answer == "sat" and values.startswith("(error"):
            return "error", values
        if answer == "unsat" and not set(core.strip("()").split()) <= set(assumptions):
            return "error", core
    return None


@dataclass
class Judge:
    sonde: list[str]
    z3: list[str]
    milliseconds: int = 1000  # for each of sonde's checks
    counts: Counter[str] = field(default_factory=Counter)

    def patience(self, script: Script) -> int:
        """Little where `unknown` is allowed anyway."""
        return self.milliseconds if FAMILIES[script.family].decidable else self.milliseconds // 10

    def failures(self, scripts: list[Script]) -> list[Failure]:
        failures = []
        answered = []
        batch = [Written(script) for script in scripts]
        texts = [SONDE_OPTIONS.format(self.patience(written.script)) + written.text(queries=True)
                 for written in batch]
        for written, replies in zip(batch, run_batch(self.sonde, "", texts)):
            fault = own_fault(written, replies)
            if fault:
                failures.append(Failure(written.script, *fault))
            elif not isinstance(replies, str) and FAMILIES[written.script.family].by_reference:
                verdict: list[str] | str = reference_verdict(written, replies)
                failures += self.compare(written.script, replies, verdict)
            elif not isinstance(replies, str):
                answered.append((written, replies))
        opening = SEEN + OVERFLOWS + "\n".join(PRELUDE.values()) + declarations(SORT_OF)
        verdicts = run_batch(self.z3, opening, [confirmation(*pair) for pair in answered])
        for (written, replies), verdict in zip(answered, verdicts):
            failures += self.compare(written.script, replies, verdict)
        self.counts["scripts"] += len(scripts)
        return failures

    def compare(self, script: Script, replies: list[str],
                verdict: list[str] | str) -> list[Failure]:
        answers = [outcome.answer for outcome in outcomes(replies)]
        self.counts.update(answers)
        claims = [answer for answer in answers if answer != "unknown"]
        if isinstance(verdict, str) or any("canceled" in reply or "resource" in reply
                                           for reply in verdict):
            self.counts["unconfirmed"] += len(claims)
            return []
        if len(verdict) != len(claims):
            return [Failure(script, "unreadable", " ".join(verdict))]
        self.counts["unconfirmed"] += verdict.count("unknown")
        return [Failure(script, f"wrong-{claim}", " ".join(replies))
                for claim, answer in zip(claims, verdict) if answer not in (claim, "unknown")][:1]
