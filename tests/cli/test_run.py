"""`sonde run` on rules, schemas and Lustre, against small programs that behave and misbehave."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from support import ROOT, SONDE, run

IS_SANITIZED = os.environ.get("SONDE_SANITIZERS", "none") != "none"
plain_build_only = unittest.skipIf(IS_SANITIZED, "other tests cover its use of memory")

# Importing the module json would take longer than all else that these programs do.
PRELUDE = """
import sys
true, false, null = True, False, None
def say(**answer):
    print(repr(answer).replace("'", '"').replace("True", "true").replace("False", "false"))
"""
RULES = "x, y: int in 0..100 require small: x + y <= 150"
NUMBER = {"type": "integer", "minimum": 0, "maximum": 100}
SCHEMA = {"type": "object", "required": ["x", "y"], "properties": {"x": NUMBER, "y": NUMBER}}
VALIDATOR = """
for count, line in enumerate(sys.stdin):
    row = eval(line)
    ok = (type(row) is dict and all(type(row.get(k)) is int and 0 <= row[k] <= 100 for k in "xy")
          and row["x"] + row["y"] <= 150)
    odd = ok and row["x"] > 40 and row["y"] > 7
    %s
    say(accepted=ok)
"""
PUMP = """
was, last, dry = "Idle", None, 0
for line in sys.stdin:
    step = eval(line)
    if "level" not in step:
        was, last, dry = "Idle", None, 0
        print(line)
        continue
    level = step["level"]
    dry = dry + 1 if was == "Filling" and level <= last else 0
    was = ("Locked" if dry >= %d or was == "Locked" and not step["reset"] else
           "Filling" if level < 20 else "Idle" if level > 80 or was == "Locked" else was)
    last = level
    say(mode=was, alarm=was == "Locked" or level > 95)
"""
ACCEPT = """echo '{"accepted":true}'"""
LEAST = '{"x":41,"y":8}\n'
PUMP_MODEL = str(ROOT / "examples" / "pump.lus")


def python(script):
    return ["--", sys.executable, "-I", "-S", "-u", "-c", PRELUDE + script]


def validator(slip="pass"):
    return python(VALIDATOR % slip)


def shell(script):
    return ["--", "sh", "-c", script]


def on_rules(*arguments, rules=RULES):
    return run("run", "-e", rules, "--seed", "1", *arguments)


def is_gone(pid):
    """A killed process may take a moment to go, and may stay as a zombie."""
    for _ in range(2000):
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return True
        except OSError:
            return True
        time.sleep(0.005)
    return False


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name, content=""):
        (self.folder / name).write_text(content)
        return str(self.folder / name)


class Rows(InFolder):
    @plain_build_only
    def test_a_right_program_passes_each_kind_of_row_and_sees_only_variables(self):
        status, out, notes = on_rules("-n", "40", *validator("assert list(row) == ['x', 'y']"))
        self.assertEqual((status, out), (0, ""), notes)
        self.assertRegex(notes, r"pass: 40 rows \(\d+ boundary, \d+ invalid, .*\d+ random\)")

    def test_a_refused_row_is_shrunk_and_the_printed_command_repeats_it(self):
        status, out, notes = run("run", "-e", RULES, *validator("ok &= not odd  # it's $HOME"))
        self.assertEqual((status, out), (1, LEAST), notes)
        self.assertIn('expected: {"accepted":true}', notes)
        again = subprocess.run(["bash", "-c", notes.splitlines()[-1]], capture_output=True,
                               text=True)
        self.assertEqual((again.returncode, again.stdout, again.stderr), (1, out, notes))

    @plain_build_only
    def test_an_accepted_invalid_row_keeps_breaking_its_rule(self):
        slip = "ok = 0 <= row['x'] <= 100 and 0 <= row['y'] <= 100"
        status, out, notes = on_rules(*validator(slip))
        self.assertEqual((status, sum(json.loads(out).values())), (1, 151))
        self.assertIn("since the row breaks small", notes)
        self.assertEqual(on_rules("--valid-only", "-n", "30", *validator(slip))[0], 0)

    @plain_build_only
    def test_shrinking_does_not_slip_to_another_error(self):
        slip = ("if odd or count and row == {'x': 0, 'y': 0}: "
                "say(error='KeyError: no' if odd else 'ValueError: no'); continue")
        suite = self.file("rows.csv", "x,y\n70,70\n")
        self.assertEqual(on_rules("--suite", suite, *validator(slip))[:2], (1, LEAST))

    def test_a_failure_that_depends_on_earlier_rows_is_flaky(self):
        status, _, notes = on_rules(*validator("ok ^= count == 2"))
        self.assertEqual(status, 1)
        self.assertIn("flaky", notes)

    def test_stored_rows_are_judged_by_the_rules_and_lose_their_notes(self):
        rows = run("invalid", "-e", RULES)[1] + '{"x":1,"y":2}\n{"x":"a","y":2,"sonde":{}}\n'
        status, _, notes = on_rules("--suite", self.file("rows.jsonl", rows),
                                    *validator("assert 'sonde' not in row"))
        self.assertEqual(status, 0, notes)
        self.assertIn(f"{len(rows.splitlines())} stored", notes)

    @plain_build_only
    def test_an_error_that_is_null_or_false_is_none(self):
        for error, status in ("null", 0), ("false", 0), ("true", 1):
            script = f"""while read l; do echo '{{"accepted":true,"error":{error}}}'; done"""
            self.assertEqual(on_rules("--valid-only", "-n", "1", *shell(script))[0], status)

    def test_an_empty_suite_leaves_the_verdict_open(self):
        self.assertEqual(on_rules("--suite", self.file("rows.csv", "x,y\n"), "--", "cat")[0], 3)

    def test_rules_without_a_solution_do_not_pass(self):
        status, _, notes = on_rules("--", "cat", rules="x: int in 0..9 require x > 9")
        self.assertEqual(status, 1)
        self.assertIn("no solution exists", notes)

    def test_a_schema_with_rules_passes_or_is_shrunk(self):
        words = ["run", self.file("s.json", json.dumps(SCHEMA)), "-n", "60", "--seed", "1",
                 "--rules", self.file("r.sonde", "require x + y <= 150")]
        self.assertEqual(run(*words, *validator())[:2], (0, ""))
        self.assertEqual(run(*words, *validator("ok &= not odd"))[:2], (1, LEAST))
        suite = self.file("rows.jsonl", '[]\n{"x":99,"y":99}\n{"x":70,"y":70,"z":[1]}\n')
        self.assertEqual(run(*words, "--suite", suite, *validator("ok &= not odd"))[:2], (1, LEAST))


class Misbehaviour(InFolder):
    def fails(self, words, *arguments):
        status, out, notes = on_rules(*arguments, rules="x: int in 0..3")
        self.assertEqual(status, 1, notes)
        self.assertIn(words, notes)
        return out, notes

    def test_wrong_usage_is_refused(self):
        for words, message in [
            ([], "expected --"),
            (["--", "./no such program"], "cannot start './no such program'"),
            (["--wait", "0", "--", "cat"], "more than 0"),
            (["--cover", "mcdc", "--", "cat"], "only for machines"),
            (["--junit", str(self.folder / "no" / "j.xml"), "--", "cat"], "cannot write"),
        ]:
            status, _, notes = on_rules(*words)
            self.assertEqual(status, 2)
            self.assertIn(message, notes)

    @plain_build_only
    def test_flags_after_the_dashes_are_the_programs(self):
        self.fails("got: --version", "--", "sh", "-c", 'read l; echo "$0"', "--version")

    def test_a_crash_is_shrunk_through_restarts_and_shows_standard_error(self):
        script = f"""while read l; do case $l in *[23]*) echo oops >&2; exit 7;; esac
                     {ACCEPT}; done"""
        out, notes = self.fails("exited with status 7", "--valid-only", *shell(script))
        self.assertEqual(out, '{"x":2}\n')
        self.assertIn("    oops\n", notes)

    @plain_build_only
    def test_a_verdict_that_is_no_boolean_is_told_so(self):
        self.fails("must be true or false",
                   *shell("""while read l; do echo '{"accepted":1}'; done"""))

    def test_a_signal_is_named(self):
        self.fails("killed by signal 9", *shell("read l; kill -9 $$"))

    @plain_build_only
    def test_an_exit_is_seen_although_a_child_holds_the_pipes(self):
        self.fails("exited with status 4", *shell("read l; sleep 100 & exit 4"))

    @plain_build_only
    def test_a_program_that_never_answers_gets_the_hint_to_flush(self):
        self.fails("flush", "--wait", "0.01", "--", "sed", 's/.*/{"accepted":true}/')

    def test_half_a_line_is_shown(self):
        self.fails("half without a newline", "--wait", "0.01",
                   *shell("printf half; read l; read l"))

    def test_a_second_answer_fails(self):
        self.fails("more lines than it gets", "--valid-only",
                   "--", "sed", "-u", r's/.*/{"accepted":true}\n{"accepted":true}/')

    def test_floods_end(self):
        self.fails("floods its output", "--", "cat", "/dev/zero")
        self.fails("blank lines", *shell("yes '' & read l; read l"))

    @plain_build_only
    def test_slow_start_up_is_no_hang(self):
        """The answer is there before the row is read, so no wait can be too short for it."""
        script = f"sleep 0.1; {ACCEPT}; read l; read l"
        status, _, notes = on_rules("--valid-only", "-n", "1", "--wait", "0.01", *shell(script))
        self.assertEqual(status, 0, notes)

    def test_much_standard_error_is_no_hang(self):
        script = f"head -c 300000 /dev/zero >&2; while read l; do {ACCEPT}; done"
        status, _, notes = on_rules("--valid-only", "-n", "1", *shell(script))
        self.assertEqual(status, 0, notes)

    def test_a_report_does_not_overwrite_the_rules(self):
        rules = self.file("r.sonde", RULES)
        for report in rules, f"{self.folder}/./r.sonde":
            self.assertEqual(run("run", rules, "--junit", report, "--", "cat")[0], 2)
            self.assertEqual(Path(rules).read_text(), RULES)

    def test_a_report_does_not_overwrite_the_tested_program(self):
        script = self.file("app.sh", "exit 0")
        self.assertEqual(on_rules("--junit", script, "--", "sh", script)[0], 2)
        self.assertEqual(Path(script).read_text(), "exit 0")

    def test_the_report_is_xml_whatever_is_printed(self):
        report = self.file("report.xml")
        rubbish = shlex.quote(r'<&"]]>\377\000\033\357\277\277\n')
        self.fails("no answer", "--junit", report,
                   *shell(f"read l; printf {rubbish} >&2; printf {rubbish}"))
        suite = ElementTree.parse(report).find("testsuite")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("1", "1"))
        self.assertIn('<&"]]>\\xff\\x00', suite.find("testcase/failure").get("message"))

    @unittest.skipUnless(os.path.isdir("/proc/self"), "it looks for processes in /proc")
    @plain_build_only
    def test_no_child_outlives_sonde(self):
        os.mkfifo(self.folder / "ids")
        script = "read l; sleep 100 & echo $$ $! > ids; wait"
        for number, status in (signal.SIGINT, 3), (signal.SIGTERM, -15), (signal.SIGKILL, -9):
            with subprocess.Popen(
                [SONDE, "run", "-e", RULES, "--junit", "j.xml", "--wait", "600", *shell(script)],
                cwd=self.folder, stderr=subprocess.DEVNULL,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as sonde:
                ids = (self.folder / "ids").read_text().split()
                sonde.send_signal(number)
                self.assertEqual(sonde.wait(), status)
            self.assertEqual([is_gone(pid) for pid in ids], [True, True])
            self.assertIsNotNone(ElementTree.parse(self.folder / "j.xml").find(".//error"))

    @unittest.skipUnless(os.path.exists("/proc/thread-self/children"), "only Linux lists them")
    def test_a_child_that_leaves_the_group_is_killed_too(self):
        script = "read l; setsid sh -c 'sleep 100 & echo $!; wait' & read l"
        notes = self.fails("no answer", *shell(script))[1]
        self.assertTrue(is_gone(notes.split("got: ")[1].split()[0]))

    @plain_build_only
    def test_a_closed_output_does_not_turn_a_failure_into_a_pass(self):
        closed, output = os.pipe()
        os.close(closed)
        with open(output, "wb") as pipe:
            done = subprocess.run([SONDE, "run", "-e", RULES, "--", "cat"], stdout=pipe,
                                  stderr=subprocess.DEVNULL)
        self.assertEqual(done.returncode, 1)

    def test_a_timeout_leaves_the_verdict_open(self):
        self.assertEqual(on_rules("--timeout", "0.05", "--", "sleep", "100")[:2], (3, ""))


class Lustre(InFolder):
    @plain_build_only
    def test_a_right_program_passes_with_coverage(self):
        status, out, notes = run("run", PUMP_MODEL, "--seed", "1", "-n", "200", *python(PUMP % 3))
        self.assertEqual((status, out), (0, ""), notes)
        self.assertRegex(notes, r"covers \d+ of \d+ mcdc goals.*\n.*pass: \d+ tests, 200 steps")

    def test_a_failure_is_a_short_log_that_simulate_refuses_and_run_repeats(self):
        for form in ["csv"] if IS_SANITIZED else ["jsonl", "csv"]:
            words = ["run", PUMP_MODEL, "--seed", "1", "--format", form]
            status, out, notes = run(*words, *python(PUMP % 4))
            self.assertEqual(status, 1, notes)
            log = self.file("log." + form, out)
            self.assertIn("step 4: the model gives mode = Locked",
                          run("simulate", PUMP_MODEL, log)[2])
            self.assertEqual(run(*words, "--suite", log, *python(PUMP % 4))[:2], (1, out))
        self.assertEqual(out.count(",0,false,"), 4)

    def test_a_number_in_quotes_is_a_wrong_output(self):
        model = self.file("m.lus", "node m(a: int) returns (b: int); let b = 7; tel")
        script = """while read -r l; do case $l in *reset*) echo "$l";; *) echo '{"b":"7"}';; esac
                    done"""
        words = ["-n", "1", *shell(script)]
        self.assertEqual(run("run", model, *words)[0], 1)
        self.assertEqual(run("run", model, "--numbers=string", *words)[0], 0)

    def test_outputs_that_the_model_leaves_open_check_nothing(self):
        model = self.file("m.lus", "node m(a: int) returns (b: int); let b = pre a; tel")
        status, _, notes = run("run", model, "-n", "1", "--", "cat")
        self.assertEqual(status, 3, notes)
        self.assertIn("nothing is checked", notes)

    def test_a_program_is_restarted_if_its_steps_look_like_a_reset(self):
        model = self.file("m.lus", "node m(reset: bool) returns (n: int); let "
                          "n = 0 -> if reset then 0 else pre n + 1; tel")
        script = """n=-1; while read l; do case $l in *true*) n=0;; *) n=$((n + 1));; esac
                    echo '{"n":'$n'}'; done"""
        status, _, notes = run("run", model, "--seed", "1", "-n", "120", *shell(script))
        self.assertEqual(status, 0, notes)

    def test_tests_keep_the_assertions_and_reals_may_be_rounded(self):
        model = self.file("m.lus", "node m(a: int) returns (third: real); let "
                          "assert a > 5 and (true -> a > pre a); third = real(a) / 3.0 + "
                          "(if a > 50 then 1.0 else 0.0); tel")
        script = """
last = 5
for line in sys.stdin:
    a = eval(line).get("a")
    assert a is None or a > last
    last = a or 5
    say(third=a / 3 + (a > 50) * %d) if a else print(line)
"""
        status, _, notes = run("run", model, "--seed", "1", "-n", "99", *python(script % 1))
        self.assertEqual(status, 0, notes)
        status, out, notes = run("run", model, "--seed", "1", *python(script % 0))
        self.assertEqual((status, json.loads(out)["steps"]), (1, [{"a": 51, "third": 17}]), notes)


if __name__ == "__main__":
    unittest.main()
