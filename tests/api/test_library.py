"""The libraries as they are shipped: what they export, what they use, and a program on each."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("SONDE_LIBRARIES", ROOT / "build" / "include"))
SHARED, STATIC = BUILT / "libsonde.so", BUILT / "libsonde.a"


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def symbols(*arguments):
    return {line.split()[-1].split("@")[0] for line in output("nm", *arguments).splitlines()
            if " " in line}


class Library(unittest.TestCase):
    def test_both_export_exactly_what_the_header_declares(self):
        declared = set(re.findall(r"\b(sonde_\w+)\(", (ROOT / "include" / "sonde.h").read_text()))
        self.assertEqual(symbols("--dynamic", "--defined-only", SHARED), declared)
        self.assertEqual(symbols("--extern-only", "--defined-only", STATIC), declared)

    def test_the_misuse_tests_call_every_function(self):
        called = {function for name in ("misuse.c", "plugin_faults.c")
                  for function in re.findall(r"sonde_\w+", (ROOT / "tests/api" / name).read_text())}
        self.assertEqual(symbols("--dynamic", "--defined-only", SHARED) - called, {"sonde_version"})

    def test_it_never_prints_exits_or_aborts(self):
        banned = {"printf", "fprintf", "puts", "fputs", "fwrite", "write", "exit", "_exit", "abort",
                  "stdout", "stderr", "getenv", "qsort", "rand", "exp", "log", "pow", "sin", "cos"}
        used = symbols("--undefined-only", STATIC)
        self.assertIn("realloc", used)
        self.assertEqual(used & banned, set())

    def test_it_has_no_mutable_global(self):
        table = output("objdump", "--syms", STATIC)
        self.assertIn(".rodata", table)
        self.assertEqual(re.findall(r" O \.t?(?:bss|data(?!\.rel\.ro))\S*\s.*", table), [])

    def test_the_example_runs_as_c99_and_as_cpp(self):
        for compiler, language, libraries in [
            ("cc", ["-std=c99"], [SHARED, f"-Wl,-rpath,{BUILT}"]),
            ("cc", ["-std=c99"], [STATIC, "-lgmp", "-lm"]),
            ("c++", ["-std=c++11", "-xc++"], [SHARED, f"-Wl,-rpath,{BUILT}"]),
        ]:
            with self.subTest(language), tempfile.TemporaryDirectory() as folder:
                if not shutil.which(compiler):
                    self.skipTest(f"no {compiler}")
                flags = [*language, "-pedantic", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
                source = ROOT / "tests" / "api" / "example.c"
                output(compiler, *flags, source, "-xnone", *libraries, "-o", f"{folder}/example")
                self.assertEqual(output(f"{folder}/example"), 'x = 0 in {"x":0,"y":10}\n')

    def test_the_plugin_examples_run(self):
        outputs = {"count_graphs": "543 graphs\n", "first_fail": r"(\.*Q\.*\n){12}[1-9]"}
        for name, wanted in outputs.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                output("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror",
                       f"-I{ROOT}/include", ROOT / "examples" / "plugins" / f"{name}.c", SHARED,
                       f"-Wl,-rpath,{BUILT}", "-o", f"{folder}/example")
                self.assertRegex(output(f"{folder}/example"), "^" + wanted)


if __name__ == "__main__":
    unittest.main()
