"""The functions of sonde.h, without their prefix.

Those in `quick` keep the interpreter's lock, which would cost more to hand over than they take.
Those in `slow` release it, and call the context's watcher.
"""

import ctypes
import os
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_uint64, c_void_p, py_object
from types import SimpleNamespace
from typing import Any

OK, SAT, UNSAT, UNKNOWN, END, REJECTED, ERROR = range(7)
ANY, MIN, MAX, RANDOM, SPREAD, BOUNDARY, INVALID, EVERY, EVEN, COVER = range(10)
ATTAINED = 0
WATCHED_ROWS = 1000
MOST_ROWS = 2**63 - 1
CAUSES = ("none", "bad_input", "unsupported", "too_hard", "limit", "interrupted", "memory")

Watcher = ctypes.CFUNCTYPE(c_int, py_object)
Loader = ctypes.CFUNCTYPE(c_int, py_object, c_char_p, ctypes.POINTER(c_void_p),
                          ctypes.POINTER(c_size_t))
Serve = ctypes.CFUNCTYPE(c_int, py_object, c_int, c_char_p, ctypes.c_double,
                         ctypes.POINTER(c_void_p))
Writer = ctypes.CFUNCTYPE(c_int, py_object, c_char_p, c_void_p, c_size_t)
Reader = ctypes.CFUNCTYPE(c_void_p, py_object)

_PATH = os.environ.get("SONDE_LIBRARY") or os.path.join(os.path.dirname(__file__), "libsonde.so")
# A term is as wide as a pointer, and ctypes converts those faster than integers.
_CONTEXT, _TERM, _TEXT, _PLACE = c_void_p, c_void_p, c_char_p, c_void_p

# Each line has names, their result, and their parameters.
_QUICK: list[tuple[str, Any, list[Any]]] = [
    ("version", _TEXT, []),
    ("new", _CONTEXT, [c_void_p]),
    ("free reset interrupt", None, [_CONTEXT]),
    ("error get_reasons get_notes get_totals machine_describe", _TEXT, [_CONTEXT]),
    ("error_cause", c_int, [_CONTEXT, _PLACE, _PLACE]),
    ("set_option", c_int, [_CONTEXT, _TEXT, _TEXT]),
    ("error_file", _TEXT, [_CONTEXT]),
    ("set_loader", c_int, [_CONTEXT, Loader, py_object, _TEXT]),
    ("set_watcher", c_int, [_CONTEXT, Watcher, py_object]),
    ("set_system", c_int, [_CONTEXT, Serve, py_object]),
    ("set_writer", c_int, [_CONTEXT, Writer, py_object]),
    ("stream_data", c_int, [_CONTEXT, Reader, py_object]),
    ("bool_var int_var real_var string_var number find", _TERM, [_CONTEXT, _TEXT]),
    ("bool", _TERM, [_CONTEXT, c_int]),
    ("int", _TERM, [_CONTEXT, c_int64]),
    ("sized_string", _TERM, [_CONTEXT, _TEXT, c_size_t]),
    ("not neg abs length", _TERM, [_CONTEXT, _TERM]),
    ("and or implies eq ne lt le gt ge add sub mul div int_div mod concat contains starts_with "
     "ends_with", _TERM, [_CONTEXT, _TERM, _TERM]),
    ("ite", _TERM, [_CONTEXT, _TERM, _TERM, _TERM]),
    ("all any sum distinct", _TERM, [_CONTEXT, c_void_p, c_size_t]),
    ("bits_var", _TERM, [_CONTEXT, _TEXT, c_size_t]),
    ("unary", _TERM, [_CONTEXT, _TEXT, _TERM]),
    ("binary", _TERM, [_CONTEXT, _TEXT, _TERM, _TERM]),
    ("indexed", _TERM, [_CONTEXT, _TEXT, c_size_t, _TERM]),
    ("extract", _TERM, [_CONTEXT, c_size_t, c_size_t, _TERM]),
    ("describe get_json", _TEXT, [_CONTEXT, _TEXT]),
    ("minimize maximize", c_int, [_CONTEXT, _TERM]),
    ("assert", c_int, [_CONTEXT, _TERM]),
    ("assert_named", c_int, [_CONTEXT, _TERM, _TEXT]),
    ("prefer", c_int, [_CONTEXT, _TERM, c_int64, _TEXT]),
    ("select", c_int, [_CONTEXT, _TEXT]),
    ("pop", c_int, [_CONTEXT]),
    ("get_optimum", c_int, [_CONTEXT, c_size_t, _PLACE, _PLACE]),
    ("get_text", c_void_p, [_CONTEXT, _TERM, _PLACE]),
    ("plug", _TERM, [_CONTEXT, c_void_p, c_void_p, c_size_t]),
    ("watched", _TERM, [_CONTEXT, c_size_t]),
    ("truth", c_int, [_CONTEXT, c_size_t]),
    ("imply decide", c_int, [_CONTEXT, c_size_t, c_int]),
    ("blame", c_int, [_CONTEXT, c_void_p, c_size_t]),
    ("add_lemma", c_int, [_CONTEXT, _TERM]),
    ("fail", c_int, [_CONTEXT, _TEXT]),
]
_SLOW: list[tuple[str, Any, list[Any]]] = [
    ("matches", _TERM, [_CONTEXT, _TERM, _TEXT]),
    ("parse", c_int, [_CONTEXT, _TEXT]),
    ("push next machine_silence machine_back", c_int, [_CONTEXT]),
    ("solve prepare", c_int, [_CONTEXT, c_int]),
    ("skip", c_int, [_CONTEXT, c_uint64]),
    ("bound", c_int, [_CONTEXT, _TERM, c_int]),
    ("run", c_int, [_CONTEXT, _TEXT, _TEXT, _TEXT, c_void_p]),
    ("next_line", c_int, [_CONTEXT, _PLACE, _PLACE]),
    ("get_conflict get_warnings machine_fireable machine_states", _TEXT, [_CONTEXT]),
    ("machine_expected", _TEXT, [_CONTEXT]),
    ("machine_load machine_step", c_int, [_CONTEXT, _TEXT, _TEXT]),
    ("machine_choose", c_int, [_CONTEXT, _TEXT, c_int, _PLACE]),
]


def _attach(library: ctypes.CDLL, table: list[tuple[str, Any, list[Any]]]) -> SimpleNamespace:
    functions = {}
    for names, result, parameters in table:
        for name in names.split():
            functions[name] = function = library["sonde_" + name]
            function.restype, function.argtypes = result, parameters
    return SimpleNamespace(**functions)


try:
    quick = _attach(ctypes.PyDLL(_PATH), _QUICK)
    slow = _attach(ctypes.CDLL(_PATH), _SLOW)
except (OSError, AttributeError) as error:
    raise ImportError(f"sonde cannot load its library: {error}. Install the package with pip, or "
                      "set SONDE_LIBRARY to a libsonde.so of the same version.") from error
