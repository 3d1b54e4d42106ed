"""`fill` and `--unique-by` beside `sample`, on the same rules."""
import json
import tempfile
from operator import itemgetter
from pathlib import Path
from typing import Sequence

from common import BENCH, SONDE, Failure, Run, check_rows, measure, print_table

ROWS = 200000
LIMIT_SECONDS = 300
EXAMPLES = BENCH.parent / "examples"

# A file, the given columns, and by how much the number of rows is divided.
FILLS = [("subscription.sonde", "plan,start", 1), ("subscription.sonde", "price,end", 1),
         ("shop/order.sonde", "allowance,since", 10), ("shop/order.sonde", "total", 40)]

# Rules, their keys, and how many rows use them up.
KEYS = [("id: int in 1..1000000", ["id"], 1000000),
        ("a, b: int in 1..500  require a < b", ["a,b"], 124750),
        (r"code: string matches /[A-Z]{2}\d{2}/  n: int in 1..67600", ["code", "n"], 67600)]


def run_for_rows(count: int, *arguments: str, seed: int = 1) -> Run:
    run = measure([SONDE, *arguments, "--seed", str(seed)], LIMIT_SECONDS)
    if run.status != 0 or run.output.count("\n") != count:
        raise Failure(f"sonde {' '.join(arguments)} did not give {count} rows")
    return run


def compare_fill(name: str, columns: str, count: int, scratch: Path) -> list[str]:
    rules, given = str(EXAMPLES / name), scratch / "given.jsonl"
    whole = run_for_rows(count, "sample", rules, "-n", str(count), "--vars", columns, seed=2)
    lines = whole.output.splitlines(keepends=True)
    fills = []
    for size in count // 10, count:
        given.write_text("".join(lines[:size]))
        fills.append(run_for_rows(size, "fill", rules, str(given)))
    plain = run_for_rows(count, "sample", rules, "-n", str(count))
    for run in fills[1], plain:
        check_rows([rules], run.output)
    return [f"{name} given {columns}", f"{count:,}", f"{count / plain.cpu:,.0f}",
            f"{count / fills[1].cpu:,.0f}", f"{plain.cpu / fills[1].cpu:.2f}",
            *(f"{run.kilobytes / 1024:.1f}" for run in fills)]


def compare_keys(rules: str, keys: Sequence[str], count: int) -> list[str]:
    flags = [f"--unique-by={key}" for key in keys]
    runs = [(size, run_for_rows(size, "sample", "-e", rules, "-n", str(size), *flags))
            for size in (count // 2, count)]
    output = runs[1][1].output
    check_rows(["-e", rules], output)
    for key in keys:
        value_of = itemgetter(*key.split(","))
        if len({value_of(json.loads(line)) for line in output.splitlines()}) != count:
            raise Failure(f"{key} repeats in the rows for {rules}")
    return [rules, f"{count:,}", *(f"{1e6 * run.cpu / size:.2f}" for size, run in runs),
            f"{runs[1][1].kilobytes / 1024:.0f}"]


def report(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        print_table("Rows a second of CPU time, and the peak memory of fill",
                    ["problem", "rows", "sample", "fill", "ratio", "MB at a tenth", "MB"],
                    [compare_fill(name, columns, rows // divisor, Path(scratch))
                     for name, columns, divisor in FILLS])
    print_table("Microseconds for each row with unique keys",
                ["rules", "keys", "half of them", "all of them", "peak MB"],
                [compare_keys(*case) for case in KEYS])
