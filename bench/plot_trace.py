#!/usr/bin/env python3
"""Counts the events in a file that `sonde --trace` wrote, and plots them against the work.

Example: bench/plot_trace.py run.jsonl run.svg
"""
import argparse
import json
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator

from common import Failure, new_figure, print_table, save_figure

STEPS = 200  # into which the work is cut
COUNTED = ("decide", "propagate", "conflict", "restart", "pivot", "lemma", "check", "shortcut")


@dataclass
class Series:
    """A total and a number of samples for each step of the work."""
    totals: list[int] = field(default_factory=lambda: [0] * STEPS)
    samples: list[int] = field(default_factory=lambda: [0] * STEPS)

    def add(self, step: int, value: int) -> None:
        self.totals[step] += value
        self.samples[step] += 1


def events_in(path: Path) -> Iterator[dict[str, Any]]:
    """A program that was killed may have left half a last line."""
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.endswith(b"\n"):
                return
            try:
                event = json.loads(line)
                yield {**event, "event": str(event["event"]), "work": int(event["work"])}
            except (ValueError, KeyError, TypeError):
                raise Failure(f"{path}:{number}: expected an event of a trace") from None


def label_of(event: dict[str, Any]) -> str:
    source = event.get("theory") or event.get("engine")
    return f"{event['event']}: {source}" if source else str(event["event"])


def print_counts(trace: Path) -> int:
    """Returns more than the work of any event."""
    counts: Counter[str] = Counter()
    work = 1
    for event in events_in(trace):
        counts[label_of(event)] += 1
        work = max(work, event["work"] + 1)
    if not counts:
        raise Failure(f"{trace} has no event")
    print_table(f"Events in {work - 1:,} ticks", ["event", "count"],
                ([label, f"{count:,}"] for label, count in counts.most_common()))
    return work


def plot(trace: Path, work: int, picture: Path) -> None:
    """The trace is read a second time, so that one of any length fits in memory."""
    counted: dict[str, Series] = defaultdict(Series)
    means: dict[str, Series] = defaultdict(Series)
    for event in events_in(trace):
        step = event["work"] * STEPS // work
        if event["event"] in COUNTED:
            counted[label_of(event)].add(step, 1)
        if event["event"] == "conflict":
            means["level of a conflict"].add(step, event["level"])
        if event["event"] == "learn":
            means["glue"].add(step, event["glue"])
            means["literals learned"].add(step, len(event["clause"]))

    figure = new_figure(8, 6)
    above, below = figure.subplots(2, sharex=True)
    ticks = [(step + 1) * work / STEPS for step in range(STEPS)]
    for label, series in sorted(counted.items()):
        above.plot(ticks, [sum(series.samples[:step + 1]) for step in range(STEPS)], label=label)
    for label, series in sorted(means.items()):
        steps = [step for step in range(STEPS) if series.samples[step]]
        below.plot([ticks[step] for step in steps],
                   [series.totals[step] / series.samples[step] for step in steps], label=label)
    above.set(yscale="symlog", ylabel="events so far")
    below.set(xlabel="work in ticks", ylabel="mean")
    for axes in above, below:
        axes.grid(alpha=0.3)
        axes.set_ylim(bottom=0)
        if axes.lines:
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    save_figure(figure, picture)
    print(f"\nThe plot is {picture}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trace", type=Path)
    parser.add_argument("picture", type=Path, nargs="?", help="ends in .svg, .png or .pdf")
    arguments = parser.parse_args()
    try:
        work = print_counts(arguments.trace)
        if arguments.picture:
            plot(arguments.trace, work, arguments.picture)
    except (Failure, OSError) as failure:
        sys.exit(f"plot_trace: {failure}")


if __name__ == "__main__":
    main()
