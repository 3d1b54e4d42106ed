#!/usr/bin/env python3
"""Compare `sonde check` with the required tests of the JSON Schema Test Suite.

The suite is at https://github.com/json-schema-org/JSON-Schema-Test-Suite. A group of tests that
needs a file from the network is counted as remote, unless --remotes saves the suite's own copy
beside the schema.
"""
import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

DRAFTS = ["4", "6", "7", "2019-09", "2020-12"]
REMOTE = re.compile(r"save (\S+) beside this file as (\S+)|know the meta-schema '()()")


class Number(float):
    """Keeps the digits that were written."""

    def __init__(self, digits):
        self.digits = digits


def dump(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{json.dumps(k)}:{dump(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(dump, value)) + "]"
    return value.digits if isinstance(value, Number) else json.dumps(value)


def check(args, draft, group, folder):
    """Return the verdict on each test; or None if the group is remote."""
    schema = folder / "under-test.json"
    schema.write_text(dump(group["schema"]))
    rows = "".join(dump(test["data"]) + "\n" for test in group["tests"])
    saved = set()
    while True:
        done = subprocess.run([args.sonde, "check", schema, "-", "--all", "--draft", draft],
                              input=rows, capture_output=True, text=True, timeout=60)
        wanted = REMOTE.search(done.stderr)
        if not wanted:
            break
        url = wanted[1] or group["schema"]["$schema"]
        copy = args.suite / "remotes" / url.removeprefix("http://localhost:1234/")
        if not args.remotes or url in saved or not copy.is_file():
            return None
        saved.add(url)
        shutil.copy(copy, folder / (wanted[2] or copy.name))
    notes = [json.loads(line)["sonde"] for line in done.stdout.split("\n")[:-1]]
    verdicts = [False if n["breaks"] else "undecided" if "why" in n else True for n in notes]
    return verdicts + [done.stderr] * (len(group["tests"]) - len(verdicts))


def compare(args, draft):
    agreed, differing, remote = 0, 0, Counter()
    for path in sorted((args.suite / "tests" / f"draft{draft}").glob("*.json")):
        for group in json.loads(path.read_text(encoding="utf-8"), parse_float=Number):
            with tempfile.TemporaryDirectory() as folder:
                verdicts = check(args, draft, group, Path(folder))
            if verdicts is None:
                remote[path.stem] += len(group["tests"])
            for test, verdict in zip(group["tests"], verdicts or []):
                if verdict == test["valid"]:
                    agreed += 1
                else:
                    differing += 1
                    print(f"{path.name}: {group['description']}: {test['description']}: {verdict}")
    files = ", ".join(f"{name} {count}" for name, count in remote.items())
    print(f"draft {draft}: {agreed} agree, {differing} differ, {remote.total()} remote ({files})")
    return differing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="the folder that holds tests/ and remotes/")
    parser.add_argument("--sonde", default="build/sonde")
    parser.add_argument("--remotes", action="store_true")
    args = parser.parse_args()
    sys.exit(sum(compare(args, draft) for draft in DRAFTS) > 0)


if __name__ == "__main__":
    main()
