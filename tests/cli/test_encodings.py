"""A file is UTF-8 unless its byte-order mark or --encoding says otherwise."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

RULES = 'city: string in {"Zürich"}\n'
ROWS = "city\nZürich\n"
MACHINE = "machine M {\n input é(n: int in 0..1)\n initial a\n go: a -> a on é\n}\n"
LUSTRE = "-- café\nnode n(a: bool) returns (b: bool); let b = not a; tel\n"
SCRIPT = '(echo "é")\n'


class Encodings(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def sonde(self, words: str, files: dict[str, bytes]) -> tuple[int, str, str]:
        """The file named - is standard input."""
        for name, content in files.items():
            (self.folder / name).write_bytes(content)
        done = subprocess.run([os.path.abspath(os.environ["SONDE"]), *words.split()],
                              cwd=self.folder, input=files.get("-", b""), capture_output=True,
                              timeout=100)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    def test_every_kind_of_file_is_read_as_it_is_declared(self) -> None:
        for words, texts in [
            ("min a.sonde", {"a.sonde": RULES}),
            ("min -", {"-": RULES}),
            ("-", {"-": SCRIPT}),
            ("-", {"-": "c é\np cnf 1 1\n1 0\n"}),
            ("check a.sonde - --all", {"a.sonde": RULES, "-": ROWS}),
            ("simulate a.sonde b", {"a.sonde": MACHINE, "b": '{"gate":"é","values":{"n":1}}'}),
            ("simulate a.lus b", {"a.lus": LUSTRE, "b": "a,é\ntrue,é\n"}),
        ]:
            clean = self.sonde(words, {name: text.encode() for name, text in texts.items()})
            self.assertEqual(clean[0], 0, clean)
            for encoding, mark, flag in [
                ("utf-8", "\ufeff", ""), ("utf-8", "\ufeff", "--encoding cp1252"),
                ("utf-16-le", "\ufeff", ""), ("utf-16-be", "\ufeff", ""),
                ("utf-32-le", "\ufeff", ""), ("utf-32-be", "\ufeff", ""),
                ("utf-16-be", "", "--encoding utf-16be"), ("cp1252", "", "--encoding cp1252"),
                ("mac-roman", "", "--encoding macintosh"), ("gb18030", "", "--encoding gb18030"),
            ]:
                with self.subTest(words=words, encoding=encoding, flag=flag):
                    files = {name: (mark + text).encode(encoding) for name, text in texts.items()}
                    self.assertEqual(self.sonde(f"{words} {flag}", files), clean)

    def test_rules_in_utf8_stay_so_beside_rows_in_another_encoding(self) -> None:
        for encoding in ["cp1252", "utf-16le"]:
            files = {"a.sonde": RULES.encode(), "b.csv": ROWS.encode(encoding)}
            status, out, _ = self.sonde(f"check a.sonde b.csv --all --encoding {encoding}", files)
            self.assertEqual((status, json.loads(out)["city"]), (0, "Zürich"))

    def test_a_byte_that_does_not_decode_gets_its_place_and_the_flag(self) -> None:
        for words, content, message in [
            ("min a", b"x: int\r\n\r# \xc3\xa9\xe9 \n", "a:3:4: error: the byte 0xE9 is not UTF-8"),
            ("min a", b"x: int # \xc3", "a:1:10: error: the byte 0xC3"),
            ("min a", b"x: int # \xed\xa0\x80", "a:1:10: error: the byte 0xED"),
            ("min a", b"\xef\xbb\xbf# \xff\n", "a:1:3: error: the byte 0xFF"),
            ("min a", "x: int".encode("utf-16") + b"\n", "a:1:7: error: the byte 0x0A"),
            ("min a", "x: int".encode("utf-16le"), "--encoding utf-16le"),
            ("min a --encoding cp1252", b"\n\xe9\x81", "a:2:2: error: the byte 0x81 is not cp1252"),
            ("tests a", LUSTRE.encode("cp1252"), "a:1:7: error"),
            ("check -e s:string a", b"s\r\n" + b"abc\r\n" * 50000 + b"x\xe9\r\n", "a:50002:2: "),
        ]:
            with self.subTest(content[:30]):
                status, out, err = self.sonde(words, {"a": content})
                self.assertEqual((status, out), (2, ""))
                self.assertIn(message, err)
                self.assertIn("--encoding", err)

    def test_a_script_ends_at_such_a_byte(self) -> None:
        status, out, _ = self.sonde("-", {"-": b"(check-sat)\n; \xe9\n(assert false)(check-sat)"})
        self.assertEqual(status, 2)
        self.assertRegex(out, r'\Asat\n\(error "line 2 column 3: the byte 0xE9 .*--encoding.*\n\Z')

    def test_the_name_must_be_that_of_an_encoding(self) -> None:
        for name in ["klingon", "", "utf-8//IGNORE"]:
            status, _, err = self.sonde(f"min -e x:bool --encoding={name}", {})
            self.assertEqual(status, 2)
            self.assertIn(f"'{name}'", err)

    def test_a_script_is_answered_while_it_arrives_byte_by_byte(self) -> None:
        for encoding in ["utf-8", "utf-16"]:
            with subprocess.Popen([os.environ["SONDE"], "-", "--timeout", "60"], bufsize=0,
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE) as solver:
                assert solver.stdin and solver.stdout
                for byte in '(echo "\U0001f600")'.encode(encoding):
                    solver.stdin.write(bytes([byte]))
                    time.sleep(0.002)
                self.assertIn("\U0001f600", solver.stdout.readline().decode())
                solver.stdin.close()
                self.assertEqual(solver.wait(), 0)

    def test_the_lone_surrogates_in_rows_of_the_first_release_are_read(self) -> None:
        status, _, err = self.sonde("check -e s:string(2..2) -", {"-": b"s\r\n\xed\xa0\x80a\r\n"})
        self.assertEqual((status, err), (0, "sonde: 1 row checked, 0 bad\n"))


if __name__ == "__main__":
    unittest.main()
