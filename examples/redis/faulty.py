"""The adapter with a planted fault: faulty.py PORT FAULT."""

import sys

from adapter import call, serve


def pop_from_the_wrong_end(server, name, *rest):
    return call(server, "RPOP" if name == "LPOP" else name, *rest)


def set_only_if_absent(server, name, *rest):
    if name != "SET":
        return call(server, name, *rest)
    # It still says that all is well, so only a later read can tell.
    replies = call(server, name, *rest, "NX")
    return [("ok", 0)] if replies == [("nil", 0)] else replies


def dropped_sign(server, name, *rest):
    return call(server, name, *([rest[0], abs(rest[1])] if name == "INCRBY" else rest))


def watch_the_wrong_key(server, name, *rest):
    return call(server, name, *(["a"] if name == "WATCH" else rest))


def reversed_replies(server, *words):
    return call(server, *words)[::-1]


FAULTS = {
    fault.__name__: fault
    for fault in (pop_from_the_wrong_end, set_only_if_absent, dropped_sign, watch_the_wrong_key,
                  reversed_replies)
}

if __name__ == "__main__":
    serve(int(sys.argv[1]), FAULTS[sys.argv[2]])
