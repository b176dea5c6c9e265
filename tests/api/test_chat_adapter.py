"""The example that joins a room to a chat."""

import subprocess
import sys

from sandboxes import SOURCE, wait_for
from serving import DEV, serve


def test_messages_go_both_ways_once_across_a_restart_of_the_server(sandbox, work):
    work.allow_floods()
    server, chat = serve(work), sandbox.root / "chat"
    command = [sys.executable, SOURCE / "examples/chat_adapter.py", f"http://127.0.0.1:{server.port}{DEV}"]
    environment = {**sandbox.environment, "FOXROOM_TOKEN": work.project().tokens.add("chat").token}
    with chat.open("w") as output:
        adapter = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=output, bufsize=0)
    sandbox.adopt(adapter)
    wait_for(lambda: work.room("lead").send("Ready?") and "Ready?" in chat.read_text(), "it to follow the room")

    server.stop()
    work.room("ann").send("While it\x1b[2J was down")
    adapter.stdin.write(b"From the chat\n" + b"x" * 16_001 + b"\n")
    serve(work, port=server.port)
    wait_for(lambda: "limit of 16,000" in chat.read_text(), "the refusal")
    work.room("bob").send("Last")
    wait_for(lambda: "Last" in chat.read_text(), "the last message")
    heard = [line for line in chat.read_text().splitlines() if not line.startswith(("lead:", "foxroom:"))]
    assert heard == ["ann: While it [2J was down", "bob: Last"]
    assert work.messages().count("From the chat") == 1
