"""Files as beads, Backlog.md and gh write them."""

import json

CREATED, UPDATED, LATER, LATEST = (f"2024-03-0{day}T09:00:00Z" for day in (1, 2, 3, 4))


def bead(id, title=None, **more):
    dates = {"created_at": CREATED, "updated_at": UPDATED}
    return {"id": id, "title": title or f"Do {id}", "status": "open", "priority": 2, **dates, **more}


def edges(**targets):
    """Such as `edges(blocks="bd-1", parent_child="bd-2")`."""
    return [
        {"depends_on_id": id, "type": kind.replace("_", "-")} for kind, ids in targets.items() for id in ids.split()
    ]


def issue(number, title=None, repository="acme/app", **more):
    url = f"https://github.com/{repository}/issues/{number}"
    dates = {"createdAt": CREATED, "updatedAt": UPDATED}
    return {"number": number, "url": url, "title": title or f"Issue {number}", "state": "OPEN", **dates, **more}


def outside(checkout, name, content):
    """A file that is no part of the repository."""
    file = checkout.sandbox.root / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def beads_file(checkout, *records):
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    return outside(checkout, "issues.jsonl", "".join(f"{line}\n" for line in lines))


def import_beads(checkout, *records, actor="lead", **options):
    return checkout.room(actor).imports.beads(beads_file(checkout, *records), **options)


def import_issues(checkout, *issues):
    return checkout.room("lead").imports.github(outside(checkout, "issues.json", json.dumps(issues)))


def backlog_task(checkout, id, title=None, *, folder="tasks", head="", body="", status="To Do", created="2024-03-01"):
    front = f"id: {id}\ntitle: {title or f'Do {id}'}\nstatus: {status}\ncreated_date: '{created}'\n{head}"
    return outside(checkout, f"project/backlog/{folder}/{id.lower()} - x.md", f"---\n{front.strip()}\n---\n\n{body}")


def import_backlog(checkout, folder="project/backlog"):
    return checkout.room("lead").imports.backlog(checkout.sandbox.root / folder)


def all_tasks(checkout):
    tasks = checkout.room().tasks
    return tasks.list(statuses=tasks.STATUSES)


def ready(checkout):
    return [task.old_id for task in checkout.room().tasks.list(ready=True)]


def comments(checkout, id):
    history = checkout.room().tasks.show(id).history
    return [(one.sender, one.at, one.fields["notes"]) for one in history if one.type == "task.imported_comment"]


def problems(result):
    return [(problem.code, problem.place.rpartition("/")[2]) for problem in result.problems]


def imported_lines(checkout):
    lines = (line for segment in checkout.segments() for line in segment.read_bytes().splitlines())
    return sorted(line for line in lines if b'"task.imported' in line)
