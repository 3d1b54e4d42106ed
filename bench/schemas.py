"""`sample` on a JSON Schema beside json-schema-faker. Both write JSON Lines."""
import shutil
import subprocess
from pathlib import Path
from typing import Optional

from common import BENCH, SONDE, Failure, check_rows, measure, print_table

SCHEMA = BENCH / "problems" / "order-request.json"
VALUES = 100000
FAKER_SHARE = 20  # it draws so many times fewer values
LIMIT_SECONDS = 300


def table_row(name: str, count: int, seconds: float, output: str) -> list[str]:
    if output.count("\n") != count:
        raise Failure(f"{name} did not give {count} values")
    return [name, f"{count:,}", f"{len(output.encode()) / count:.0f}", f"{count / seconds:,.0f}"]


def run_faker(folder: Path, schema: Path, count: int) -> tuple[float, str]:
    if not shutil.which("node"):
        raise Failure("json-schema-faker needs node on the PATH")
    done = subprocess.run(["node", str(BENCH / "peers" / "schema_faker.mjs"), str(folder),
                           str(schema), str(count)], capture_output=True, timeout=LIMIT_SECONDS)
    if done.returncode != 0:
        raise Failure(f"json-schema-faker failed: {done.stderr.decode()}")
    return float(done.stderr.splitlines()[-1]), done.stdout.decode()


def report(folder: Optional[Path], schema: Path, count: int) -> None:
    """sonde's time is that of its whole process; the faker's leaves out its start and warm-up."""
    own = measure([SONDE, "sample", str(schema), "-n", str(count), "--seed", "1"], LIMIT_SECONDS)
    rows = [table_row("sonde", count, own.cpu, own.output)]
    check_rows([str(schema)], own.output)
    if folder:
        fewer = max(count // FAKER_SHARE, 1)
        seconds, output = run_faker(folder, schema, fewer)
        rows.append(table_row("json-schema-faker", fewer, seconds, output))
    print_table(f"Values of {schema.name} in a second of CPU time",
                ["generator", "values", "bytes each", "values a second"], rows)
    if folder:
        print(f"\nsonde draws {count / own.cpu / (fewer / seconds):.1f} times as many.")
