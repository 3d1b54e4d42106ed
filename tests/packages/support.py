"""Runs packaging tools in folders outside the checkout."""

import os
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def scratch(case):
    folder = tempfile.TemporaryDirectory()
    case.addClassCleanup(folder.cleanup)
    return Path(folder.name)


def output(*command, cwd=None, **variables):
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **variables}, text=True,
                          capture_output=True)
    if done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout
