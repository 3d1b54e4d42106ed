"""`sonde cover` beside PICT, on .sonde models of Booleans, labels and small integers."""
import ast
import re
import shutil
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any, Optional

from common import SONDE, Failure, Run, best_of_three, check_rows, print_table, problem_files

Domains = dict[str, list[Any]]


# ---- A model in PICT's format ----

def read_domains(model: str) -> Domains:
    def labels(listed: str) -> list[str]:
        return re.findall(r"\w+", listed)

    named = dict(re.findall(r"^enum (\w+) \{(.*?)\}", model, re.MULTILINE | re.DOTALL))
    domains: Domains = {}
    for name, kind in re.findall(r"^(\w+): +(.*)$", model, re.MULTILINE):
        if kind == "bool":
            domains[name] = [False, True]
        elif ends := re.fullmatch(r"int in (-?\d+)\.\.(-?\d+)", kind):
            domains[name] = list(range(int(ends[1]), int(ends[2]) + 1))
        elif kind.startswith("int in {"):
            domains[name] = [int(member) for member in re.findall(r"-?\d+", kind)]
        elif kind.startswith("enum {") or kind in named:
            domains[name] = labels(named.get(kind, kind.removeprefix("enum")))
        else:
            raise Failure(f"PICT has no counterpart of the type {kind}")
    return domains


def parse_rule(rule: str) -> ast.expr:
    """Python's parser takes the rule once each `A implies B` is `not (A) or (B)`."""
    nest = [""]
    for token in re.split(r"([()])", "(" + re.sub(r"\b\w+\.(\w+)", r"'\1'", rule) + ")"):
        if token == "(":
            nest.append("")
        elif token == ")":
            *premises, last = nest.pop().split(" implies ")
            nest[-1] += "(" + "".join(f"not ({p}) or " for p in premises) + f"({last}))"
        else:
            nest[-1] += token
    return ast.parse(nest[0], mode="eval").body


def constant_of(node: ast.expr) -> Any:
    if isinstance(node, ast.Set):
        return [constant_of(member) for member in node.elts]
    if isinstance(node, ast.Name):
        return {"true": True, "false": False}.get(node.id, node.id)
    return ast.literal_eval(node)


def one_of(name: str, chosen: list[Any], domains: Domains) -> str:
    """Each value goes by its position, since PICT compares labels without regard to case."""
    positions = [str(i) for i, value in enumerate(domains[name]) if value in chosen]
    parameter = f"[P{list(domains).index(name)}]"
    if not positions:
        return f"{parameter} < 0"
    if len(positions) == 1:
        return f"{parameter} = {positions[0]}"
    return f"{parameter} IN {{{', '.join(positions)}}}"


def comparison(node: ast.Compare, domains: Domains) -> str:
    left, operator, right = node.left, type(node.ops[0]), node.comparators[0]
    name = left.id if isinstance(left, ast.Name) and left.id in domains else None
    other = right.id if isinstance(right, ast.Name) and right.id in domains else None
    tests = {ast.Eq: lambda a, b: a == b, ast.NotEq: lambda a, b: a != b,
             ast.Lt: lambda a, b: a < b, ast.LtE: lambda a, b: a <= b,
             ast.Gt: lambda a, b: a > b, ast.GtE: lambda a, b: a >= b,
             ast.In: lambda a, b: a in b, ast.NotIn: lambda a, b: a not in b}
    passes = tests[operator]
    if name and other:
        return " OR ".join(
            f"({one_of(name, [a], domains)} AND "
            f"{one_of(other, [b for b in domains[other] if passes(a, b)], domains)})"
            for a in domains[name])
    if name and isinstance(right, (ast.Name, ast.Constant, ast.Set)):
        return one_of(name, [a for a in domains[name] if passes(a, constant_of(right))], domains)
    if operator not in (ast.Eq, ast.NotEq):
        raise Failure(f"PICT has no counterpart of {ast.unparse(node)}")
    a, b = predicate(left, domains), predicate(right, domains)
    b = b if operator is ast.Eq else f"NOT ({b})"
    return f"(({a}) AND ({b})) OR (NOT ({a}) AND NOT ({b}))"


def predicate(node: ast.expr, domains: Domains) -> str:
    if isinstance(node, ast.BoolOp):
        word = " AND " if isinstance(node.op, ast.And) else " OR "
        return word.join(f"({predicate(operand, domains)})" for operand in node.values)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return f"NOT ({predicate(node.operand, domains)})"
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return comparison(node, domains)
    if isinstance(node, ast.Name) and node.id in domains:
        return one_of(node.id, [True], domains)
    if isinstance(node, ast.Name) and node.id in ("true", "false"):
        return "[P0] >= 0" if node.id == "true" else "[P0] < 0"
    raise Failure(f"PICT has no counterpart of {ast.unparse(node)}")


def for_pict(model: str) -> str:
    domains = read_domains(model)
    lines = [f"P{i}: " + ", ".join(map(str, range(len(values))))
             for i, values in enumerate(domains.values())]
    rules = re.findall(r"^require (.*)$", model, re.MULTILINE)
    lines += [f"({predicate(parse_rule(rule), domains)});" for rule in rules]
    return "\n".join(lines) + "\n"


# ---- The race ----

def row_count(run: Run, header_lines: int) -> Optional[int]:
    return run.output.count("\n") - header_lines if run.status == 0 else None


def check_coverage(path: Path, rows: str, strength: int) -> None:
    notes = check_rows([str(path)], rows, "--strength", str(strength))
    if not re.search(r"cover (\d+) of \1 feasible", notes):
        raise Failure(f"{path}: {notes.splitlines()[-1]}")


def report(folder: Path, strength: int, limit: int, every: int) -> None:
    if not shutil.which("pict"):
        raise Failure("pict is not on PATH")
    efforts: dict[str, list[str]] = {"--effort 0": ["--effort", "0"], "default": []}
    times: dict[str, list[float]] = {name: [] for name in efforts}
    sizes: dict[str, list[float]] = {name: [] for name in efforts}
    table = []
    with tempfile.TemporaryDirectory() as scratch:
        for path in problem_files(folder, ".sonde")[::every]:
            converted = Path(scratch, "model.txt")
            converted.write_text(for_pict(path.read_text()))
            peer = best_of_three(["pict", str(converted), f"/o:{strength}"], limit)
            peer_rows = row_count(peer, 1)
            ending = "timeout" if peer.status < 0 else f"exit {peer.status}"
            line = [path.stem, str(peer_rows or ending), f"{1000 * peer.wall:.1f}"]
            for name, flags in efforts.items():
                run = best_of_three([SONDE, "cover", str(path), "--seed", "1", "--strength",
                                     str(strength), *flags], limit)
                rows = row_count(run, 0)
                if rows:
                    check_coverage(path, run.output, strength)
                line += [str(rows or f"exit {run.status}"), f"{1000 * run.wall:.1f}"]
                if rows and peer_rows:
                    times[name].append(run.wall / peer.wall)
                    sizes[name].append(rows / peer_rows)
            table.append(line)
    print_table(f"Rows at strength {strength}, and milliseconds for the whole process",
                ["model", "PICT", "ms", "--effort 0", "ms", "default", "ms"], table)
    print_table("Over PICT's, in geometric mean over the models that both finish",
                ["sonde", "models", "rows", "time"],
                [[name, str(len(times[name])), f"{geometric_mean(sizes[name]):.3f}",
                  f"{geometric_mean(times[name]):.3f}"] for name in efforts if times[name]])
