"""The ways in which C programs get sonde, each tried outside the checkout after `./dev dist`."""

import json
import re
import shutil
import tarfile
import unittest

from support import HERE, ROOT, output, scratch

EXAMPLE = ROOT / "tests" / "api" / "example.c"
ANSWER = 'x = 0 in {"x":0,"y":10}\n'


def needed_libraries(program):
    return set(re.findall(r"NEEDED\s+(\S+)", output("objdump", "-p", program)))


def declared_names(header):
    return set(re.findall(r"\b(sonde_\w+)\(", header.read_text()))


def exported_names(binary):
    table = output("nm", "--extern-only", "--defined-only", binary)
    return set(re.findall(r"^\w+ \w (\S+)$", table, re.MULTILINE))


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = scratch(cls)
        output("meson", "install", "-C", ROOT / "build", "--destdir", cls.folder)

    def find(self, name):
        [path] = [path for path in self.folder.rglob(name) if path.is_file()]
        return path

    def compile_example(self, *flags):
        found = output("pkg-config", "--cflags", "--libs", *flags, "sonde",
                       PKG_CONFIG_PATH=str(self.find("sonde.pc").parent),
                       PKG_CONFIG_SYSROOT_DIR=str(self.folder))
        output("cc", EXAMPLE, *found.split(), *flags, "-o", "example", cwd=self.folder)
        return self.folder / "example"

    def complete(self, shell, line):
        if shell == "fish":
            script = f"source {self.find('sonde.fish')}; complete -C '{line}'"
            listed = output("fish", "--no-config", "-c", script, cwd=HERE)
            return [choice.split("\t")[0] for choice in listed.splitlines()]
        words = line.split(" ")
        script = f"""source {self.find('completions/sonde')}
                     COMP_WORDS=({' '.join(map(repr, words))}) COMP_CWORD={len(words) - 1}
                     _sonde sonde '{words[-1]}' '{words[-2]}'; echo "${{COMPREPLY[@]}}" """
        return output("bash", "-c", script, cwd=HERE).split()

    def test_pkg_config_links_the_shared_library_by_its_soname(self):
        example = self.compile_example()
        self.assertIn("libsonde.so.0", needed_libraries(example))
        libraries = str(self.find("libsonde.so").parent)
        self.assertEqual(output(example, LD_LIBRARY_PATH=libraries), ANSWER)

    def test_pkg_config_links_the_static_library(self):
        self.assertEqual(output(self.compile_example("--static")), ANSWER)

    def test_the_library_needs_libc_and_gmp_alone(self):
        names = {name.split(".")[0] for name in needed_libraries(self.find("libsonde.so"))}
        self.assertEqual(names, {"libc", "libgmp"})

    def test_the_command_runs_an_installed_example(self):
        row = output(self.find("bin/sonde"), "min", self.find("sum.smt2"))
        self.assertEqual(sorted(json.loads(row).values()), [0, 10])

    def test_the_man_page_has_every_command_and_flag(self):
        command = self.find("bin/sonde")
        page = re.sub(".\b", "", output("mandoc", "-Werror", "-Tascii", self.find("man1/sonde.1")))
        names = re.findall(r"^  ([a-z]+) [A-Z]", output(command, "--help"), re.MULTILINE)
        self.assertIn("sample", names)
        for name in names:
            self.assertIn(f"sonde {name} ", page)
            for flag in re.findall(r"^  (-\S+)", output(command, name, "--help"), re.MULTILINE):
                self.assertRegex(page, rf"\n +{flag}\b")

    def test_shells_complete_commands_flags_choices_and_files(self):
        for shell in "bash", "fish":
            for line, expected in [
                ("sonde bound", ["boundary", "bounds"]),
                ("sonde sample --mo", ["--mode"]),
                ("sonde sample --mode ", ["even", "spread", "uniform"]),
                ("sonde min --format csv", ["csv", "csv-excel", "csv-raw"]),
                ("sonde min without", ["without_gmp.c"]),
            ]:
                with self.subTest(shell=shell, line=line):
                    self.assertEqual(sorted(self.complete(shell, line)), expected)
        output("zsh", "-n", self.find("_sonde"))


class OtherBuilds(unittest.TestCase):
    def test_the_static_library_stays_sealed_under_link_time_optimisation(self):
        folder = scratch(type(self))
        output("meson", "setup", folder, ROOT, "-Db_lto=true", "-Doptimization=0")
        output("ninja", "-C", folder, "include/libsonde.a")
        library = folder / "include" / "libsonde.a"
        self.assertEqual(exported_names(library), declared_names(ROOT / "include" / "sonde.h"))
        output("cc", "-flto", "-I", ROOT / "include", EXAMPLE, library, "-lgmp", "-o", "example",
               cwd=folder)
        self.assertEqual(output(folder / "example"), ANSWER)

    def test_without_cmocka_the_tests_fail_and_say_why(self):
        folder = scratch(type(self))
        output("meson", "setup", folder, ROOT, "-Dgmp=disabled", PKG_CONFIG_LIBDIR=str(folder),
               CMAKE="false")
        with self.assertRaisesRegex(AssertionError, "cannot run the tests without cmocka"):
            output("meson", "test", "-C", folder, "--no-rebuild")


class SingleFile(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = scratch(cls)
        for name in "sonde.c", "sonde.h":
            shutil.copy(ROOT / "dist" / name, cls.folder)
        output("cc", "-Wall", "-Wextra", "-Werror", "-c", "sonde.c", cwd=cls.folder)
        output("cc", "-I.", HERE / "without_gmp.c", "sonde.o", "-o", "answers", cwd=cls.folder)

    def answers(self, source):
        """For any, the least, the greatest, a uniform and a spread row."""
        lines = output(self.folder / "answers", source).splitlines()
        self.assertEqual(len(lines), 5)
        return lines

    def test_plain_cc_builds_the_example_on_libc_alone(self):
        output("cc", "-I.", EXAMPLE, "sonde.o", "-o", "example", cwd=self.folder)
        self.assertEqual(output(self.folder / "example"), ANSWER)
        self.assertEqual(needed_libraries(self.folder / "example"), {"libc.so.6"})

    def test_it_exports_exactly_what_the_header_declares(self):
        self.assertEqual(exported_names(self.folder / "sonde.o"),
                         declared_names(self.folder / "sonde.h"))

    def test_it_is_strict_c11_with_gmp_too(self):
        output("cc", "-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-DSONDE_GMP",
               "-fsyntax-only", "sonde.c", cwd=self.folder)

    def test_ordinary_problems_need_no_big_number(self):
        for source in [(ROOT / "examples" / "subscription.sonde").read_text(),
                       "x: int  y: int  z: int  require x + 2 * y < 3 * z",
                       "x: real  y: real  require x < y",
                       "code: string matches /[a-z]{20,40}/"]:
            for line in self.answers(source):
                self.assertRegex(line, "^sat ", source)

    def test_a_number_of_63_bits_is_exact(self):
        self.assertEqual(self.answers(f"x: int  require x == {2 ** 62 + 1}")[0],
                         f'sat {{"x":{2 ** 62 + 1}}}')

    def test_a_number_that_outgrows_63_bits_gives_unknown_with_the_reason(self):
        for source in [f"x: int  require x > {2 ** 64}",
                       f"x: int  y: int  require x > {2 ** 40}  require y > {2 ** 40} * x",
                       f"(declare-const x Real) (assert (= (* {3 ** 30} {5 ** 20} x) 1))"]:
            for line in self.answers(source):
                self.assertRegex(line, "^unknown .*more than 63 bits.*no GMP", source)


class Core(unittest.TestCase):
    def assert_is_the_core(self, folder, library, *flags):
        self.assertEqual(exported_names(library), declared_names(ROOT / "include" / "sonde.h"))
        output("cc", "-I", ROOT / "include", HERE / "core.c", library, *flags, "-o", "core",
               cwd=folder)
        lines = output(folder / "core").splitlines()
        self.assertEqual(lines[:6], ['{"x":4}'] * 5 + ["127"])
        self.assertEqual([line.partition("only the core, which lacks ")[2] for line in lines[6:]],
                         ["bit operators on integers", "sonde_parse", "boundary and invalid rows",
                          "sonde_run", "sonde_machine_back"])

    def test_the_library_solves_and_says_what_it_lacks(self):
        folder = scratch(type(self))
        output("meson", "setup", folder, ROOT, "-Dmodules=core", "-Doptimization=0",
               "-Dwerror=true")
        output("ninja", "-C", folder)
        self.assert_is_the_core(folder, folder / "include" / "libsonde.a", "-lgmp")

    def test_so_does_the_single_file(self):
        folder = scratch(type(self))
        output("cc", "-Wall", "-Wextra", "-Werror", "-c", ROOT / "dist" / "sonde-core.c",
               cwd=folder)
        self.assert_is_the_core(folder, folder / "sonde-core.o")


class SourceArchive(unittest.TestCase):
    def test_it_builds_as_a_subproject_without_gmp(self):
        folder = scratch(type(self))
        shutil.copy(HERE / "subproject" / "meson.build", folder)
        shutil.copy(EXAMPLE, folder)
        [archive] = (ROOT / "dist").glob("sonde-*.tar.gz")
        with tarfile.open(archive) as contents:
            contents.extractall(folder / "subprojects")
        next((folder / "subprojects").iterdir()).rename(folder / "subprojects" / "sonde")
        output("meson", "setup", "build", "--buildtype=plain", "--force-fallback-for=sonde",
               "-Dsonde:gmp=disabled", cwd=folder)
        output("ninja", "-C", "build", "example", cwd=folder)
        self.assertEqual(output(folder / "build" / "example"), ANSWER)
        [library] = (folder / "build").rglob("libsonde.so")
        self.assertEqual(needed_libraries(library), {"libc.so.6"})


if __name__ == "__main__":
    unittest.main()
