"""Runs the command under test on a small stack."""

import os
import resource
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SONDE = os.path.abspath(os.environ.get("SONDE", ROOT / "build" / "sonde"))
# Sanitizers make frames larger, and everything slower.
IS_SANITIZED = os.environ.get("SONDE_SANITIZERS", "none") != "none"
STACK_BYTES = (1024 if IS_SANITIZED else 256) * 1024


def shrink_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, STACK_BYTES))


def run(command, text, *operands):
    """Return the status, the output and the notes of a command on this text."""
    done = subprocess.run([SONDE, *command.split(), "-", *operands], capture_output=True,
                          input=text if isinstance(text, bytes) else text.encode(),
                          preexec_fn=shrink_stack, timeout=3000)
    return done.returncode, done.stdout.decode(), done.stderr.decode()
