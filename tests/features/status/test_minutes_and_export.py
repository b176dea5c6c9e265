"""A room written up, and written out."""

import json
import random

from markdown_it import MarkdownIt
from scenes import HOUR, exchange, foreign, shift_time

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OURS = {"heading", "bullet_list", "list_item", "paragraph", "inline", "text", "code_inline", "fence"}
PIECES = [
    "# ",
    "```",
    "~~~",
    "`",
    "\n",
    "\n\n",
    "\r",
    "\t",
    "    ",
    "- ",
    "1. ",
    "> ",
    "---",
    "===",
    "**b**",
    "_i_",
    "\\",
]
PIECES += ["<b>", "<!--", "[a](http://x)", "![i](x)", "[r]: x", "&amp;", "| a |", "~~s~~", "<http://x>", "word", " "]


def tokens(page):
    return [token for block in MARKDOWN.parse(page) for token in (block, *(block.children or ()))]


def shown(page):
    return "".join("".join(token.content.split()) for token in tokens(page) if token.type != "inline")


def count(page, type):
    return sum(token.type == type for token in tokens(page))


def test_minutes_collect_markers_tasks_and_debts_of_both_clones(work, other, monkeypatch):
    ann, bob = work.room("ann"), other.room("bob")
    with monkeypatch.context() as past:
        shift_time(past, -30 * HOUR)
        ann.send("[DECISION] Use SQLite")
    ann.send("[todo] Write the page")
    ann.send("The marker is `[DECISION]`")
    ann.send("Is it safe?", to="bob", reply_expected=True)
    ann.tasks.add("Audit")
    bob.send("[RESULT] Twice as fast")
    bob.tasks.complete(bob.tasks.claim(bob.tasks.add("Cap").id).id, notes="five at most")
    exchange(work, other)

    page = other.fox("minutes", "dev").stdout
    sections = dict(section.split("\n\n", 1) for section in page.split("\n## ")[1:])
    assert sections["Decisions"].endswith(" ann: Use SQLite\n") and sections["Decisions"].count("\n") == 1
    assert "ann: Write the page" in sections["To do"] and "task Audit (pending)" in sections["To do"]
    assert "Twice as fast" in sections["Results"] and "task Cap (completed, bob): five at most" in sections["Results"]
    assert "`bob` owes a reply to" in sections["Owed"]
    assert page == work.fox("minutes", "dev").stdout
    recent = work.json("minutes", "dev", "--since", "1d")
    assert (recent["decisions"], len(recent["todos"])) == ([], 1)


def test_what_users_wrote_stays_text(work):
    chance = random.Random(1)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 8))) for _ in range(150)]
    events = [
        foreign(f"e{n}", body=text, sender=texts[n - 1], subject=f"[TODO] {texts[n - 2]}", to=texts[n - 3], kind=text)
        for n, text in enumerate(texts)
    ]
    work.add_segment("texts", *events, *(foreign(f"t{n}", "task.added", title=text) for n, text in enumerate(texts)))
    work.room("lead").patch(title="<b>x</b> #", topic="[a](http://x)\n===")

    minutes, export = work.fox("minutes", "dev").stdout, work.fox("export", "dev").stdout
    for page in (minutes, export):
        assert {token.type.removesuffix("_open").removesuffix("_close") for token in tokens(page)} <= OURS
        visible = shown(page).replace("↵", "")
        assert [text for text in texts if "\r" not in text and "".join(text.split()) not in visible] == []
    assert (count(minutes, "heading_open"), count(minutes, "list_item_open")) == (5, 300)
    assert count(export, "list_item_open") == len(work.json("export", "dev"))


def test_jsonl_is_a_segment_that_gives_the_same_room_and_has_nothing_redacted(sandbox, work):
    ann = work.room("ann")
    ann.send("Line\u2028break 字", to="bob", reply_expected=True)
    ann.tasks.claim(ann.tasks.add("Audit").id)
    ann.reservations().reserve("src/**")
    ann.redact(ann.send("hunter2").id)
    work.add_segment("many", *(foreign(f"m{n}", "unheard.of", clock=5, extra={"n": [n]}) for n in range(2100)))
    exported = work.fox("export", "dev", "--format", "jsonl").stdout
    ids = [json.loads(line)["id"] for line in exported.split("\n")[:-1]]
    assert ids == [entry.id for entry in work.room().subscribe(limit=None, follow=False)]
    assert "hunter2" not in exported + work.fox("export", "dev").stdout

    copy = sandbox.repository("copy")
    copy.project().init()
    copy.write(".foxroom/rooms/dev/timeline/imported.jsonl", exported)
    again = copy.fox("export", "dev", "--format", "jsonl")
    assert (again.stdout, again.stderr) == (exported, "")
    here, there = work.room().status(), copy.room().status()
    assert (there.owed, there.tasks, there.reservations) == (here.owed, here.tasks, here.reservations)


def test_an_unknown_format_or_room_prints_nothing(work):
    assert "'pdf'" in work.fox("export", "dev", "--format", "pdf", expect=2).stderr
    assert work.fox("export", "dve", expect=2).stdout == ""


def test_minutes_leave_out_the_marker_of_a_message_that_has_a_subject_too(work):
    work.room("bob").send("[RESULT] Twice as fast", subject="Benchmark")
    assert "bob: Benchmark: Twice as fast\n" in work.fox("minutes").stdout
