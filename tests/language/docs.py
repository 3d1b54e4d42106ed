"""Runs the examples in README.md and docs/, and compares what they print.

A fenced block whose info string has a second word, as in ```sonde plan.sonde, is saved under that
name in a scratch folder beside a copy of examples/. In a ```console block, each line that starts
with `$ ` runs in a shell on a terminal, and must print the lines below it. A line `...` stands for
any number of lines. A ```sonde block of the reference that has no name must have a solution.

`SONDE=build/sonde python3 tests/language/docs.py --update` rewrites the outputs that differ.
"""

import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Iterator, Match

ROOT = Path(__file__).resolve().parents[2]
SONDE = Path(os.environ["SONDE"]).resolve()
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STEP = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PROGRESS = re.compile(r"\r[^\r\n]*?\x1b\[K")


def pages() -> Iterator[Path]:
    yield from ROOT.glob("README.md")
    yield from sorted(ROOT.glob("docs/*.md"))


def on_terminal(command: str, folder: Path) -> str:
    screen, terminal = pty.openpty()
    environment = dict(os.environ, PATH=f"{folder / 'bin'}:{os.environ['PATH']}")
    with subprocess.Popen(command, shell=True, cwd=folder, env=environment,
                          stdin=subprocess.DEVNULL, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(screen, 65536):
                shown += chunk
        except OSError:  # how Linux reports that the other end has closed
            pass
    os.close(screen)
    return PROGRESS.sub("", shown.decode()).replace("\r", "")


def fits(expected: str, shown: str) -> bool:
    lines = ("(?:.*\n)*" if line == "..." else re.escape(line) + "\n"
             for line in expected.splitlines())
    return re.fullmatch("".join(lines), shown) is not None


def refreshed(expected: str, shown: str) -> str:
    """Keeps as many lines before and after an ellipsis as there were."""
    old, new = expected.splitlines(True), shown.splitlines(True)
    if "...\n" not in old:
        return shown
    tail = old[::-1].index("...\n")
    return "".join(new[:old.index("...\n")] + ["...\n"] + new[len(new) - tail:])


def replay(page: str, folder: Path) -> str:
    """Returns the page with the outputs that its commands really have."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "bin").mkdir()
    (folder / "bin" / "sonde").symlink_to(SONDE)

    def step(match: Match[str]) -> str:
        command, expected = match.groups()
        shown = on_terminal(command, folder)
        return f"$ {command}\n{expected if fits(expected, shown) else refreshed(expected, shown)}"

    def block(match: Match[str]) -> str:
        language, name, body = match.groups()
        if name and (ROOT / "examples" / Path(name).name).is_file():
            body = (ROOT / "examples" / Path(name).name).read_text(encoding="utf-8")
        if name:
            (folder / name).write_text(body, encoding="utf-8")
        elif language == "console":
            body = STEP.sub(step, body)
        return match.string[match.start():match.start(3)] + body + "```"

    return BLOCK.sub(block, page)


def replayed(page: Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return replay(page.read_text(encoding="utf-8"), Path(folder))


class Manual(unittest.TestCase):
    maxDiff = None

    def test_commands_print_what_the_pages_show(self) -> None:
        for page in pages():
            with self.subTest(page.name):
                self.assertEqual(page.read_text(encoding="utf-8"), replayed(page))

    def test_a_wrong_output_is_noticed(self) -> None:
        page = "```console\n$ sonde min -e 'x: int in 3..4'\nx\n4\n```"
        with tempfile.TemporaryDirectory() as folder:
            self.assertEqual(replay(page, Path(folder)), page.replace("\n4\n", "\n3\n"))

    def test_fragments_of_the_reference_have_solutions(self) -> None:
        reference = (ROOT / "docs" / "language.md").read_text(encoding="utf-8")
        for language, name, body in BLOCK.findall(reference):
            if language == "sonde" and not name:
                done = subprocess.run([str(SONDE), "-e", body], capture_output=True, text=True)
                self.assertEqual(done.returncode, 0, body + done.stderr)


if __name__ == "__main__":
    if sys.argv[1:] == ["--update"]:
        for stale in pages():
            stale.write_text(replayed(stale), encoding="utf-8")
    else:
        unittest.main()
