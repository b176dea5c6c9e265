"""Takes the README's picture of `foxroom top`, with stand-in agents. Run it with `make screenshot`."""

import io
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from browsing import chromium
from landings import commit
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text
from sandboxes import Checkout, Sandbox, wait_for
from stand_in_teams import confined, folder_of

PAGE = """<body style="margin: 0"><pre style="display: inline-block; margin: 0; padding: 12px; background: {background};
color: {foreground}; font: 15px/17px 'DejaVu Sans Mono', monospace">{code}</pre>"""


def a_team_at_work(sandbox):
    work = sandbox.repository("payments")
    commit(work, {"client.py": "ATTEMPTS = 3\n"})
    work.project().agents.up(
        "lead=claude", "api=claude", "ui=claude", "qa=claude", worktrees=True, land=True, base="night"
    )
    work.room().patch(review_required=True)
    work.project().stop_loop()
    lead = work.room("lead")

    def begins(name, title, files):
        tree = Checkout(sandbox, folder_of(work, name))
        id = tree.room(name).tasks.claim(lead.tasks.add(title).id).id
        commit(tree, files)
        return id, tree

    id, api = begins("api", "Cap the backoff", {"backoff.py": "CAP = 30\n"})
    api.room("api").tasks.complete(id)
    begins("api", "Add jitter", {"client.py": "ATTEMPTS = 5\n"})
    _, ui = begins("ui", "Show the retry count", {"view.py": "pass\n"})
    ui.write("client.py", "ATTEMPTS = 10\n")
    begins("qa", "Soak test for retries", {"soak.py": "pass\n"})
    work.room("api").send("[DECISION] No wait is over 30 s")
    work.room("ui").send("Five attempts or ten?", to="ada@example.com", reply_expected=True)
    work.project().start_loop()
    for name, state in (("lead", "idle"), ("api", "busy"), ("ui", "idle"), ("qa", "busy")):
        work.project(name).set_activity(state)
    return work


with tempfile.TemporaryDirectory() as folder, closing(Sandbox(Path(folder))) as sandbox, chromium() as browser:
    os.environ.clear()
    os.environ.update(sandbox.environment)
    with confined(sandbox):
        top = ("foxroom", "top", "-C", a_team_at_work(sandbox).path)
        pane = sandbox.tmux("new-session", "-d", "-x", "110", "-y", "24", "-P", "-F", "#{pane_id}", *top)
        for text in ("Landing queue (1)", "No wait is over"):
            wait_for(lambda text=text: text in sandbox.tmux("capture-pane", "-p", "-t", pane), "top")
        shown = sandbox.tmux("capture-pane", "-p", "-e", "-t", pane)
    console = Console(record=True, width=110, file=io.StringIO())
    console.print(Text.from_ansi(shown))
    page = browser.new_page(device_scale_factor=1.25)
    page.set_content(console.export_html(theme=MONOKAI, code_format=PAGE, inline_styles=True))
    page.locator("pre").screenshot(path=sys.argv[1])
