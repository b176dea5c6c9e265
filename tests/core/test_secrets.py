"""Keys and tokens are kept out of rooms. The fakes are built from pieces, so that no scanner reports this file."""

import pytest
from refusals import refused

from foxroom.core import secrets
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
    "a Slack token": [joined("xo", "xb-", "1234567890-", noise(24))],
    "a webhook's key": [joined("https://hooks.", "slack.com/services/T0123/B0123/", noise(24))],
    "a Foxroom token": [joined("fo", "x_", "9f86d081" * 6)],
    "an API key": [
        *(joined("s", "k-", kind, noise(48)) for kind in ("", "ant-api03-", "proj-")),
        joined("s", "k_live_", noise(24)),
        joined("AI", "za", noise(35)),
    ],
    "a registry token": [joined("np", "m_", noise(36)), joined("py", "pi-Ag", noise(60)), joined("h", "f_", noise(34))],
    "a JSON web token": [joined("ey", "J", noise(20), ".ey", "J", noise(200), ".", noise(43))],
    "a password in a URL": [joined(start, ":", noise(12), "@db.example/x") for start in ("mysql://app", "redis://")],
    "a password": [joined(name, noise(32)) for name in ("DB_PASSWORD=", "SECRET_KEY = '")],
    "a credential": [joined(name, noise(32)) for name in ('"apiKey": "', "Authorization: Bearer ", "x?access_token=")],
}
PASSWORDS = [joined("S3cr3t!", "Pass#2024xyz"), joined("hun", "ter2"), joined("Password", "123!"), noise(16)]
PASSWORD_PLACES = [
    "DB_PASSWORD={}",
    "export PGPASSWORD='{}' && psql",
    "SMTP_PASS={}\nSMTP_PORT=25",
    "db:\n  password: {}\n  port: 5432",
    "- name: DB_PASSWORD\n  value: {}",
    '{{"user": "app", "password": "{}", "port": 1}}',
    '"{{\\"clientSecret\\":\\"{}\\"}}"',
    "spring.datasource.password = {}",
    'password: str = "{}"',
    "config['password'] = '{}'",
    "'password' => '{}',",
    "<password>{}</password>",
    "**Password:** `{}`",
    "Server=db;User Id=sa;Password={};Encrypt=true",
    "Driver=x;Uid=sa;Pwd={};",
    "jdbc:postgresql://db/app?user=app&password={}&ssl=true",
    "postgres://app:{}@db.internal:5432/app",
    "app:{}@tcp(db:3306)/app",
    "curl -u admin:{} https://x.example",
    "curl https://x.example \\\n  --user 'admin:{}'",
    "mysql -h db -u root -p{} app",
    "sshpass -p {} ssh host",
    "docker login -u ci -p {} registry.example",
    "deploy --password {} --verbose",
    "ENV DB_PASSWORD {}",
    "The staging password is {}, by the way",
    "CREATE USER app IDENTIFIED BY '{}';",
    "ALTER ROLE app WITH PASSWORD '{}';",
]
TOKENS = [noise(32), "4f3c2b1a" * 6, "123e4567-e89b-12d3-a456-426614174000", joined(noise(9), "/", noise(300), "==")]
TOKEN_PLACES = [
    "SECRET_KEY_BASE={}",
    "STRIPE_KEY={} npm start",
    "aws_secret_access_key = {}",
    "aws configure set aws_secret_access_key {}",
    "//registry.example/:_authToken={}",
    "curl -H 'X-Api-Key: {}' https://x.example",
    "PRIVATE-TOKEN: {}",
    "Authorization: Basic {}",
    "Authorization: token {}",
    '{{"Authorization": "Bearer {}"}}',
    "Cookie: theme=dark; sessionid={}; lang=en",
    "Set-Cookie: sid={}; HttpOnly",
    "https://maps.example/api?key={}&q=x",
    "AccountName=x;AccountKey={};EndpointSuffix=core.example",
    "The token is {}, until Friday.",
    "API key: {}",
    "machine x.example login ci password {}",
]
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
    "Uploads fail when the file opens with `-----BEGIN EC " + "PRIVATE KEY-----`. Accept that form too.",
    "-----BEGIN " + "PRIVATE KEY-----\n...\n-----END " + "PRIVATE KEY-----",
    "password = get_password()\nTOKEN=$TOKEN\nDB_PASSWORD=${DB_PASSWORD:-}\nSECRET=$(cat /run/secrets/db)",
    "connect(user=user, password=password, secret=client_secret2, token=oauth2AccessTokenForUser)",
    "password: string; secret: Option<String>, token: process.env.API_TOKEN_V2!",
    "API_KEY=your-api-key-here\nDB_PASSWORD=changeme\nPASSWORD=<password>\nSECRET=********\nJWT_SECRET=\nPORT=80801",
    "GITHUB_TOKEN=gh" + "p_" + "x" * 36 + " and OPENAI_API_KEY=sk-... or xox" + "b-your-bot-token-goes-here",
    "Password: required. Password: 12-character minimum. The password is stored with argon2id. Secret: rotated",
    '{"password": "Password is too short", "secret": "required", "token_type": "bearer", "max_tokens": 100000}',
    "PASSWORD_FILE=/run/secrets/db_password_2 PWD=/home/ci2/app secretName: tls-cert-2026 PASSWORD_MIN_LENGTH=12",
    "All tests pass: 1204/1204. --- PASS: TestParse2Dates (0.01s). Second pass: 3f9c2ab",
    "Fixed the token 3f9c2ab0d1e4 broke; the secret is 3f9c2ab0d1e4f5a6b7c8d9e0f1a2b3c4d5e6f7a8's doing",
    f"cache_key: {noise(32)}, PUBLIC_KEY={noise(44)}, nextPageToken={noise(20)}, Idempotency-Key: {noise(20)}",
    "Authorization: Basic authentication is off. Use Bearer authentication, or Authorization: Bearer <token>",
    "curl -u user:password x, curl -u $USER:$PASS x, docker run -u 1000:1000 -p 8080:80 x, mysql -u root -p app_db2",
    "Cookie: theme=dark; session=<id>",
    "Reset password: PROJ-1234. The secret: k8s-managed, and the password is AES256-GCM encrypted",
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
    assert [secrets.mask(text) for text in TALK] == TALK
    assert work.room("ann").send("\n".join(TALK)).body == "\n".join(TALK)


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


@pytest.mark.parametrize(("places", "values"), [(PASSWORD_PLACES, PASSWORDS), (TOKEN_PLACES, TOKENS)], ids=len)
def test_a_mask_covers_the_whole_secret_and_nothing_else(places, values):
    wrong = [
        masked
        for place in places
        for value in values
        if (masked := secrets.mask(place.format(value))) != place.format(secrets.MASK)
    ]
    assert wrong == []
    assert [place for place in places if secrets.find(place.format(secrets.MASK))] == []


def test_a_password_of_letters_alone_counts_only_where_it_cannot_be_prose():
    settings = ["DB_PASSWORD={}", "db:\n  password: {}\n", '{{"password": "{}"}}', "redis://:{}@cache"]
    prose = ["Password: {}", "the password: {} again", "The password is {}", "password = {}"]
    assert [place for place in settings + prose if secrets.find(place.format("forgotten"))] == settings


@pytest.mark.parametrize("command", ["create ops --title", "join ops --topic", "patch dev --topic"])
def test_titles_and_topics_are_screened_too(work, command):
    words = (*command.split(), TOKEN, "--as", "lead")
    assert "--allow-secret" in work.fox(*words, expect=3).stderr
    work.fox(*words, "--allow-secret")
    assert TOKEN in work.json("info", words[1]).values()


def test_a_newcomer_whose_topic_holds_a_secret_is_refused(work):
    with refused("secret"):
        work.room("cy").join(topic=TOKEN)


def test_a_commit_subject_is_masked_and_its_task_is_still_completed(work):
    tasks = work.room("ann").tasks
    found, hooked = tasks.add("Found later").id, tasks.add("Seen by the hook").id
    work.git("commit", "--quiet", "--allow-empty", "-m", f"Use {TOKEN} to deploy", "-m", f"Closes-Task: {found}")
    work.fox("hooks", "install")
    work.git("commit", "--quiet", "--allow-empty", "-m", f"Use {TOKEN} to deploy", "-m", f"Closes-Task: {hooked}")
    assert [work.task(id).status for id in (found, hooked)] == ["completed", "completed"]
    journal = (work.state_folder / "journal").read_text()
    assert "Use [secret] to deploy" in journal and TOKEN not in journal


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n", "\n> ", " "])
def test_a_private_key_is_masked_to_its_last_line(line_break):
    lines = ["-----BEGIN RSA " + "PRIVATE KEY-----", noise(64), noise(64), "Ab1=", "-----END RSA " + "PRIVATE KEY-----"]
    assert secrets.mask(f"Use {line_break.join(lines)} to log in") == "Use [secret] to log in"


NEAR_MISSES = [
    "eyJ-",
    ".eyJ",
    "sk-",
    "token=(",
    "://a:",
    "-----BEGIN ",
    "bearer a",
    "a",
    "xox",
    "key.",
    "cookie:=",
    " ",
]


@pytest.mark.parametrize("unit", NEAR_MISSES)
def test_a_key_is_found_after_the_longest_run_of_near_misses(unit):
    found = secrets.find(f"{(unit * 64_000)[:63_900]}\n{KEYS['a credential'][0]}")
    assert found[-1].start > 63_900


def test_a_token_in_the_place_of_a_urls_user_is_refused(work):
    assert (
        "seems to hold"
        in work.fox("send", "dev", "https://q7Xk2Rw9Lp4Zt8Vm3Nc6Hd1B@example.com/x.git", expect=3).stderr
    )
