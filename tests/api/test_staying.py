"""A process that stays keeps the index open, and flushes it later."""

import os

import pytest
from refusals import refused

from foxroom.store import open_index


@pytest.fixture
def boot(monkeypatch):
    """Names the machine's present boot."""

    def set_boot(name):
        monkeypatch.setattr(open_index, "_this_boot", lambda: name)

    set_boot(b"first")
    return set_boot


def test_it_sees_what_others_write_and_outlasts_their_damage(work):
    index, ann = work.state_folder / "index.sqlite", work.room("ann")
    with work.project().staying():
        ann.send("One")
        work.fox("send", "dev", "Two", "--as", "bob")
        with refused("repeat"):
            work.room("bob").send("Two")
        index.unlink()
        ann.send("Three")
        index.write_bytes(b"damaged" * 1000)
        ann.send("Four")
        assert [entry["body"] for entry in work.json("read", "dev", "--limit", "4")] == ["One", "Two", "Three", "Four"]


def test_the_journal_is_flushed_at_every_write_and_the_index_on_leaving(work, boot, monkeypatch):
    flushed, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (flushed.append(os.fstat(file).st_ino), fsync(file)))
    journal, index = ((work.state_folder / name).stat().st_ino for name in ("journal", "index.sqlite"))
    with work.project().staying():
        for text in ("One", "Two", "Three"):
            work.room("ann").send(text)
        assert (flushed.count(journal), flushed.count(index)) == (3, 0)
        assert (work.state_folder / "index.sqlite-unflushed").read_bytes() == b"first"
    assert index in flushed and not (work.state_folder / "index.sqlite-unflushed").exists()


def test_an_index_that_was_unflushed_when_the_power_went_is_rebuilt(work, boot):
    work.room("ann").send("Stored")
    work.project()._store.run(lambda session: session.ledger.index.run("DELETE FROM events WHERE type = 'message'"))
    (work.state_folder / "index.sqlite-unflushed").write_bytes(b"first")
    assert work.messages() == []  # nothing else tells of a lost page
    boot(b"second")
    assert work.messages() == ["Stored"]
    assert not (work.state_folder / "index.sqlite-unflushed").exists()
