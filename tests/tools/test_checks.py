"""The checks of layers and names find what they are meant to, in small trees of sources."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools"


class OnSource(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)

    def run_tool(self, name):
        done = subprocess.run([sys.executable, "-B", TOOLS / name, self.folder],
                              capture_output=True, text=True, timeout=120)
        return done.returncode, done.stderr


class Layers(OnSource):
    def test_the_layer_check_finds_an_include_from_above(self):
        self.file("sat/a.c", '#include "base/vec.h"\n#include "smt/solver.h"\n')
        status, err = self.run_tool("check_layers.py")
        self.assertEqual((status, err), (1, "sat/a.c:2: sat/ may not include smt/solver.h\n"))

    def test_formats_may_not_solve_and_the_command_may_not_decide(self):
        for layer in "formats", "cli":
            self.file(f"{layer}/a.c", '#include "terms/term.h"\n#include "smt/solver.h"\n')
        status, err = self.run_tool("check_layers.py")
        self.assertEqual((status, err), (1, "formats/a.c:2: formats/ may not include smt/solver.h\n"
                                            "cli/a.c:2: cli/ may not include smt/solver.h\n"))


class Names(OnSource):
    def clashes(self, header, first, second):
        for name, content in ("a.h", header), ("a.c", first), ("b.c", second):
            self.file(f"sat/{name}", content)
        status, err = self.run_tool("check_names.py")
        self.assertEqual(status, 1 if err else 0)
        return err.splitlines()

    def test_no_other_file_may_have_a_name_of_a_header(self):
        header = """
#define LIMIT 3
typedef enum { RED = MAX(1, 2), GREEN } colour;
typedef int (*visitor)(int depth);
struct node { int next; };
extern const int sizes[];
void report(const char *format, ...) PRINTF_LIKE(1);
static inline int twice(int n) { return 2 * n; }
"""
        private = """
enum { LIMIT, GREEN };
struct node { char c; };
static int colour, visitor = 1, sizes[2] = {1, 2};
static void report(void) {}
static vec(int) twice;
"""
        self.assertEqual(self.clashes(header, "", private),
                         [f"{name} is declared in sat/a.h, sat/b.c" for name in [
                             "GREEN", "LIMIT", "colour", "report", "sizes", "tag node", "twice",
                             "visitor"]])

    def test_two_files_may_not_have_types_of_one_name(self):
        self.assertEqual(self.clashes("", "typedef struct { int n; } cell;", "typedef int cell;"),
                         ["cell is declared in sat/a.c, sat/b.c"])

    def test_private_names_members_and_definitions_do_not_clash(self):
        header = "typedef struct list list; typedef struct { int step; } walk; int size(list *l);"
        private = "enum { LIMIT = 2 }; /* int walk; */ static void step(int walk) {}"
        definitions = "struct list { int n; }; int size(list *l) { enum { walk }; return walk; }"
        self.assertEqual(self.clashes(header, private + definitions, private), [])


if __name__ == "__main__":
    unittest.main()
