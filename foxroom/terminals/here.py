"""The pane that this process runs in. Everyday commands ask, so this loads nothing that it can do without."""

import os

ENDPOINT_VARIABLE = "FOXROOM_PANE_SOCKET"  # set for a program that `foxroom pane serve` wraps


class CurrentPane:
    def __init__(self, socket: str, server: str, id: str) -> None:
        self.socket = socket  # for zellij, empty; its session then stands for the server
        self.server = server
        self.id = id


def current_pane() -> CurrentPane | None:
    server = os.environ.get("TMUX", "").rsplit(",", 2)
    pane = os.environ.get("TMUX_PANE")
    in_tmux = CurrentPane(server[0], server[1], pane) if pane and len(server) == 3 else None
    session, pane = os.environ.get("ZELLIJ_SESSION_NAME"), os.environ.get("ZELLIJ_PANE_ID")
    in_zellij = CurrentPane("", session, f"terminal_{pane}") if session and pane else None
    return in_zellij if in_zellij and (not in_tmux or _zellij_is_the_inner()) else in_tmux


def _zellij_is_the_inner() -> bool:
    """Say whether zellij runs inside tmux.

    One that was started from the other's pane passes that pane's variables on.
    """
    from foxroom.terminals.processes import ancestors

    servers = (one.program for one in ancestors() if "zellij" in one.program or "tmux" in one.program)
    return "zellij" in next(servers, "")


def label_and_canonical_id(pane: CurrentPane) -> tuple[str | None, str | None]:
    """Return the pane's `@name` option, and its id as `tmux:<session>:%7`. Titles are no labels: programs set them."""
    if not pane.socket:
        return None, f"zellij:{pane.server}:{pane.id}"
    import subprocess  # libtmux takes longer to import than a whole `send` takes to run

    asked = "#{pane_id}:#{session_name}:#{@name}"
    command = ["tmux", "-u", "-S", pane.socket, "display-message", "-p", "-t", pane.id, asked]
    try:
        answer = subprocess.run(command, capture_output=True, timeout=2, check=False).stdout.decode(errors="replace")
    except (OSError, subprocess.TimeoutExpired):
        return None, None
    if not answer.startswith(f"{pane.id}:"):
        return None, None
    _, session, label = answer.rstrip("\n").split(":", 2)
    return label or None, f"tmux:{session}:{pane.id}"
