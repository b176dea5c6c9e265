"""Other spellings that are accepted and that help does not show."""

# `foxroom room X` and `foxroom rooms X` mean `foxroom X`.
PREFIXES = ("room", "rooms")
COMMANDS = {
    "foxroom": {
        "list": "ls",
        "show": "info",
        "tasks": "task",
        "reminders": "remind",
        "listen": "next",
        "epics": "epic",
        "stories": "story",
        "milestones": "milestone",
        "sessions": "agent",
    },
    "story": {"ls": "list", "move": "state", "status": "state", "set": "state"},
    "epic": {"ls": "list"},
    "milestone": {"ls": "list"},
    "interview": {"ls": "list"},
    "task": {"ls": "list"},
    "remind": {"ls": "list"},
    "agent": {"ls": "list", "new": "spawn --peer", "wait-for": "wait"},
    "mux": {"ls": "list"},
}
OPTIONS = {
    "sender": "as",
    "actor": "as",
    "labels": "label",
    "blockers": "blocker",
    **{f"{name}-id": name for name in ("task", "room", "epic", "milestone", "story", "parent")},
    **dict.fromkeys(("criteria", "acceptance", "acceptance-criteria", "ac"), "criterion"),
}


def respelled(group: str, words: list[str]) -> list[str]:
    """Return the words after a group's name, with the command in its own spelling."""
    if group == "foxroom" and words[0] in PREFIXES:
        words = words[1:] if words[1:] and not words[1].startswith("-") else ["ls", *words[1:]]
    own = COMMANDS.get(group, {}).get(words[0])
    return [*own.split(), *words[1:]] if own else words


def option_name(word: str) -> str:
    """Return an option's own name, for any of its spellings. A setting is known by its name with underscores too."""
    return OPTIONS.get(word, word.replace("_", "-"))


# Words that are no command, and that look nothing like the one that is meant.
MEANT = {
    "foxroom": {
        "reply": "send --reply-to ID",
        "say": "send",
        "version": "--version",
        **{word: f"task {word}" for word in ("claim", "complete", "assign", "block")},
    },
    "story": {
        word: f"state ROOM ID {word}"
        for word in ("accept", "start", "review", "validate", "block", "waive", "done", "defer")
    },
    "task": {
        **dict.fromkeys(("done", "close", "finish"), "complete"),
        **dict.fromkeys(("create", "new"), "add"),
        **dict.fromkeys(("start", "take"), "claim"),
        **dict.fromkeys(("delete", "remove", "rm"), "cancel"),
        "update": "edit",
        "ready": "list --ready",
    },
}
