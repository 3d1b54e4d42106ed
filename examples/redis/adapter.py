"""Stands between `sonde run store.sonde` and a Redis on loopback: adapter.py PORT."""

import json
import socket
import sys

GATES = {"begin": "MULTI", "exec": "EXEC", "discard": "DISCARD"}
WITH_NUMBER = {"set": "SET", "incr": "INCRBY", "rpush": "RPUSH"}
WORDS = {"+OK": "ok", "+QUEUED": "queued", "-WRONGTYPE": "wrongtype", "$-1": "nil", "*-1": "nil"}


def read_replies(server):
    line = server.readline().split()[0]
    if line in WORDS or line[0] == "-":
        return [(WORDS.get(line, "error"), 0)]
    if line[0] == "*":
        return [reply for _ in range(int(line[1:])) for reply in read_replies(server)]
    return [("number", int(server.readline() if line[0] == "$" else line[1:]))]


def call(server, *words):
    print(*words, file=server, flush=True)
    return read_replies(server)


def command_for(gate, values):
    if gate != "command":
        return ["WATCH", values["key"]] if gate == "watch" else [GATES[gate]]
    op, key, n = (values["c"][name] for name in ("op", "key", "n"))
    return [WITH_NUMBER[op], key, n] if op in WITH_NUMBER else [op.upper(), key]


def serve(port, call=call):
    server = socket.create_connection(("127.0.0.1", port)).makefile("rw")
    for message in map(json.loads, sys.stdin):
        if message.get("reset"):
            for words in ["DISCARD"], ["UNWATCH"], ["DEL", "a", "b"]:
                call(server, *words)
            print(json.dumps(message), flush=True)
            continue
        for kind, n in call(server, *command_for(message["gate"], message["values"])):
            print(json.dumps({"gate": "reply", "values": {"kind": kind, "n": n}}), flush=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
