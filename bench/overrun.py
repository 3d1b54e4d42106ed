"""By how much a time limit is overrun, by the command and by a call of the library.

Each job runs under ever longer limits until it ends in time, so that reading, preprocessing, the
search and handing over the best so far are all hit.
"""
import ctypes
import subprocess
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Callable, Iterator, Optional, Sequence

from common import BUILD, SONDE, Failure, print_table, problem_files, unpacked

LIMITS = [0.003, 0.02, 0.1, 0.5]
TARGET_SECONDS = 0.05
UNDECIDED = 3
MANY_ROWS = "-n 1e12"
DATA_COMMANDS = ["solve", "min", "bounds --domains", "boundary", "invalid",
                 f"sample --seed 1 {MANY_ROWS}", f"sample --seed 1 --mode uniform {MANY_ROWS}",
                 f"sample --seed 1 --jobs 2 {MANY_ROWS}", f"enumerate {MANY_ROWS}"]
MACHINE_COMMANDS = ["tests", "tests --seed 1 --cover mcdc,pairs,boundary --values boundary"]
LUSTRE_COMMANDS = ["tests --seed 1", "tests --seed 1 --cover observable-mcdc --max-steps 200"]
# From sonde.h.
SONDE_OK, SONDE_UNKNOWN, SONDE_ERROR = 0, 3, 6
CALLS = [("sonde_solve", "ANY", 0), ("sonde_solve", "MIN", 1), ("sonde_solve", "RANDOM", 3),
         ("sonde_prepare", "BOUNDARY", 5), ("sonde_prepare", "INVALID", 6)]

# The seconds that a job takes under a limit, and whether the limit ended it.
Job = Callable[[float], tuple[float, bool]]


def run_command(command: str, path: Path, limit: float) -> tuple[float, bool]:
    start = time.monotonic()
    status = subprocess.call([SONDE, *command.split(), str(path), "--timeout", str(limit)],
                             stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if status < 0:
        raise Failure(f"sonde {command} {path} ended with signal {-status}")
    return time.monotonic() - start, status == UNDECIDED


def run_call(library: ctypes.CDLL, source: bytes, search: Optional[tuple[str, int]],
             limit: float) -> tuple[float, bool]:
    """Time the search, or if there is none, the reading."""
    context = ctypes.c_void_p(library.sonde_new(None))
    is_ready = search is None or library.sonde_parse(context, source) == SONDE_OK
    library.sonde_set_option(context, b"timeout", f"{limit:f}".encode())
    function, argument = search or ("sonde_parse", source)
    start = time.monotonic()
    status = getattr(library, function)(context, argument) if is_ready else SONDE_OK
    seconds = time.monotonic() - start
    library.sonde_free(context)
    return seconds, status in (SONDE_UNKNOWN, SONDE_ERROR)


def jobs_for(path: Path, library: ctypes.CDLL) -> Iterator[tuple[str, Job]]:
    source = path.read_bytes()
    is_machine = path.suffix == ".sonde" and b"\nmachine " in b"\n" + source
    commands = (LUSTRE_COMMANDS if path.suffix == ".lus" else
                MACHINE_COMMANDS if is_machine else DATA_COMMANDS)
    for command in commands:
        yield f"sonde {command}", partial(run_command, command, path)
    if commands is DATA_COMMANDS:
        yield "sonde_parse", partial(run_call, library, source, None)
        for function, name, choice in CALLS:
            search = (function, choice)
            yield f"{function}(SONDE_{name})", partial(run_call, library, source, search)


def overruns(job: Job, limits: Sequence[float]) -> Iterator[tuple[float, float]]:
    """Yield the overrun under each limit that is reached, and the limit."""
    for limit in limits:
        seconds, was_stopped = job(limit)
        if seconds > limit + TARGET_SECONDS:  # a stall of the machine does not come twice
            seconds = min(seconds, job(limit)[0])
        if not was_stopped and seconds < limit:
            return
        yield max(seconds - limit, 0), limit


def report(folders: Sequence[Path], limits: Sequence[float], every: int) -> None:
    library = ctypes.CDLL(str(BUILD / "include" / "libsonde.so"))
    library.sonde_new.restype = ctypes.c_void_p
    found: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
    for folder in folders:
        for packed in problem_files(folder, ".smt2", ".smt2.xz", ".sonde", ".lus")[::every]:
            with tempfile.TemporaryDirectory() as scratch:
                path = unpacked(packed, Path(scratch))
                for name, job in jobs_for(path, library):
                    found[name] += [(*one, path.name) for one in overruns(job, limits)]
    rows = []
    for name, runs in sorted(found.items()):
        if runs:
            runs.sort()
            worst, limit, file = runs[-1]
            rows.append([name, str(len(runs)), f"{1000 * runs[len(runs) // 2][0]:.1f}",
                         f"{1000 * worst:.1f}", str(sum(run[0] > TARGET_SECONDS for run in runs)),
                         f"{file} at {limit} s"])
    print_table("Milliseconds past the limit; for a command, starting and ending the process too",
                ["job", "runs", "median", "worst", "over 50", "worst on"], rows)
