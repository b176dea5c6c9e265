"""How a plan's events read."""

from foxroom.core.event import Event
from foxroom.features.fields.forms import changes_in
from foxroom.features.plans import model
from foxroom.features.plans.log import APPENDED, LISTS


def describe(event: Event) -> str | None:
    if event.type == APPENDED:
        lists = (f"{name.replace('_', ' ')}: {', '.join(texts)}" for name in LISTS if (texts := event.texts(name)))
        return "; ".join([f'logged "{event.text("subject") or ""}" in epic {event.ref(model.EPIC)}', *lists])
    kind, _, verb = event.type.partition(".")
    it, body = f'{kind} {model.plan_id_of(event)} "{event.text("title") or ""}"', event.text("body")
    match verb:
        case "asked":
            return f"asked {event.text('to')} a {event.text('kind')} question on {it}: {body}"
        case "answered":
            return f"answered question {event.ref('question')} on {it}: {body}"
        case "proposed":
            return f'proposed the milestone "{event.text("subject")}" for {it}'
        case "reviewed":
            line = f"{event.text('status')} {it}"
        case "edited" if kind in model.SLOTS:
            line = f"edited {it} ({changes_in(event, model.SLOTS[kind])})"
        case "started" | "finalized" | "closed" | "reopened":
            line = f"{verb} {it}"
        case _:
            return None
    line += " in its file" if event.flag("by_hand") else ""
    said = event.text("notes") or (event.text("brief") if verb == "finalized" else event.text("review"))
    return f"{line}: {said}" if said and verb != "edited" else line
