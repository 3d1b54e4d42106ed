#!/usr/bin/env python3
"""Count the Lustre models below a folder that sonde reads, and group the others by cause.

`simulate` reads and lowers a model before it opens the suite. It is given an empty suite, so a
model counts as read if the complaint is about the suite and not about the model.
"""
import argparse
import collections
import pathlib
import re
import subprocess
import tempfile


def refusal(sonde, model, suite, seconds):
    """Why the model is refused, or None if it is read."""
    try:
        done = subprocess.run([sonde, "simulate", model, suite, "--cover", "branch"],
                              capture_output=True, text=True, errors="replace", timeout=seconds)
    except subprocess.TimeoutExpired:
        return "out of time"
    if suite in done.stderr:
        return None
    first = done.stderr.partition("\n")[0]
    return first.partition("error: ")[2] or first or f"exit status {done.returncode}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--sonde", default="build/sonde")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each model")
    parser.add_argument("--list", action="store_true", help="name every model that is refused")
    args = parser.parse_args()
    models = sorted(args.folder.rglob("*.lus"))
    causes = collections.defaultdict(list)
    with tempfile.NamedTemporaryFile(suffix=".csv") as suite:
        for model in models:
            why = refusal(args.sonde, model, suite.name, args.timeout)
            if why:
                causes[re.sub(r"^`[^`]*`|(?<=of )`[^`]*`|: .*", " ", why).strip()].append(model)
            if why and args.list:
                print(f"{model}: {why}")
    print("| models | cause | example |\n| ---: | --- | --- |")
    for cause, refused in sorted(causes.items(), key=lambda item: -len(item[1])):
        print(f"| {len(refused)} | {cause} | {refused[0].relative_to(args.folder)} |")
    print(f"\nread {len(models) - sum(map(len, causes.values()))} of {len(models)}")


if __name__ == "__main__":
    main()
