#!/usr/bin/env python3
"""Plants one-line faults in the solver, and expects a checker to stop each.

It compiles the one faulty file in a scratch folder, and links it with the rest of a build that has
assertions. Neither the source nor that build is changed.

Example: tests/faults/plant.py --build build-assert gomory
"""

import argparse
import json
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from fault import ROOT, Fault, all_faults

SECONDS = 60


class Build:
    def __init__(self, folder: Path):
        self.folder = folder.resolve()
        subprocess.run(["ninja", "-C", self.folder, "sonde"], check=True, stdout=subprocess.DEVNULL)
        listing = subprocess.check_output(["ninja", "-C", self.folder, "-t", "compdb", "-x"])
        self.steps = {step["output"]: step for step in json.loads(listing)}
        self.link = shlex.split(self.steps["sonde"]["command"])
        if any("-DNDEBUG" in step["command"] for step in self.steps.values()):
            sys.exit(f"{folder} has no assertions: set it up with -Db_ndebug=false")

    def step_for(self, file: str) -> dict:
        steps = (self.steps[word] for word in self.link if word.endswith(".o"))
        return next(s for s in steps if (self.folder / s["file"]).resolve() == ROOT / file)

    def with_fault(self, fault: Fault, scratch: Path) -> Path:
        step = self.step_for(fault.file)
        source, program = scratch / Path(fault.file).name, scratch / "sonde"
        source.write_text(fault.planted(), encoding="utf-8")
        moved = {step["file"]: source, step["output"]: scratch / "faulty.o", "sonde": program,
                 step["output"] + ".d": scratch / "faulty.d"}
        for command in (shlex.split(step["command"]) + ["-w"], self.link):
            subprocess.run([moved.get(word, word) for word in command], cwd=self.folder, check=True)
        return program


def run(program: Path, fault: Fault) -> subprocess.CompletedProcess:
    options = [word for option in fault.options for word in ("--option", option)]
    return subprocess.run([str(program), "-", "--timeout", str(SECONDS), *options],
                          input=fault.script, capture_output=True, text=True, timeout=2 * SECONDS)


def complaint(build: Build, fault: Fault) -> str:
    """Empty if the right checker stops the faulty program, and nothing stops the sound one."""
    sound = run(build.folder / "sonde", fault)
    if sound.returncode not in (0, 1) or "(error" in sound.stdout:
        return f"the script fails without the fault: {sound.stdout}{sound.stderr}"
    with tempfile.TemporaryDirectory() as scratch:
        faulty = run(build.with_fault(fault, Path(scratch)), fault)
    if faulty.returncode >= 0:
        return f"nothing stopped it, and it answered {' '.join(faulty.stdout.split())}"
    if fault.checker not in faulty.stderr:
        return f"something else stopped it: {faulty.stderr}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--build", type=Path, default=ROOT / "build-assert")
    parser.add_argument("words", nargs="*", help="only the faults with one of these in their name")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faults = [fault for fault in all_faults()
              if not arguments.words or any(word in fault.name for word in arguments.words)]
    build = Build(arguments.build)
    caught = 0
    for fault in faults:
        problem = complaint(build, fault).strip()
        print(f"MISSED {fault.name}: {problem}" if problem else f"caught {fault.name}", flush=True)
        caught += not problem
    print(f"{caught} of {len(faults)} faults were caught")
    return 0 if faults and caught == len(faults) else 1


if __name__ == "__main__":
    sys.exit(main())
