"""One scenario gives the same JSON through the command line, MCP and HTTP."""

import json
import re
from functools import cache

from mcp_clients import sdk_client
from serving import DEV, serve

# What a tool's result has beside the thing itself.
_ONLY_OVER_MCP = ("sent", "roleAtSend", "warnings")


def through_commands(checkout):
    def run(who, command, *_):
        return checkout.json(*command, "--as", who, expect=None)

    return run


def through_tools(client):
    def run(who, _, call, __):
        tool, arguments = call
        _, data = client.attempt(tool, {"room": "dev", "sender": who, **arguments})
        return data.get("result", {name: value for name, value in data.items() if name not in _ONLY_OVER_MCP})

    return run


def through_requests(server):
    member = cache(server.as_member)

    def run(who, _, __, request):
        method, path, *body = request
        data = member(who).request(method, DEV + path, *body).data
        return {name: value for name, value in data.items() if name != "next"} if "error" in data else data

    return run


def scenario(run):
    """Each step as a command, a tool's call and a request."""
    asked = {"text": "Is the retry path safe? 🦊", "to": "bob", "reply_expected": True}
    yield (
        question := run(
            "ann",
            ["send", "dev", asked["text"], "--to", "bob", "--reply-expected"],
            ("room_send", asked),
            ("POST", "/messages", asked),
        )
    )
    yield run("bob", ["inbox", "dev"], ("room_inbox", {}), ("GET", "/inbox"))
    answer = {"text": "[DECISION] Cap it", "reply_to": question["id"], "priority": 2}
    command = ["send", "dev", answer["text"], "--reply-to", question["id"], "--priority", "2"]
    yield run("bob", command, ("room_send", answer), ("POST", "/messages", answer))

    new = {"title": "Cap the backoff", "labels": ["client"]}
    command = ["task", "add", "dev", "--title", new["title"], "--label", "client"]
    yield (task := run("lead", command, ("room_task", {"action": "add", **new}), ("POST", "/tasks", new)))
    for who, action, more in (
        ("bob", "claim", {}),
        ("ann", "claim", {}),
        ("bob", "block", {"reason": "No data"}),
        ("bob", "unblock", {}),
        ("bob", "complete", {"notes": "changed: the cap"}),
    ):
        yield run(
            who,
            ["task", action, "dev", task["id"], *(f"--{name}={text}" for name, text in more.items())],
            ("room_task", {"action": action, "id": task["id"], **more}),
            ("POST", f"/tasks/{task['id']}/{action}", more),
        )
    show = ("room_task", {"action": "show", "id": task["id"]})
    yield run("ann", ["task", "show", "dev", task["id"]], show, ("GET", f"/tasks/{task['id']}"))
    everything = ("room_task", {"action": "list", "all": True})
    yield run("ann", ["task", "list", "dev", "--all"], everything, ("GET", "/tasks?all=true"))

    reminder = {"to": "ann", "text": "Is the build green?", "every": "20m"}
    command = ["remind", "add", "dev", "ann", reminder["text"], "--every", "20m"]
    yield run("lead", command, ("room_remind", {"action": "add", **reminder}), ("POST", "/reminders", reminder))
    start = ("room_agile", {"action": "epic_start", "title": "Retries"})
    yield run("lead", ["epic", "start", "dev", "Retries"], start, ("POST", "/epics", {"title": "Retries"}))
    yield run("lead", ["read", "dev"], ("room_list_messages", {}), ("GET", "/messages"))
    yield run("lead", ["status", "dev"], ("room_status", {}), ("GET", "/status"))


def comparable(results, checkout):
    """Ids are numbered as they appear, and times go. A hint is in the words of its interface."""
    numbers = {}
    text = json.dumps([{**result, "hint": bool(result["hint"])} if "hint" in result else result for result in results])
    text = re.sub(r"\b[0-9a-f]{40}\b", "commit", text.replace(str(checkout.path), ""))
    text = re.sub(r"\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d{13}\b", "0", text)
    return json.loads(re.sub(r"\b[0-9a-z]{12}\b", lambda id: f"id{numbers.setdefault(id[0], len(numbers))}", text))


def test_all_three_interfaces_give_the_same(sandbox):
    by_commands, by_tools, by_requests = (sandbox.team(name) for name in ("commands", "tools", "requests"))
    wanted = comparable(scenario(through_commands(by_commands)), by_commands)
    assert [result["error"] for result in wanted if "error" in result] == ["already_claimed"]
    with sdk_client(by_tools) as client:
        assert comparable(scenario(through_tools(client)), by_tools) == wanted
    assert comparable(scenario(through_requests(serve(by_requests))), by_requests) == wanted


def spellings(run, parent):
    """What any interface accepts, given to each: the command's options, and the same as JSON."""
    for options, fields in (
        (["--priority", "high"], {"priority": "high"}),
        (["--priority", "2"], {"priority": "2"}),
        (["--priority", "soon"], {"priority": "soon"}),
        (["--task", parent], {"task_id": parent}),
        (["--to", "bob"], {"recipient": "bob"}),
        ([], {"to": None}),
    ):
        sent = {"body": f"With {fields}", **fields}
        yield run("lead", ["send", "dev", sent["body"], *options], ("room_send", sent), ("POST", "/messages", sent))
    for options, fields in (
        (["--priority", "low"], {"priority": "low"}),
        (["--label", "a,b"], {"labels": "a,b"}),
        (["--label", "a", "--label", "b"], {"label": ["a,b"]}),
        (["--parent", parent], {"parent_id": parent}),
        (["--depends-on", parent], {"depends-on": parent}),
        (["--criterion", "Fast, and small"], {"criterion": "Fast, and small"}),
    ):
        new = {"title": "Cap it", **fields}
        command = ["task", "add", "dev", "Cap it", *options]
        yield run("lead", command, ("room_task", {"action": "add", **new}), ("POST", "/tasks", new))
    for option, value, name in (
        ("label", "a,b", "labels"),
        ("priority", "low", "priority"),
        ("owner", "ann", "holder"),
    ):
        listing = ("room_task", {"action": "list", name: value})
        yield run("lead", ["task", "list", "dev", f"--{option}", value], listing, ("GET", f"/tasks?{name}={value}"))
    urgent = ("room_list_messages", {"priority": "high"})
    yield run("lead", ["read", "dev", "--priority", "high"], urgent, ("GET", "/messages?priority=high"))


def test_each_interface_accepts_what_any_accepts(sandbox):
    def results(checkout, run):
        return comparable(spellings(run, checkout.room("lead").tasks.add("Retries").id), checkout)

    by_commands, by_tools, by_requests = (sandbox.team(name) for name in ("commands", "tools", "requests"))
    wanted = results(by_commands, through_commands(by_commands))
    assert [result["error"] for result in wanted if "error" in result] == ["bad_priority"]
    assert [result.get("priority") for result in wanted[:2]] == [2, 2]
    assert (wanted[7]["labels"], wanted[11]["criteria"]) == (["a", "b"], ["Fast, and small"])
    with sdk_client(by_tools) as client:
        assert results(by_tools, through_tools(client)) == wanted
    assert results(by_requests, through_requests(serve(by_requests))) == wanted


def test_each_interface_spells_a_hint_its_own_way(work):
    task = work.room("lead").tasks.add("Audit").id
    assert (
        f"foxroom task claim dev {task}" in work.json("task", "complete", "dev", task, "--as", "ann", expect=3)["hint"]
    )
    with sdk_client(work, "ann") as client:
        _, refusal = client.attempt("room_task", {"action": "complete", "id": task})
    assert f"room_task(action=claim, room=dev, id={task})" in refusal["hint"]
    server = serve(work).as_member("ann")
    (request,) = server.post(f"{DEV}/tasks/{task}/complete", expect=409)["next"]
    assert request == {"method": "POST", "path": f"{DEV}/tasks/{task}/claim", "fields": {}}
    assert server.post(request["path"])["owner"] == "ann"
