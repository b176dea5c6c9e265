"""A program that takes the commands which zellij 0.44.1 documents, and has a process of its own for each pane.

It refuses an action with no pane's id, which the real one would send to whichever pane has the focus.
"""

import argparse
import json
import os
import pty
import select
import sys
import termios
from contextlib import suppress
from pathlib import Path


def install(sandbox, version="0.44.1"):
    folder = sandbox.root / "zellij"
    folder.mkdir()
    (folder / "zellij").write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
    (folder / "zellij").chmod(0o755)
    (folder / "version").write_text(version)
    sandbox.environment |= {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "ZELLIJ_SOCKET_DIR": str(folder)}
    os.environ.update(sandbox.environment)


def open_pane(checkout, session, id, title, *command):
    sandbox = checkout.sandbox
    return sandbox.spawn(["zellij", "--pane", session, str(id), title, *command], checkout.path, sandbox.environment)


def _host(folder, id, title, *command):
    folder.mkdir(exist_ok=True)
    os.mkfifo(folder / f"terminal_{id}.in")
    keys = os.open(folder / f"terminal_{id}.in", os.O_RDWR)
    (folder / f"{id}.title").write_text(title)
    with open(folder / f"terminal_{id}.out", "ab", buffering=0) as output, suppress(OSError):
        pid, terminal = pty.fork()
        if pid == 0:
            termios.tcsetwinsize(0, (50, 200))
            os.execvpe(command[0], command, {**os.environ, "ZELLIJ_SESSION_NAME": folder.name, "ZELLIJ_PANE_ID": id})
        while ready := select.select([keys, terminal], [], [])[0]:
            if keys in ready:
                os.write(terminal, os.read(keys, 4096))
            if terminal in ready:
                output.write(os.read(terminal, 4096))


def _parsed(arguments):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("-s", "--session", required=True)
    actions = parser.add_subparsers(required=True).add_parser("action").add_subparsers(dest="action", required=True)
    actions.add_parser("list-panes").add_argument("--json", action="store_true", required=True)
    paste, chars, write, dump = map(actions.add_parser, ("paste", "write-chars", "write", "dump-screen"))
    for action in (paste, chars, write, dump):
        action.add_argument("-p", "--pane-id", required=True)
    for action in (paste, chars):
        action.add_argument("chars")
    write.add_argument("bytes", type=int, nargs="+")
    for flag in ("--full", "--ansi"):
        dump.add_argument(flag, action="store_true")
    return parser.parse_args(arguments)


def _act(folder, asked):
    if asked.action == "list-panes":
        panes = [{"id": int(one.stem), "is_plugin": False, "title": one.read_text()} for one in folder.glob("*.title")]
        return print(json.dumps([*panes, {"id": 0, "is_plugin": True, "title": "tab-bar"}]))
    output = (folder / f"{asked.pane_id}.out").read_bytes()
    if asked.action == "dump-screen":
        import pyte

        pyte.ByteStream(screen := pyte.Screen(200, 50)).feed(output)
        return print("\n".join(screen.display))
    keys = bytes(asked.bytes) if asked.action == "write" else asked.chars.encode()
    is_bracketed = asked.action == "paste"
    return (folder / f"{asked.pane_id}.in").write_bytes(b"\x1b[200~%s\x1b[201~" % keys if is_bracketed else keys)


def _main(first, *rest):
    sockets = Path(os.environ["ZELLIJ_SOCKET_DIR"])
    version = (sockets / "version").read_text()
    if first == "--version":
        print("zellij", version)
    elif first == "--pane":
        _host(sockets / rest[0], *rest[1:])
    else:
        assert not version.startswith("0.43"), "this version has no such action"
        asked = _parsed([first, *rest])
        _act(sockets / asked.session, asked)


if __name__ == "__main__":
    _main(*sys.argv[1:])
