"""Running programs, printing tables and drawing plots, for all the benchmarks."""
import itertools
import lzma
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Optional, Sequence

BENCH = Path(__file__).resolve().parent
BUILD = BENCH.parent / "build"
PROGRAMS = BUILD / "bench"
SONDE = str(BUILD / "sonde")

# A run shorter than this is repeated, since starting a process is noisy.
SHORT_SECONDS = 0.2


class Failure(Exception):
    """A wrong answer, or a program that could not run."""


@dataclass
class Run:
    wall: float
    cpu: float
    kilobytes: int
    status: int  # negative after a signal, as at the time limit
    output: str


def measure(command: Sequence[str], limit: int, stdin: Optional[Path] = None) -> Run:
    with open(stdin or "/dev/null", "rb") as source:
        done = subprocess.run([str(PROGRAMS / "measure"), str(limit), *command], stdin=source,
                              capture_output=True, check=True)
    wall, cpu, kilobytes, status = done.stderr.splitlines()[-1].split()
    return Run(float(wall), float(cpu), int(kilobytes), int(status),
               done.stdout.decode(errors="replace"))


def best_of_three(command: Sequence[str], limit: int) -> Run:
    runs = [measure(command, limit)]
    if runs[0].wall < SHORT_SECONDS:
        runs += [measure(command, limit) for _ in range(2)]
    return min(runs, key=lambda run: run.wall)


def check_rows(rules: Sequence[str], rows: str, *flags: str) -> str:
    """Fails unless `sonde check` accepts every row, and returns its notes."""
    done = subprocess.run([SONDE, "check", *rules, "-", *flags], input=rows.encode(),
                          capture_output=True)
    if done.returncode != 0:
        raise Failure(f"the rows for {rules[-1]} are not valid: {done.stderr.decode().strip()}")
    return done.stderr.decode()


def problem_files(folder: Path, *suffixes: str) -> list[Path]:
    files = sorted(path for path in folder.rglob("*") if path.name.endswith(suffixes))
    if not files:
        raise Failure(f"{folder} holds no file that ends in {' or '.join(suffixes)}")
    return files


def unpacked(path: Path, scratch: Path) -> Path:
    if path.suffix != ".xz":
        return path
    plain = scratch / path.stem
    plain.write_bytes(lzma.decompress(path.read_bytes()))
    return plain


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table, with the first column to the left and the others to the right."""
    lines = [header, *rows]
    widths = [max(3, *(len(line[i]) for line in lines)) for i in range(len(header))]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    print(f"\n{title}\n")
    for line in [header, rule, *lines[1:]]:
        cells = [line[0].ljust(widths[0])] + [c.rjust(w) for c, w in zip(line[1:], widths[1:])]
        print("| " + " | ".join(cells) + " |", flush=True)


def new_figure(width: float, height: float) -> Any:
    try:
        import matplotlib
        from matplotlib.figure import Figure
    except ImportError:
        raise Failure(f"{sys.executable} has no matplotlib (Debian's python3-matplotlib)") from None
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sonde"})
    return Figure(figsize=(width, height), layout="tight")


def save_figure(figure: Any, path: Path) -> None:
    """The same figures give the same SVG file."""
    kind = path.suffix[1:] or "svg"
    if kind not in figure.canvas.get_supported_filetypes():
        raise Failure(f"cannot draw {path}: end its name in .svg, .png or .pdf")
    figure.savefig(path, format=kind,
                   metadata={"Date": None, "Creator": None} if kind == "svg" else None)


def draw_cactus(costs: dict[str, list[float]], files: int, label: str, path: Path) -> None:
    """`costs` has, for each contender, what it took for each file that it solved."""
    try:
        figure = new_figure(7, 4)
    except Failure as lack:
        print(f"\nNo plot: {lack}.")
        return
    axes = figure.add_subplot(yscale="log", xlabel=f"files solved, of {files}", ylabel=label)
    for (name, own), dashes in zip(costs.items(), itertools.cycle(["-", "--", "-.", ":"])):
        axes.plot(range(1, len(own) + 1), sorted(own), dashes, label=name)
    axes.grid(alpha=0.3)
    axes.legend()
    save_figure(figure, path)
    print(f"\nThe cactus plot is {path}.")
