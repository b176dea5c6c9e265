"""The real prettier, commitlint, husky and Git LFS, which `make test-tools` installs."""

import pytest
from planning import planned
from sandboxes import SOURCE

MODULES = SOURCE / ".venv/tools/node_modules"
TEXTS = ["Plain", 'Say "hi"', "It's: #1", "Both ' and \"", 'C:\\dir "x"', "null", "long words " * 30 + "end", "重试 ✓"]


def tool(checkout, name, *arguments, **how):
    return checkout.run(MODULES / ".bin" / name, *arguments, **how)


def fill(work):
    lead = work.room("lead")
    for text in TEXTS:
        task = lead.tasks.add(text, description=f"{text}\n\n  {text}\n", labels=["a", "no"], criteria=[text])
    work.room("ann").tasks.claim(task.id)
    lead.stories.add(planned(work).milestone, "Cap it", "One line")
    for agent in ("claude", "codex", "gemini"):
        work.project().setup(agent)
        work.project().setup(agent, mcp=True)


def test_every_file_is_in_prettiers_default_style(work):
    fill(work)
    tool(work, "prettier", "--check", "--no-config", ".")


def test_every_file_passes_under_the_repositorys_own_style(work):
    work.write(".prettierrc.yaml", "singleQuote: true\ntabWidth: 4\n")
    work.write("package.json", '{\n    "name": "shop"\n}\n')
    fill(work)
    tool(work, "prettier", "--check", ".")


def test_init_makes_an_earlier_set_up_pass_prettier(work, task):
    work.project().setup("claude")
    rules = work.path / "CLAUDE.md"
    block = rules.read_text().replace("-->\n\n", "-->\n").replace("\n\n<!--", "\n<!--")
    rules.write_text(block.replace("## Foxroom", "## Our rooms"))
    work.task_file(task).write_text(work.task_file(task).read_text().replace(" # ", "  # "))
    (work.path / ".foxroom/.prettierrc").unlink()
    tool(work, "prettier", "--check", ".", expect=1)
    work.project().init()
    tool(work, "prettier", "--check", ".")
    assert "## Our rooms" in rules.read_text()


def test_every_default_subject_passes_commitlint(work, other):
    project = work.project("lead")
    for rooms in (["ops"], ["a" * 60, "b" * 60]):
        for room in rooms:
            project.create_room(room)
        project.commit()
        project.sync()
    project.init(team=True)
    project.commit()
    subjects = work.git("log", "--format=%s", "origin/main..main", "refs/foxroom/sync").splitlines()
    assert len(subjects) == 5
    rules = MODULES / "@commitlint/config-conventional/lib/index.js"
    for subject in subjects:
        tool(work, "commitlint", "--strict", "--config", rules, stdin=subject)
    tool(work, "commitlint", "--config", rules, stdin="Update the rooms", expect=1)


@pytest.mark.parametrize("theirs", [None, "echo ran > ran.log\n"])
def test_the_hooks_outlive_a_run_of_husky(work, task, theirs):
    tool(work, "husky")
    if theirs:
        work.write(".husky/pre-commit", theirs)
    work.project().install_hooks(pre_commit=True)
    tool(work, "husky")
    work.git("switch", "--quiet", "--create", "fix")
    work.room("ann").tasks.claim(task)
    assert work.tracked_changes() == []
    work.git("commit", "--allow-empty", "--message", f"Fix it\n\nCloses-Task: {task}")
    assert "owner: ann" in work.git("show")
    assert (work.task(task).status, (work.path / "ran.log").exists()) == ("completed", bool(theirs))
    assert work.project().doctor() == []


def test_init_takes_a_room_out_of_git_lfs(work):
    work.git("lfs", "install")
    work.git("lfs", "track", "*.jsonl")
    (work.path / ".foxroom/.gitattributes").unlink()
    work.room("ann").send("Keep the cache")
    work.commit_all()
    assert work.git("lfs", "ls-files")
    work.project().init()
    work.project().commit()
    assert work.git("lfs", "ls-files") == ""
    assert work.git("grep", "--count", "Keep the cache", "HEAD")
