"""What the console and its export are made of. tests/console has them in a browser."""

import json
import re
import sys

import pytest
from serving import serve

from foxroom.core.text import visible
from foxroom.web.console.files import STATIC
from foxroom.web.console.markdown import tree_of


def records(page):
    (data,) = re.findall(r'(?s)id="data">\n(.*?)\n</script>', page)
    return [json.loads(line) for line in data.split("\n")]


def test_the_page_and_its_files_need_no_token_and_come_under_a_strict_policy(work):
    server = serve(work)._replace(token=None)
    page = server.request("GET", "/")
    policy = page.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy
    assert set(re.findall(r"(?<=-src )[^;]+", policy)) == {"'none'", "'self'"}
    for path in re.findall(r'(?:href|src)="([^"]+)"', page.content.decode()):
        assert server.request("GET", path).content == (STATIC / path.removeprefix("/static/")).read_bytes()
    assert server.request("GET", "/static/../__init__.py").status == 401


def test_markdown_becomes_a_tree_in_which_html_is_text():
    assert tree_of("**a** <b>\n`c`") == [["p", {}, ["strong", {}, "a"], " <b>", "\n", ["code", {}, "c"]]]
    assert tree_of("![cat](http://x/c.png)") == [["p", {}, ["a", {"href": "http://x/c.png"}, "image: cat"]]]
    assert tree_of("[r]: http://x") == [["p", {}, "[r]: http://x"]]


@pytest.mark.parametrize(
    "text",
    [
        "no markup,\non two lines",
        ">" * 30 + " deep",
        "*" * 200 + "a" + "*" * 200,
        "|a" * 99 + "\n" + "|-" * 99 + "\n|b" * 99,
    ],
    ids=["plain", "nested blocks", "nested emphasis", "a table that multiplies"],
)
def test_some_texts_are_shown_as_written(text):
    assert tree_of(text) is None


def test_the_page_spells_out_the_same_characters_as_the_library():
    (spelled,) = re.findall(r"/(\[.+\])/gu", (STATIC / "lib/text.js").read_text())
    in_the_page = re.compile(re.sub(r"\\u\{(\w{5})\}", r"\\U000\1", spelled))
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    assert in_the_page.sub(lambda found: visible(found[0]), every) == visible(every)
    assert [found for found in in_the_page.findall(every) if visible(found) == found] == []


def test_an_export_has_the_text_and_nothing_redacted_or_of_this_machine(sandbox, work):
    ann = work.room("ann")
    ann.join(pane=sandbox.pane("sh", "-c", "echo on-the-screen; exec cat").id)
    ann.send("Grüße </script><!--")
    ann.redact(ann.send("**hunter2**").id)
    ann.redact(ann.tasks.claim(ann.tasks.add("hunter3", description="hunter4").id).id)
    token = work.project().tokens.add("ann").token
    page = work.fox("export", "dev", "--html").stdout
    assert "Grüße" in page and page.count("</script>") == 2
    assert [text for text in ("hunter", str(sandbox.root), "on-the-screen", token) if text in page] == []
    assert [record["id"] for record in records(page)[2:]] == [entry.id for entry in work.room().entries()]
    assert work.room("bob").inbox().other_unread > 0


def test_an_export_works_in_a_fresh_clone_with_no_git_user(sandbox, work):
    work.room("ann").send("For the record")
    work.commit_all()
    sandbox.publish(work)
    clone = sandbox.clone("ci", "--depth", "1")
    (sandbox.root / ".gitconfig").unlink()
    assert clone.fox("export", "--format", "html", "-o", sandbox.root / "rooms.html").stdout == ""
    assert records((sandbox.root / "rooms.html").read_text())[-1]["body"] == "For the record"
    assert clone.git("status", "--porcelain") == ""


def test_an_export_of_a_pull_request_has_what_a_branch_of_the_remote_has_and_warns_once_of_the_rest(sandbox, work):
    sandbox.publish(work)
    for text, ref in (("From a branch", "refs/heads/work"), ("From a fork", "refs/pull/1/merge")):
        work.room("ann").send(text)
        work.commit_all()
        work.git("push", "--quiet", "origin", f"HEAD:{ref}")
    job = sandbox.repository("job")
    job.git("remote", "add", "origin", sandbox.remote.as_uri())
    job.git("fetch", "--quiet", "origin", "refs/heads/*:refs/remotes/origin/*", "refs/pull/*:refs/remotes/pull/*")
    job.git("checkout", "--quiet", "refs/remotes/pull/1/merge")
    done = job.fox("export", "--html")
    assert "From a branch" in done.stdout and "From a fork" not in done.stdout
    assert done.stderr.count("Kept out of the room") == 1


def test_an_export_that_fails_leaves_the_file_alone(work):
    file = work.write("kept.html", "kept")
    assert "dev" in work.fox("export", "dve", "--html", "-o", file, expect=2).stderr
    assert work.json("export", "dev", "--html", "-o", file, expect=2)["error"] == "usage"
    assert "nowhere/room.html" in work.fox("export", "dev", "--html", "-o", "nowhere/room.html", expect=1).stderr
    assert file.read_text() == "kept"
