"""Keys and tokens are kept out of rooms. The fakes are built from pieces, so that no scanner reports this file."""

import re

import pytest
from refusals import refused

from foxroom.core import secrets
from foxroom.core.errors import Refused
from foxroom.core.secrets import refuse_secrets


def noise(length):
    return ("q7Xk2Rw9" * length)[:length]


def joined(*pieces):
    return "".join(pieces)


TOKEN = joined("gh", "p_", noise(36))
KEYS = {
    "a private key": [joined("-----BEGIN ", kind, "PRIVATE", " KEY-----\n", noise(64)) for kind in ("", "OPENSSH ")],
    "an AWS access key": [joined(start, "IA", noise(16).upper()) for start in ("AK", "AS")],
    "a GitHub token": [TOKEN, joined("github", "_pat_", noise(22), "_", noise(59))],
    "a GitLab token": [joined("gl", "pat-", noise(20))],
    "a Slack token": [
        joined("xo", "xb-", "1234567890-", noise(24)),
        joined("https://hooks.", "slack.com/services/T0123/B0123/", noise(24)),
    ],
    "an API key": [
        *(joined("s", "k-", kind, noise(48)) for kind in ("", "ant-api03-", "proj-")),
        joined("s", "k_live_", noise(24)),
        joined("AI", "za", noise(35)),
    ],
    "a registry token": [joined("np", "m_", noise(36)), joined("py", "pi-Ag", noise(60)), joined("h", "f_", noise(34))],
    "a JSON web token": [joined("ey", "J", noise(20), ".ey", "J", noise(200), ".", noise(43))],
    "a password in a URL": [joined(start, ":", noise(12), "@db.example/x") for start in ("mysql://app", "redis://")],
    "a credential": [
        joined(name, noise(32))
        for name in ("DB_PASSWORD=", "SECRET_KEY = '", '"apiKey": "', "Authorization: Bearer ", "x?access_token=")
    ],
}
TALK = [
    "Fixed in 3f9c2ab0d1e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8, digest sha256:" + "9f86d081" * 8,
    "Request 123e4567-e89b-12d3-a456-426614174000 timed out",
    "See src/auth/token_refresh/OAuth2TokenRefreshScheduler.java:120 and ~/.ssh/id_ed25519",
    "On the branch task-1234-RefactorTheRetryScheduler, or sk-learn-upgrade-2026-compatibility",
    "token = get_token()",
    "These commits touch the token:\n3f9c2ab0d1e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8",
    "token = fetchOAuth2AccessTokenForUser(user)",
    "self.password = settings.DATABASE_PASSWORD_V2",
    "api_key = os.environ['OPENAI_API_KEY']",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "curl -H 'Authorization: Bearer $ACCESS_TOKEN_FOR_STAGING2' https://api.example.com/v1/items?page=2",
    "postgres://user:password@localhost:5432/app and https://ci:${DEPLOY_TOKEN}@git.example/x.git",
    "mysql://root:your_password@db/app, amqp://guest:guest@localhost:5672/ or ssh://git@example.com:2222/x",
    "http://localhost:8080/users/@someone-with-a-long-name",
    "The private key is in the vault; a ghp_ prefix means a personal token",
    '"integrity": "sha512-' + noise(86) + '=="',
]


@pytest.mark.parametrize(("what", "key"), [(what, key) for what, keys in KEYS.items() for key in keys], ids=len)
@pytest.mark.parametrize("around", ["{}", "Use\n`{}`, please", 'X="{}"'])
def test_a_key_is_named_and_not_repeated(what, key, around):
    with refused("secret") as caught:
        refuse_secrets(around.format(key))
    line = 1 + around.count("\n")
    assert caught.value.message == f"Line {line} of the text seems to hold {what}, so nothing was stored."


def test_ordinary_talk_passes(work):
    for text in TALK:
        work.room("ann").send(text)
    assert work.messages() == TALK


def test_no_message_or_task_text_can_hold_one(work):
    room = work.room("lead")
    tasks = room.tasks
    id = tasks.add("Rotate the keys").id
    tasks.claim(id)
    entries = len(room.read())
    for key in (keys[0] for keys in KEYS.values()):
        for write in (room.send, tasks.add):
            with refused("secret"):
                write(key)
    for write in (
        lambda: tasks.add("Title", description=TOKEN),
        lambda: tasks.edit(id, title=TOKEN),
        lambda: tasks.edit(id, description=TOKEN),
        lambda: tasks.comment(id, TOKEN),
        lambda: tasks.block(id, TOKEN),
        lambda: tasks.cancel(id, reason=TOKEN),
        lambda: tasks.complete(id, notes=TOKEN),
        lambda: tasks.touch(id, notes=TOKEN),
    ):
        with refused("secret"):
            write()
    assert len(room.read()) == entries
    assert [file for file in work.path.rglob("*") if file.is_file() and noise(16).encode() in file.read_bytes()] == []


@pytest.mark.parametrize(
    "command", [("send", "dev"), ("task", "add", "dev", "--title"), ("reserve", "dev", "src", "--reason")]
)
def test_the_command_line_refuses_unless_told_otherwise(work, command):
    done = work.fox(*command, TOKEN, expect=3)
    assert "--allow-secret" in done.stderr and TOKEN[:8] not in done.stdout + done.stderr
    assert TOKEN in work.json(*command, TOKEN, "--allow-secret").values()


def test_a_task_whose_title_was_allowed_can_be_worked(work):
    tasks = work.room("ann").tasks
    assert tasks.claim(tasks.allowing_secrets().add(TOKEN).id).owner == "ann"


def test_no_pattern_can_run_far_from_where_it_starts():
    """That keeps the search linear, whatever the text."""
    for sign in secrets._SIGNS.values():
        assert not re.search(r"[*+]|,}", re.sub(r"\\.|\[(?:\\.|[^]])*]", "", sign)), sign


@pytest.mark.parametrize("unit", ["eyJ-", " eyJ", "sk-", "token=", "://a:", "-----BEGIN ", "bearer a", "a", "xox"])
def test_a_key_is_found_after_the_longest_run_of_near_misses(unit):
    with pytest.raises(Refused, match=r"Line 2 .* a credential"):
        refuse_secrets(f"{(unit * 64_000)[:63_900]}\n{KEYS['a credential'][0]}")
