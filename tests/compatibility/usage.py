"""What is run, in this order, for the snapshot of real output. Add at the end: a line that goes is a break."""

COMMANDS = [
    line.strip()
    for line in """
    ls; info dev; whoami dev; peers; people; status dev; catchup; prime; inbox dev --as bob; mode dev; board dev
    read dev --all; search dev audit; minutes dev; receipt dev m1; remind list dev --all; shift show dev; pulse dev
    task list dev --all; task show dev t1; task next dev; task tree dev --all; agent list; loop status; token list
    epic list dev; epic show dev p1; epic show dev p1 --mermaid; epic resume dev p1; epic next dev p1; log show dev p1
    milestone list dev; milestone show dev k1; story list dev --all; story show dev s2; next mail --as worker
    interview list dev --all; interview show dev i1; interview next dev --as bob; why HEAD~2; review HEAD~3..HEAD

    read nowhere; task show dev zzzz; send dev Hello --to nobody; send dev ''; task claim dev t1 --no-sync --as bob
    patch dev --topic Mine --as ann; task list dev --no-such-option; next team/api --timeout 0 --as ada@example.com

    init; create new; join new ann --as ann; patch new --topic Work; presence busy; notify-idle new ann
    send new Hello --to ann --reply-expected; mute new ann; unmute new ann; mode new sequential; invoke new ann
    skip new; mode new open; remind add new ann Look; reserve new lib/a.py; release new; resolve new --all
    task add new --title One; epic start new Plan; interview start new Spec; loop patch new --pulse-interval 1h
    coordinator set new ann; kick new lead --as ann; close new --as ann; reopen new --as ann; leave new --as ann
    ack dev m5 --as bob; remind cancel dev m4; redact dev m1; task assign dev t4 --to ann; task abandon dev t4 --as ann
    task edit dev t4 --label new; task comment dev t4 Noted; task claim dev t4; task complete dev t4
    story add dev k1 More; story state dev s3 done; milestone criteria dev k1 Fast; milestone review dev k1 pass
    log append dev p1 Today; epic answer dev q2 So; epic shape dev p1; epic close dev p1 --force
    interview answer dev i2q So --as bob; shift end dev; token add bob; setup claude --dry-run; hooks install
    hooks uninstall; commit --all; reconcile; trust HEAD; sync
    cadence dev; forward team/api m2 --from dev; help task; completion bash; uninstall --dry-run
    """.replace("\n", ";").split(";")
    if line.strip()
]
TOOL_CALLS = [
    ("room_join", {"name": "lead"}),
    ("room_send", {"text": "Hello"}),
    ("room_list_messages", {}),
    ("room_inbox", {}),
    ("room_status", {}),
    ("room_search", {"query": "audit"}),
    ("room_task", {"action": "list"}),
    ("room_set_mode", {"mode": "open"}),
]
