"""The ways in which Python and Ruby programs get sonde, each tried outside the checkout.

Each compiles the library, so they do that without optimisation. None needs a network.
"""

import os
import shutil
import subprocess
import sys
import unittest
import zipfile

from support import ROOT, output, scratch

PYTHON_JOB = """import sonde
x, y = sonde.Int("x"), sonde.Int("y")
print(*sonde.Solver().solve([x, y], [x + y == 10**20, x >= 0, y >= 0], "min").values())"""
RUBY_JOB = """x, y = Sonde.int("X"), Sonde.int("Y")
puts Sonde::Solver.new.solve([x, y], [(x + y).eq(10**20), x >= 0, y >= 0], :min).values * " " """
ANSWER = f"0 {10**20}\n"


def python_with_meson():
    for python in sys.executable, "/usr/bin/python3":
        if subprocess.run([python, "-c", "import mesonpy"], capture_output=True).returncode == 0:
            return python
    raise AssertionError("meson-python is not installed")


class Bindings(unittest.TestCase):
    def setUp(self):
        """Copy the files as they are now, committed or not."""
        for name in "SONDE_LIBRARY", "PYTHONPATH", "RUBYLIB":
            os.environ.pop(name, None)
        self.folder = scratch(type(self))
        self.source = self.folder / "source"
        for name in output("git", "ls-files", "--cached", "--others", "--exclude-standard",
                           cwd=ROOT).splitlines():
            if (ROOT / name).exists():
                (self.source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.source / name)

    def call(self, *command, **variables):
        return output(*command, cwd=self.folder, CFLAGS="-O0", PIP_NO_INDEX="1",
                      PIP_NO_CACHE_DIR="1", PIP_DISABLE_PIP_VERSION_CHECK="1", **variables)

    def test_the_wheel_holds_the_package_alone_and_runs(self):
        python = python_with_meson()
        self.call(python, "-m", "build", "--wheel", "--no-isolation", "--skip-dependency-check",
                  "--outdir", ".", self.source)
        shutil.rmtree(self.source)
        [wheel] = self.folder.glob("*.whl")
        self.assertRegex(wheel.name, "-py3-none-linux_")
        names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
        modules = {f"sonde/{path.name}" for path in ROOT.glob("bindings/python/sonde/*.py")}
        self.assertEqual(names, modules | {"sonde/libsonde.so", "sonde/py.typed"})
        self.call(python, "-m", "venv", "venv")
        self.call("venv/bin/pip", "install", wheel)
        self.assertEqual(self.call("venv/bin/python", "-c", PYTHON_JOB), ANSWER)

    def test_pip_installs_from_a_git_url(self):
        for step in ["init"], ["add", "--all"], ["commit", "--message", "All"]:
            output("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *step,
                   cwd=self.source)
        self.call(python_with_meson(), "-m", "venv", "--system-site-packages", "venv")
        # With a build folder, an old meson-python does not compile once more for the metadata.
        self.call("venv/bin/pip", "install", "--no-build-isolation", "--config-settings",
                  f"builddir={self.folder / 'build'}", f"git+file://{self.source}")
        shutil.rmtree(self.source)
        shutil.rmtree(self.folder / "build")
        self.assertEqual(self.call("venv/bin/python", "-c", PYTHON_JOB), ANSWER)

    def test_the_gem_compiles_its_library(self):
        output("gem", "build", "--output", self.folder / "sonde.gem",
               cwd=self.source / "bindings" / "ruby")
        shutil.rmtree(self.source)
        places = {"GEM_HOME": str(self.folder / "gems"),
                  "GEM_PATH": self.call("gem", "env", "gempath").strip()}
        self.call("gem", "install", "--local", "--no-document", "sonde.gem", **places)
        self.assertEqual(self.call("ruby", "-rsonde", "-e", RUBY_JOB, **places), ANSWER)


if __name__ == "__main__":
    unittest.main()
