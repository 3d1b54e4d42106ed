"""What `sonde tune` gains on folders. Scripts that it held out are run again, as a user would."""
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Optional

from common import SONDE, Failure, best_of_three, print_table, problem_files, unpacked

LIMIT_SECONDS = 60


def tune(files: list[Path], seed: int, work: Optional[str]) -> tuple[list[str], str]:
    """The flags and the notes."""
    command = [SONDE, "tune", *map(str, files), "--stats", "--seed", str(seed)]
    done = subprocess.run(command + (["--work", work] if work else []), capture_output=True,
                          text=True)
    if done.returncode != 0:
        raise Failure(done.stderr)
    return done.stdout.split(), done.stderr


def ticks_and_seconds(files: list[str], flags: list[str]) -> tuple[int, float]:
    ticks, seconds = 0, 0.0
    for file in files:
        done = subprocess.run([SONDE, *flags, "--stats=json", file], capture_output=True, text=True)
        ticks += json.loads(done.stderr.splitlines()[-1])["work"]
        seconds += best_of_three([SONDE, *flags, file], LIMIT_SECONDS).cpu
    return ticks, seconds


def short(flags: list[str], notes: str) -> str:
    withheld = re.search(r"withheld for that loss: (.*)", notes)
    if withheld:
        return "withheld: " + withheld[1].replace("--option ", "")
    return " ".join(flags[1::2]) or "none"


def script_row(folder: Path, files: list[Path], seed: int, work: Optional[str]) -> list[str]:
    flags, notes = tune(files, seed, work)
    held_out = re.findall(r"not tuned on: (.*)", notes)
    ratios = ["-", "-"]
    if flags and held_out:
        before, after = ticks_and_seconds(held_out, []), ticks_and_seconds(held_out, flags)
        ratios = [f"{new / old:.2f}" for new, old in zip(after, before)]
    return [f"{folder.parent.name}/{folder.name}", str(seed), str(len(files)), str(len(held_out)),
            *ratios, short(flags, notes)]


def model_row(model: Path, seed: int, work: Optional[str]) -> list[str]:
    flags, notes = tune([model], seed, work)
    shares = re.search(r"held out .*?([\d.]+%) exposed in place of ([\d.]+%)", notes)
    return [model.name, str(seed), *(shares.group(2, 1) if shares else "--"), short(flags, notes)]


def report(paths: list[Path], seeds: list[int], work: Optional[str]) -> None:
    scripts, models = [], []
    for path in paths:
        files = [path] if path.is_file() else problem_files(path, ".smt2", ".smt2.xz", ".lus")
        with tempfile.TemporaryDirectory() as scratch:
            plain = [unpacked(file, Path(scratch)) for file in files if file.suffix != ".lus"]
            scripts += [script_row(path, plain, seed, work) for seed in seeds if plain]
        models += [model_row(file, seed, work)
                   for file in files if file.suffix == ".lus" for seed in seeds]
    if scripts:
        print_table("Work and CPU time on the held-out files, over that with the defaults",
                    ["folder", "seed", "files", "held out", "work", "time", "options"], scripts)
    if models:
        print_table("Held-out mutants that the suites expose",
                    ["model", "seed", "defaults", "tuned", "options"], models)
