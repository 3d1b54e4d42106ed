"""Texts that can import files."""

from __future__ import annotations

import codecs
import ctypes
import functools
import os
import re
from typing import Any, Callable, Union

from . import _library as c
from ._errors import InputError

Loader = Callable[[str], Union[str, bytes, None]]
Text = Union[str, "os.PathLike[str]"]

# The mark of UTF-32 starts as that of UTF-16 does.
_MARKS = ((codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32"),
          (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"),
          (codecs.BOM_UTF8, "utf-8-sig"))

_FILE_NAME = re.compile(r"[\w./\\:~-]+\.(sonde|smt2|lus|cnf|csv|tsv|jsonl?)")


def _decode(content: str | bytes, encoding: str | None) -> str:
    """As the program does: by the byte-order mark, or as UTF-8, or else by the encoding."""
    if isinstance(content, str):
        return content
    marked = next((name for mark, name in _MARKS if content.startswith(mark)), None)
    try:
        return content.decode(marked or "utf-8")
    except UnicodeDecodeError:
        if marked or not encoding:
            raise
    return content.decode(encoding)


def _read_file(folder: str, path: str) -> bytes:
    whole = os.path.join(folder, path)
    if os.path.exists(whole) and not os.path.isfile(whole):
        raise OSError("it is not a regular file")
    with open(whole, "rb") as file:
        return file.read()


class Source(str):
    """A text with the means to import files. Every call that takes a text takes one.

    `loader` gets the path of a file, joined to the folder of the importing one, and returns its
    text or bytes, or None. It is asked once for each, so later changes to the files do not count.
    """

    path: str | None
    _loader: Loader | None
    _encoding: str | None
    _files: dict[str, bytes]

    def __new__(cls, text: str, path: Text | None = None, *, loader: Loader | None = None,
                encoding: str | None = None) -> Source:
        """Take the text of the file `path`. Without a loader, it imports from the disk."""
        made = super().__new__(cls, text)
        made.path = None if path is None else os.fspath(path)
        made._loader = loader or functools.partial(_read_file, os.getcwd())
        made._encoding = encoding
        made._files = {}
        return made

    def _load(self, path: str) -> bytes:
        if path not in self._files:
            content = self._loader(path) if self._loader else None
            if content is None:
                raise KeyError(path)
            self._files[path] = _decode(content, self._encoding).encode()
        return self._files[path]


def read(path: Text, *, loader: Loader | None = None, encoding: str | None = None) -> Source:
    """Read a file that may import others. `encoding` is for those that are not in Unicode."""
    name = os.fspath(path)
    content = loader(name) if loader else _read_file("", name)
    if content is None:
        raise InputError(f"cannot read {name}: the loader does not have it")
    try:
        return Source(_decode(content, encoding), name, loader=loader, encoding=encoding)
    except UnicodeError as error:
        raise InputError(f"cannot read {name}: {error}") from None


def text_of(given: Text) -> str:
    """A path stands for its file."""
    if isinstance(given, str) and _FILE_NAME.fullmatch(given):
        raise InputError(f"{given!r} is taken as a text; to read that file, pass Path({given!r})")
    return read(given) if isinstance(given, os.PathLike) else given


class Importer:
    """Answers the library for one context. `watch.raised` gets what a loader raises."""

    def __init__(self, source: Source, watch: Any) -> None:
        self._source = source
        self._watch = watch
        self._answer = b""  # must outlive the callback

    def answer(self, path: bytes, place: Any, length: Any) -> bool:
        is_found = False
        try:
            self._answer = self._source._load(os.fsdecode(path))
            is_found = True
        except KeyError:
            self._answer = b"the loader does not have it"
        except (OSError, UnicodeError) as error:
            self._answer = str(getattr(error, "strerror", None) or error).encode(errors="replace")
        except BaseException as error:
            self._answer, self._watch.raised = b"the loader failed", error
        place[0] = ctypes.cast(ctypes.c_char_p(self._answer), ctypes.c_void_p)
        length[0] = len(self._answer)
        return is_found


IMPORT = c.Loader(Importer.answer)
NO_IMPORT = c.Loader(0)
