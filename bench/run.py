#!/usr/bin/env python3
"""sonde's benchmarks. Without a name it runs tiny, edges and layers. Start it with ./dev bench."""
import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import bindings
import cover
import dimacs
import fill
import overrun
import race
import scaling
import schemas
import shrinking
import tiny
import tuning
from common import (BENCH, BUILD, PROGRAMS, SONDE, Failure, best_of_three, measure, print_table,
                    problem_files)

BATCH_SECONDS = 0.05
EDGE_COMMANDS = [["bounds"], ["bounds", "--domains"], ["boundary"], ["invalid"]]
EDGE_FOLDER = BENCH / "problems" / "uniform"
LIMIT_SECONDS = 60


def report_edges(folder: Path) -> None:
    rows = []
    for path in problem_files(folder, ".smt2", ".sonde"):
        runs = [best_of_three([SONDE, *command, str(path)], LIMIT_SECONDS)
                for command in EDGE_COMMANDS]
        rows.append([path.name, *(f"{1000 * run.wall:.1f} ({len(run.output.splitlines())})"
                                  if run.status == 0 else f"exit {run.status}" for run in runs)])
    print_table("Milliseconds for the whole process (and rows printed)",
                ["file", *map(" ".join, EDGE_COMMANDS)], rows)


def report_layers() -> None:
    for program in sorted(PROGRAMS.glob("bench-*")):
        if program.is_file():
            print(f"\n{program.name}\n", flush=True)
            if subprocess.run([str(program)], cwd=BENCH.parent).returncode != 0:
                raise Failure(f"{program.name} failed")


def write_rounds(path: Path, rounds: int) -> str:
    """Write a script with new constants in each round, and return the right replies."""
    chance = random.Random(1)
    replies = []
    with path.open("w") as script:
        script.write("(set-logic QF_LIA)\n")
        script.writelines(f"(declare-const {v} Int)\n(assert (<= 0 {v} 1000000))\n" for v in "xyz")
        script.write("(assert (or (< x y) (< y z)))\n")
        for _ in range(rounds):
            total, gap = chance.randrange(3, 1000000), chance.randrange(1000000)
            script.write(f"(push 1)(assert (= (+ x y z) {total}))(assert (>= (- z x) {gap}))"
                         "(check-sat)(pop 1)\n")
            replies.append("sat\n" if gap <= total else "unsat\n")
    return "".join(replies)


def report_rounds(rounds: int) -> None:
    solvers = {"sonde": [SONDE, "-"], "yices-smt2": ["yices-smt2", "--incremental"]}
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for count in max(rounds // 100, 1), max(rounds // 10, 1), rounds:
            script = Path(scratch, "rounds.smt2")
            replies = write_rounds(script, count)
            for name, command in solvers.items():
                if not shutil.which(command[0]):
                    continue
                run = measure(command, LIMIT_SECONDS, stdin=script)
                if not replies.startswith(run.output):
                    raise Failure(f"{name} gave a wrong reply")
                done = run.output.count("\n")
                rows.append([name, f"{done:,}", f"{1e6 * run.cpu / max(done, 1):.2f}",
                             f"{run.kilobytes / 1024:.1f}"])
    print_table("Rounds of push, assert, check and pop, done within a minute",
                ["solver", "rounds", "microseconds a round", "peak MB"],
                sorted(rows, key=lambda row: row[0]))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    names = parser.add_subparsers(dest="name")
    one = names.add_parser("tiny", help="min, max and random rows beside Z3 and GNU Prolog")
    one.add_argument("--batch", type=float, default=BATCH_SECONDS, metavar="SECONDS")
    one = names.add_parser("edges", help="bounds, boundary and invalid on a folder")
    one.add_argument("folder", type=Path, nargs="?", default=EDGE_FOLDER)
    names.add_parser("layers", help="the programs that measure single layers")
    one = names.add_parser("race", help="time and memory on folders of SMT-LIB files, with a plot")
    one.add_argument("folders", type=Path, nargs="+")
    one.add_argument("--peers", default=",".join(race.PEERS), help="those on PATH are used")
    one.add_argument("--timeout", type=int, default=10, metavar="SECONDS")
    one.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    one.add_argument("--plot", type=Path, default=BUILD / "cactus.svg", metavar="SVG")
    one.add_argument("-v", "--verbose", action="store_true", help="a line for each file")
    names.add_parser("sat", help="generated DIMACS files beside MiniSat")
    one = names.add_parser("cover", help="rows and time of `cover` beside PICT, on a folder")
    one.add_argument("folder", type=Path)
    one.add_argument("--strength", type=int, default=2, metavar="N")
    one.add_argument("--timeout", type=int, default=20, metavar="SECONDS")
    one.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    one = names.add_parser("fill", help="fill and --unique-by beside sample")
    one.add_argument("rows", type=int, nargs="?", default=fill.ROWS)
    one = names.add_parser("schemas", help="sample on a JSON Schema beside json-schema-faker")
    one.add_argument("folder", type=Path, nargs="?",
                     help="where `npm install json-schema-faker` has been run")
    one.add_argument("--schema", type=Path, default=schemas.SCHEMA)
    one.add_argument("--values", type=int, default=schemas.VALUES, metavar="N")
    one = names.add_parser("shrinking", help="planted bugs, found and shrunk beside Hypothesis")
    one.add_argument("python", nargs="?", default=sys.executable, help="one that has Hypothesis")
    one.add_argument("--seeds", type=int, default=shrinking.SEEDS, metavar="N")
    one.add_argument("--examples", type=int, default=shrinking.EXAMPLES, metavar="N")
    one = names.add_parser("tune", help="what `tune` gains on held-out files and mutants")
    one.add_argument("folders", type=Path, nargs="+", help="of scripts or Lustre models; or models")
    one.add_argument("--seeds", type=int, nargs="+", default=[0], metavar="N")
    one.add_argument("--work", metavar="TICKS")
    one = names.add_parser("rounds", help="time and memory over many pushes and pops")
    one.add_argument("count", type=int, nargs="?", default=1000000)
    one = names.add_parser("overrun", help="by how much time limits are overrun on folders")
    one.add_argument("folders", type=Path, nargs="+")
    one.add_argument("--limits", type=float, nargs="+", default=overrun.LIMITS, metavar="SECONDS")
    one.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    one = names.add_parser("scaling", help="how time and memory grow with ten times the size")
    one.add_argument("patterns", nargs="*", metavar="FAMILY[/COMMAND]")
    one = names.add_parser("bindings", help="tiny solves from Python and Ruby, beside Z3's Python")
    one.add_argument("--memory", type=int, metavar="SOLVES", help="show memory over so many")
    one.add_argument("--only", choices=list(bindings.WORKERS))
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if arguments.name in (None, "tiny"):
        tiny.report(getattr(arguments, "batch", BATCH_SECONDS))
    if arguments.name in (None, "edges"):
        report_edges(getattr(arguments, "folder", EDGE_FOLDER))
    if arguments.name in (None, "layers"):
        report_layers()
    if arguments.name == "race":
        race.report(arguments.folders, arguments.peers.split(","), arguments.timeout,
                    arguments.every, arguments.verbose, arguments.plot)
    if arguments.name == "sat":
        dimacs.report()
    if arguments.name == "cover":
        cover.report(arguments.folder, arguments.strength, arguments.timeout, arguments.every)
    if arguments.name == "fill":
        fill.report(arguments.rows)
    if arguments.name == "schemas":
        schemas.report(arguments.folder, arguments.schema, arguments.values)
    if arguments.name == "shrinking":
        shrinking.report(arguments.python, arguments.seeds, arguments.examples)
    if arguments.name == "tune":
        tuning.report(arguments.folders, arguments.seeds, arguments.work)
    if arguments.name == "rounds":
        report_rounds(arguments.count)
    if arguments.name == "overrun":
        overrun.report(arguments.folders, arguments.limits, arguments.every)
    if arguments.name == "scaling":
        scaling.report(arguments.patterns)
    if arguments.name == "bindings":
        bindings.report(arguments.only, arguments.memory)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"bench: {failure}")
