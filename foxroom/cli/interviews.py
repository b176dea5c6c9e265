"""interview."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, Words, command, secret_option, trusting
from foxroom.cli.plan_arguments import room_and_any_id, room_and_words, texts_of, words_argument
from foxroom.cli.render import details, entry_text
from foxroom.core.text import indented, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Interview, Obligation


@command("start", 'interview start dev Retries --spec "Retry on 5xx" --questioner ann --respondent bob')
@click.argument("room")
@click.argument("topic")
@click.option("--spec", metavar="TEXT", help="What is to be understood.")
@click.option("--submitter", metavar="NAME", help="Whose spec it is. By default you; and has each role not given.")
@click.option("--questioner", metavar="NAME", help="Who asks.")
@click.option("--respondent", metavar="NAME", help="Who answers.")
@click.option("--verifier", metavar="NAME", help="Who judges each answer.")
@secret_option
def start(call: Call, room: str, topic: str, allow_secret: bool, **given: Any) -> None:
    """Start checking what a spec means."""
    target = call.project.room(room)
    call.show(trusting(target.interviews, allow_secret).start(topic, **texts_of(call, target, given)), _line)


@command("ask", 'interview ask dev 7k2q "Also on 429?"')
@words_argument("ROOM INTERVIEW [TEXT]")
@secret_option
def ask(call: Call, words: Words, id: str | None, allow_secret: bool) -> None:
    """Ask the respondent one question."""
    room, (interview,), (text,) = room_and_words(call, words, id, 1)
    call.show(trusting(room.interviews, allow_secret).ask(interview, call.text(room, text)), entry_text)


@command("answer", 'interview answer dev p81m "Yes, after Retry-After"')
@words_argument("ROOM QUESTION [TEXT]")
@secret_option
def answer(call: Call, words: Words, id: str | None, allow_secret: bool) -> None:
    """Answer the open question."""
    room, (question,), (text,) = room_and_words(call, words, id, 1)
    call.show(trusting(room.interviews, allow_secret).answer(question, call.text(room, text)), entry_text)


@command("verify", 'interview verify dev 4ab3 accept "As I meant it"')
@words_argument("ROOM ANSWER VERDICT [NOTES]")
@click.option("--notes", hidden=True)
@secret_option
def verify(call: Call, words: Words, id: str | None, notes: str | None, allow_secret: bool) -> None:
    """Give an answer the verdict accept, clarify or reject."""
    room, (given, verdict), (said,) = room_and_words(call, words, id, 2)
    texts = texts_of(call, room, {"notes": notes or said})
    call.show(trusting(room.interviews, allow_secret).verify(given, verdict, **texts), entry_text)


@command("next", "interview next dev --as bob")
@click.argument("room", required=False)
def next_steps(call: Call, room: str | None) -> None:
    """Show the steps that wait for you, each with its command."""
    found = call.project.room(room).interviews.next()
    call.show(found, lambda _: map(_obligation_text, found) if found else "No interview waits for you.")


@command("show", "interview show dev 7k2q")
@words_argument("[ROOM] [INTERVIEW]")
def show(call: Call, words: Words, id: str | None) -> None:
    """Show an interview with its questions, answers and verdicts."""
    room, id = room_and_any_id(call, words, id)
    if id is None:
        return _show_list(call, room.interviews.list(everything=True))
    return call.show(room.interviews.show(id), _lines)


@command("list", "interview list dev")
@click.argument("room", required=False)
@click.option("--all", "everything", is_flag=True, help="Also those that are verified or rejected.")
def list_interviews(call: Call, room: str | None, everything: bool) -> None:
    """List the interviews that wait for a step."""
    _show_list(call, call.project.room(room).interviews.list(everything=everything))


def _show_list(call: Call, found: list[Interview]) -> None:
    call.show(found, lambda _: map(_line, found) if found else "No interviews.")


def _line(interview: Interview) -> str:
    return one_line(f"{interview.id} {interview.status}: {interview.topic}")


def _lines(interview: Interview) -> Iterator[str]:
    yield _line(interview)
    yield from details(
        {name: getattr(interview, name) for name in ("spec", "submitter", "questioner", "respondent", "verifier")}
    )
    for one in interview.rounds:
        yield f"{one.question_id} Q: {indented(one.question)}"
        yield from [f"{one.answer_id} A: {indented(one.answer)}"] if one.answer is not None else []
        yield from [f"  {indented(': '.join(filter(None, (one.verdict, one.notes))))}"] if one.verdict else []


def _obligation_text(due: Obligation) -> str:
    head = one_line(f'{due.id} {due.type}, in the interview "{due.topic}"')
    return f"{head}: {indented(due.text)}\n  {due.command_hint}"
