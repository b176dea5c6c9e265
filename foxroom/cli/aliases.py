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
    },
    "story": {"ls": "list", "move": "state", "status": "state", "set": "state"},
    "epic": {"ls": "list"},
    "milestone": {"ls": "list"},
    "interview": {"ls": "list"},
    "task": {"ls": "list"},
    "remind": {"ls": "list"},
    "agent": {"ls": "list"},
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


def option_name(word: str) -> str:
    """A setting is known by its name with underscores too."""
    return OPTIONS.get(word, word.replace("_", "-"))


# Words that are no command, and that look nothing like the one that is meant.
MEANT = {
    "foxroom": {"reply": "send --reply-to ID", "say": "send"},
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
