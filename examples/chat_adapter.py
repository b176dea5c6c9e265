"""Joins a room to any chat through the HTTP API, with the standard library alone.

    FOXROOM_TOKEN=$(foxroom token add chat) python chat_adapter.py http://127.0.0.1:7420/api/rooms/dev

The chat here is the terminal. For Slack or Matrix, replace `from_chat` and `to_chat`, and use the chat's own id of a
message as its key.
"""

import json
import os
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from http.client import HTTPException, HTTPResponse
from urllib.error import HTTPError
from urllib.request import Request, urlopen

ROOM = sys.argv[1]
STREAM = "chat"  # marks what this adapter posts, so that none of it goes back


def from_chat() -> Iterator[tuple[str, str]]:
    """Each message's key and text."""
    return ((str(uuid.uuid4()), line.strip()) for line in sys.stdin if line.strip())


def to_chat(sender: str, text: str) -> None:
    """Escape both for your chat: whoever can push can choose them."""
    print("".join(sign if sign.isprintable() else " " for sign in f"{sender}: {text}"), flush=True)


def call(path: str, headers: dict[str, str], body: bytes | None = None) -> HTTPResponse:
    """Tries until the server answers."""
    headers = {**headers, "Authorization": f"Bearer {os.environ['FOXROOM_TOKEN']}"}
    while True:
        try:
            return urlopen(Request(f"{ROOM}/{path}", body, headers), timeout=30)
        except HTTPError:
            raise
        except (OSError, HTTPException):
            time.sleep(1)


def post_to_the_room() -> None:
    for key, text in from_chat():
        try:  # the key makes a second try harmless
            call("messages", {"Idempotency-Key": key}, json.dumps({"text": text, "stream": STREAM}).encode()).close()
        except HTTPError as refusal:
            to_chat("foxroom", json.load(refusal)["message"])


def follow_the_room() -> None:
    place: dict[str, str] = {}  # with it, a new connection misses and repeats nothing
    while True:
        with call("events", place) as stream:
            try:
                for line in stream:
                    if line.startswith(b"id: "):
                        id = line[4:].decode().strip()
                    elif line.startswith(b"data: "):
                        entry = json.loads(line[6:])
                        if entry["type"] == "message" and entry["stream"] != STREAM:
                            to_chat(entry["sender"], entry["body"])
                    elif line == b"\n":
                        place = {"Last-Event-ID": id}
            except (OSError, HTTPException):
                continue


if __name__ == "__main__":
    threading.Thread(target=post_to_the_room, daemon=True).start()
    follow_the_room()
