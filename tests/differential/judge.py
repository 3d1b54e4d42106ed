"""Runs batches of scripts through sonde, and has Z3 confirm each reply.

Z3 gets each `sat` with sonde's values asserted, and each `unsat` with only sonde's core assumed.
That tests the models and cores too, and spares Z3 most of its search.
"""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from typing import Iterator, NamedTuple

from scripts import FAMILIES, PRELUDE, VARIABLES, Script

SORT_OF = {name: sort for sort, names in VARIABLES.items() for name in names}
NEEDS = {"Pair": "Color", "Wood": "Tree", "Tree": "Color", "size": "Row", "total": "Row"}
NEEDS.update(dict.fromkeys(("red", "green", "blue"), "Color"), pair="Pair", nil="Row", bare="Tree")
WORD = re.compile(r"[A-Za-z]\w*")
TOKEN = re.compile(r'"(?:[^"]|"")*"|[()]|[^\s()]+')
END = "@end"
SONDE_OPTIONS = "(set-option :produce-unsat-assumptions true)\n(set-option :timeout 2000)\n"
Z3_OPTIONS = "(set-option :rlimit 400000)\n"


class Failure(NamedTuple):
    script: Script
    kind: str
    detail: str


class Written:
    """A script as text. Each assumption gets a name, as `check-sat-assuming` requires."""

    def __init__(self, script: Script):
        self.script = script
        self.steps: list[tuple[str, list[str] | None]] = []  # text, or a check's assumptions
        names: list[str] = []
        for command in script.commands:
            if command.kind == "check":
                own = [f"k{len(names) + i}" for i in range(len(command.terms))]
                names += own
                text = "".join(f"(assert (= {name} {term.text()}))\n"
                               for name, term in zip(own, command.terms))
                self.steps.append((text, own))
            elif command.kind == "assert":
                self.steps.append((f"(assert {command.terms[0].text()})\n", None))
            else:
                self.steps.append((f"({command.kind} 1)\n", None))
        self.words = set(WORD.findall("".join(text for text, _ in self.steps)))
        variables = sorted(self.words & SORT_OF.keys())
        self.shown = [name for name in variables if "U" not in SORT_OF[name]]
        self.constants = "".join(f"(declare-const {name} {SORT_OF.get(name, 'Bool')})\n"
                                 for name in variables + names)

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
        parts = [self.prelude(), self.constants]
        for text, assumptions in self.steps:
            parts.append(text)
            if assumptions is not None:
                parts.append(check(assumptions))
                if queries:
                    parts.append(f"(get-value ({' '.join(self.shown) or 'true'}))\n")
                    parts.append("(get-unsat-assumptions)\n")
        return "".join(parts)


def check(assumptions: list[str]) -> str:
    return f"(check-sat-assuming ({' '.join(assumptions)}))\n" if assumptions else "(check-sat)\n"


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


def pins(values: str) -> str:
    """Turns `((x 1) (y 2))` into an assertion of each."""
    parts = []
    depth = 0
    for token in TOKEN.findall(values)[1:-1]:
        depth -= token == ")"
        parts.append(token if depth else {"(": "(assert (=", ")": "))"}[token])
        depth += token == "("
    return " ".join(parts)


def confirmation(written: Written, replies: list[str]) -> str:
    parts = ["(push)\n", written.constants]
    answers = iter(zip(replies[0::3], replies[1::3], replies[2::3]))
    scopes = 1 + sum((c.kind == "push") - (c.kind == "pop") for c in written.script.commands)
    for text, assumptions in written.steps:
        parts.append(text)
        if assumptions is None:
            continue
        answer, values, core = next(answers)
        if answer == "sat":
            parts.append(f"(push){pins(values)}{check(assumptions)}(pop)\n")
        elif answer == "unsat":
            parts.append(check(core.strip("()").split()))
    return "".join(parts) + f"(pop {scopes})\n"


def own_fault(written: Written, replies: list[str] | str) -> tuple[str, str] | None:
    """What is wrong with sonde's replies on their face."""
    if isinstance(replies, str):
        return "crash", replies
    checks = [assumptions for _, assumptions in written.steps if assumptions is not None]
    if len(replies) != 3 * len(checks):
        return "error", " ".join(replies)
    for assumptions, answer, values, core in zip(checks, *(replies[i::3] for i in range(3))):
        if answer == "unknown" and FAMILIES[written.script.family].decidable:
            return "unknown", values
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
    counts: Counter[str] = field(default_factory=Counter)

    def failures(self, scripts: list[Script]) -> list[Failure]:
        failures = []
        answered = []
        batch = [Written(script) for script in scripts]
        texts = [f"(reset)\n{SONDE_OPTIONS}{written.text(queries=True)}" for written in batch]
        for written, replies in zip(batch, run_batch(self.sonde, "", texts)):
            fault = own_fault(written, replies)
            if fault:
                failures.append(Failure(written.script, *fault))
            elif not isinstance(replies, str):
                answered.append((written, replies))
        opening = Z3_OPTIONS + "\n".join(PRELUDE.values())
        verdicts = run_batch(self.z3, opening, [confirmation(*pair) for pair in answered])
        for (written, replies), verdict in zip(answered, verdicts):
            failures += self.compare(written.script, replies, verdict)
        self.counts["scripts"] += len(scripts)
        return failures

    def compare(self, script: Script, replies: list[str], verdict: list[str] | str) -> list[Failure]:
        self.counts.update(replies[0::3])
        claims = [answer for answer in replies[0::3] if answer != "unknown"]
        if isinstance(verdict, str) or any("canceled" in reply or "resource" in reply
                                           for reply in verdict):
            self.counts["unconfirmed"] += len(claims)
            return []
        if len(verdict) != len(claims):
            return [Failure(script, "unreadable", " ".join(verdict))]
        self.counts["unconfirmed"] += verdict.count("unknown")
        return [Failure(script, f"wrong-{claim}", " ".join(replies))
                for claim, answer in zip(claims, verdict) if answer not in (claim, "unknown")][:1]
