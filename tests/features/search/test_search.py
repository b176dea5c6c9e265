"""Finding entries by their words."""

import json
import random

import pytest
from confinement import with_git_read_only
from sandboxes import message
from scenes import exchange, foreign


def found(checkout, query, **how):
    return [entry.body for entry in checkout.room().search(query, **how)]


def say(checkout, *bodies):
    checkout.add_segment(
        f"said-{len(checkout.segments())}",
        *(message(f"s{len(checkout.segments())}n{place}", body, clock=place) for place, body in enumerate(bodies)),
    )


def index_of(checkout):
    return checkout.state_folder / "search.sqlite"


def test_all_words_phrases_and_beginnings(work):
    say(work, "The retry path backs off", "No path for retries", "Authentication is running")
    assert found(work, "PATH retry") == ["No path for retries", "The retry path backs off"]
    assert found(work, "retry", limit=1) == ["No path for retries"]
    assert found(work, '"retry path"') == ["The retry path backs off"]
    assert found(work, "retry running") == []
    for query in ("auth", "authenticat*", "runn*", "authenticati"):
        assert found(work, query) == ["Authentication is running"], query


def test_any_script(work):
    texts = {
        "重试": "我们的重试逻辑有问题",
        "リトライ": "このリトライは安全です",
        "재시도": "재시도를 확인하세요",
        "ทดสอบ": "การทดสอบล้มเหลว",
        "परीक्षण": "यह परीक्षण है",
        "ПОВТОР": "повтор не работает",
        "οδος": "Η ΟΔΌΣ",
        "كتب": "كَتَبَ الولد",
        "שלום": "שָׁלוֹם",
        "cafe strasse": "Café in der Straße",
        "istanbul": "İstanbul",
        "ｆｕｌｌ": "full width",
        "🎉": "shipped🎉today",
        "⏰": "late⏰",
        "cell": "│cell│",
        "brand": "Brand™",
        "->": "a -> b",
        '"=>" §': "x => y §",
        "…→": "so …→",
        "retry_count": "set retry_count=3",
        "src/app.py": "see src/app.py:12",
    }
    say(work, *texts.values())
    assert {query: found(work, query) for query in texts} == {query: [text] for query, text in texts.items()}
    assert found(work, "试重") == []


def test_nothing_that_is_typed_is_a_syntax_error(work):
    pieces = [
        *"\"'*()^:+-,{}\\%_\0 \n\uff02\u0301\ufe0f\u200d\u0640©字",
        "AND",
        "OR",
        "NOT",
        "NEAR",
        "text:",
        "room:",
        "a",
    ]
    chance = random.Random(1)
    queries = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(200)]
    queries = [query for query in [*queries, "a " * 500, '"' * 999] if query.strip()]
    say(work, "this AND that OR NOT (NEAR)", *queries)
    for query in queries:
        found(work, query, limit=1)
    assert found(work, "NOT that") == found(work, "this(AND") == ["this AND that OR NOT (NEAR)"]


def test_the_command_line(work):
    say(work, "run it with --force or -hash -Cflag", "x " * 2000 + "needle" + " y" * 2000)
    work.project("ann").create_room("ops").send("force majeure")
    for word in ("--force", "-hash", "-Cflag"):
        assert "run it with" in work.fox("search", "dev", word, "--limit=1", "--sender", "ann").stdout
    assert [entry["room"] for entry in work.json("search", "force")] == ["ops", "dev"]
    excerpt = work.fox("search", "dev", "needle").stdout
    assert "needle" in excerpt and len(excerpt) < 400
    assert work.fox("search", "dev", "absent").stdout == "No matches.\n"
    assert "foxroom search 'two words'" in work.fox("search", "two", "words", expect=2).stderr
    assert "Usage:" in work.fox("search", "-h").stdout


def test_subjects_tasks_and_notes_are_found_once(work):
    room = work.room("ann")
    room.send("text", subject="Quokka")
    task = room.tasks.add("Wombat", description="Numbat").id
    room.tasks.claim(task)
    room.tasks.complete(task, notes="Dingo")
    types = [[entry.type for entry in room.search(word)] for word in ("quokka", "wombat", "numbat", "dingo")]
    assert types == [["message"], ["task.added"], ["task.added"], ["task.completed"]]


def test_what_is_pulled_is_found_and_what_is_redacted_goes_from_both_indexes(work, other):
    assert found(other, "zqxjkvw") == []
    sent = work.room("ann").send("the word is zqxjkvw")
    exchange(work, other)
    for clone in (work, other):
        assert found(clone, "zqxjkvw") == ["the word is zqxjkvw"]
        assert b"zqxjkvw" in index_of(clone).read_bytes()

    work.room("ann").redact(sent.id)
    assert not index_of(work).exists()
    exchange(work, other)
    for clone in (work, other):
        assert found(clone, "zqxjkvw") == found(clone, "redacted") == []
        assert all(b"zqxjkvw" not in file.read_bytes() for file in clone.state_folder.glob("search*"))


@pytest.mark.parametrize("damage", ["deleted", "empty", "garbage", "cut", "pages", "schema"])
def test_a_damaged_index_is_built_again_or_done_without(work, damage):
    say(work, *(f"word{number} common" for number in range(500)))
    found(work, "common")
    whole = index_of(work).read_bytes()
    index_of(work).write_bytes(
        {
            "garbage": b"garbage" * 1000,
            "cut": whole[: len(whole) // 2],
            "pages": whole[:8192] + b"\xff" * (len(whole) - 8192),
            "schema": whole.replace(b"CREATE TABLE", b"CREATE \xff\xfeBLE"),
        }.get(damage, b"")
    )
    if damage == "deleted":
        index_of(work).unlink()
    assert "word77 common" in with_git_read_only(work, "foxroom", "search", "dev", "word77").stdout
    assert found(work, "word77") == ["word77 common"]


def test_a_read_only_clone_in_which_nothing_has_run(work, other):
    work.room("ann").send("pulled")
    exchange(work, other)
    assert "pulled" in with_git_read_only(other, "foxroom", "search", "dev", "pulled").stdout


def test_searches_at_once_on_a_damaged_index_all_find_everything(work):
    say(work, *(f"filler {number} {'needle' * (number % 1000 == 0)}" for number in range(4500)))
    found(work, "needle")
    index_of(work).write_bytes(b"garbage" * 1000)
    searches = [work.start("search", "dev", "needle", "--json") for _ in range(6)]
    work.room("ann").send("meanwhile")
    assert [(search.wait(), len(json.loads(search.output))) for search in searches] == [(0, 5)] * 6


def test_odd_fields_from_another_program(work):
    odd = dict.fromkeys(("subject", "notes", "reason", "topic", "description", "title", "changed"), [{"a": 1}])  # noqa: RUF024
    kinds = ("message", "task.added", "task.edited", "unheard.of")
    work.add_segment("odd", *(foreign(f"odd{n}", kind, "nul\0 needle", **odd) for n, kind in enumerate(kinds)))
    work.write(
        ".foxroom/rooms/dev/timeline/go.jsonl", json.dumps(message("go", "a <- b")).replace("<", "\\u003c") + "\n"
    )
    assert (len(found(work, "needle")), found(work, "<-")) == (4, ["a <- b"])
