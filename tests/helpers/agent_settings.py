"""Looking at what `foxroom setup` has written."""

import json

from foxroom.features.rooms.settings import SETTINGS

SPELLINGS = {
    "compact": json.dumps(SETTINGS, separators=(",", ":")),
    "tabs": json.dumps(SETTINGS, indent="\t", ensure_ascii=False) + "\n",
    "Windows": "\ufeff" + json.dumps(SETTINGS, indent=4).replace("\n", "\r\n"),
    "comments": '// mine\n{\n  /* "hooks": [ */\n  "url": "http://x/*" // the last, really\n}\n',
    "odd values": '{"big": 1e400, "one": 1.0, "twice": 1, "twice": 2, "half": "\\ud800", "byte": "\udcff"}',
}


def everything(checkout):
    """With the files of git's own that setup has a reason to touch."""
    files = [path for path in checkout.path.rglob("*") if not {".git", ".foxroom"} & set(path.parts)]
    files += [checkout.state_folder.parent / name for name in ("config", "info/exclude")]
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in files}


def status(checkout):
    return checkout.git("status", "--porcelain", "--", ".", ":!.foxroom")
