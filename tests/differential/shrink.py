"""Makes a failing script smaller while it keeps failing in the same way."""

import time
from itertools import islice
from typing import Iterator

from judge import Failure, Judge
from scripts import VARIABLES, Command, Script, Term

TRIES_PER_BATCH = 12
PATIENCE = 20  # seconds for one failure
SIMPLEST = {"Bool": ("true", "false"), "Int": ("0", "1"), "Real": ("0.0", "1.0"),
            "String": ('""',), "RegLan": ("re.allchar",)}


def smaller_terms(term: Term) -> Iterator[Term]:
    if not term.args:
        return
    yield from (arg for arg in term.args if arg.sort == term.sort)
    for head in SIMPLEST.get(term.sort, ()) + VARIABLES.get(term.sort, ())[:1]:
        yield Term(term.sort, head)
    for i, arg in enumerate(term.args):
        for smaller in smaller_terms(arg):
            yield term._replace(args=term.args[:i] + (smaller,) + term.args[i + 1:])


def without(commands: tuple[Command, ...], i: int) -> tuple[Command, ...]:
    """Leaves out a command; a push takes its pop along."""
    depth = 0
    for k in range(i, len(commands) if commands[i].kind == "push" else i):
        depth += (commands[k].kind == "push") - (commands[k].kind == "pop")
        if depth == 0:
            return commands[:i] + commands[i + 1:k] + commands[k + 1:]
    return commands[:i] + commands[i + 1:]


def smaller_scripts(script: Script) -> Iterator[Script]:
    commands = script.commands
    for i in reversed(range(len(commands))):
        yield script._replace(commands=without(commands, i))
    for i, (kind, terms) in enumerate(commands):
        for k, term in enumerate(terms):
            choices: list[tuple[Term, ...]] = [()] if kind == "check" else []
            for choice in choices + [(smaller,) for smaller in smaller_terms(term)]:
                command = Command(kind, terms[:k] + choice + terms[k + 1:])
                yield script._replace(commands=commands[:i] + (command,) + commands[i + 1:])


def shrink(judge: Judge, failure: Failure) -> Failure:
    """Goes on from where the last success was, and ends after a whole pass without one."""
    position, progress = 0, False
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        batch = list(islice(smaller_scripts(failure.script), position, position + TRIES_PER_BATCH))
        if not batch and not progress:
            break
        same = [found for found in judge.failures(batch) if found.kind == failure.kind]
        if same:
            failure, progress = same[0], True
            position += batch.index(failure.script)
        elif batch:
            position += len(batch)
        else:
            position, progress = 0, False
    return failure
