"""Tiny problems through the C API, beside Z3's C API and GNU Prolog. See tiny.c."""
import os
import shutil
import subprocess
from pathlib import Path
from statistics import geometric_mean
from typing import Optional

from common import BENCH, PROGRAMS, Failure, print_table

Times = dict[tuple[str, str], float]  # microseconds, by workload and mode


def z3_flags() -> list[str]:
    """Z3_PREFIX, else the installation of the z3 on PATH, else pkg-config, else the system's."""
    program = shutil.which("z3")
    beside = Path(program).resolve().parent.parent if program else None
    prefix = os.environ.get("Z3_PREFIX") or beside
    if prefix and Path(prefix, "include", "z3.h").exists():
        return [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lz3"]
    if shutil.which("pkg-config"):
        found = subprocess.run(["pkg-config", "--cflags", "--libs", "z3"], capture_output=True,
                               text=True)
        if found.returncode == 0:
            return found.stdout.split()
    return ["-lz3"]


def build_peer(name: str, command: list[str], advice: str) -> Optional[Path]:
    program = PROGRAMS / name
    if shutil.which(command[0]):
        built = subprocess.run([*command, "-o", str(program)], capture_output=True, cwd=PROGRAMS)
        if built.returncode == 0:
            return program
    print(f"{name} is left out, since it does not build: {advice}")
    return None


def run_program(program: Optional[Path], batch_seconds: float) -> Times:
    if not program:
        return {}
    done = subprocess.run([str(program), str(batch_seconds)], capture_output=True, text=True)
    if done.returncode != 0:
        raise Failure(f"{program.name}: {done.stderr.strip() or f'exit {done.returncode}'}")
    return {(workload, mode): float(time)
            for workload, mode, time in map(str.split, done.stdout.splitlines())}


def figure(value: Optional[float]) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"


def print_rounds(own: Times, z3: Times, prolog: Times) -> None:
    # Z3 has no random values, so a random row is set against its minimum.
    z3 = z3 | {(workload, "random"): time for (workload, mode), time in z3.items() if mode == "min"}
    keys = [key for key in own if key[1] != "rows"]
    rows = [[" ".join(key), *(figure(times.get(key)) for times in (own, z3, prolog)),
             *(figure(peer[key] / own[key] if peer else None) for peer in (z3, prolog))]
            for key in keys]
    for label, modes in ("min and max", ("min", "max")), ("random", ("random",)):
        chosen = [key for key in keys if key[1] in modes]
        means = (geometric_mean(peer[key] / own[key] for key in chosen) if peer else None
                 for peer in (z3, prolog))
        rows.append([f"geometric mean, {label}", "", "", "", *map(figure, means)])
    print_table("Microseconds to state, solve and read (Z3's time for random is its minimum's)",
                ["workload", "sonde", "Z3", "GNU Prolog", "Z3 / sonde", "Prolog / sonde"], rows)


def print_rates(own: Times, z3: Times) -> None:
    print_table("Checked rows a second from a prepared sampler",
                ["workload", "sonde", "Z3, by retrying", "sonde / Z3"],
                ([key[0], figure(1e6 / time), figure(1e6 / z3[key] if z3 else None),
                  figure(z3[key] / time if z3 else None)]
                 for key, time in own.items() if key[1] == "rows"))


def report(batch_seconds: float) -> None:
    compiler = os.environ.get("CC", "cc").split()
    sources = [str(BENCH / "tiny.c"), str(BENCH / "peers" / "tiny_z3.c")]
    z3_program = build_peer("tiny-z3", [*compiler, "-O2", *sources, *z3_flags()],
                            "install libz3-dev, or set Z3_PREFIX")
    prolog_program = build_peer("tiny-prolog",
                                ["gplc", "--no-top-level", str(BENCH / "peers" / "tiny.pl")],
                                "install gprolog")
    own = run_program(PROGRAMS / "tiny-sonde", batch_seconds)
    z3 = run_program(z3_program, batch_seconds)
    print_rounds(own, z3, run_program(prolog_program, batch_seconds))
    print_rates(own, z3)
