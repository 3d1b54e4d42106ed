"""Builds with meson-python, and then marks the wheel as fit for every Python 3.

meson-python takes any binary in a package for an extension module of the running interpreter. This
package has a plain C library, which it loads with ctypes.
"""

from __future__ import annotations

import base64
import hashlib
import re
import zipfile
from pathlib import Path
from typing import Any

import mesonpy


def __getattr__(hook: str) -> Any:
    return getattr(mesonpy, hook)


def _record_line(name: str, content: bytes) -> bytes:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(content)}".encode()


def build_wheel(wheel_directory: str, config_settings: Any = None,
                metadata_directory: str | None = None) -> str:
    built = Path(wheel_directory, mesonpy.build_wheel(wheel_directory, config_settings))
    name, version, _, _, platform = built.stem.split("-")
    tag = f"py3-none-{platform}"
    with zipfile.ZipFile(built) as wheel:
        entries = wheel.infolist()
        contents = {entry.filename: wheel.read(entry) for entry in entries}
    built.unlink()

    about, record = (f"{name}-{version}.dist-info/{file}" for file in ("WHEEL", "RECORD"))
    contents[about] = re.sub(b"Tag: .*", f"Tag: {tag}".encode(), contents[about])
    contents[record] = re.sub(re.escape(about.encode()) + b",.*",
                              _record_line(about, contents[about]), contents[record])
    tagged = built.with_name(f"{name}-{version}-{tag}.whl")
    with zipfile.ZipFile(tagged, "w") as wheel:
        for entry in entries:
            wheel.writestr(entry, contents[entry.filename])
    return tagged.name
