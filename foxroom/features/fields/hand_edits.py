"""Acting on something records the hand edits of its file in this checkout."""

from foxroom.core.errors import Refused
from foxroom.git.checkout import MAIN
from foxroom.store.session import Session


def take_up_draft(session: Session, room: str, entity: str) -> bool:
    """Record the hand edits of the entity's file here, in a user's own command. Return whether there were any."""
    if session.recorder is None:
        return False
    here = (session.checkout.name, entity)
    if own := [one for one in session.stand_ins.drafted(room, entity) if (one.checkout, one.entity) == here]:
        session.recorder(session, own)
    return bool(own)


def take_up_new_file(session: Session, room: str, start: str) -> bool:
    """Record the hand-made file of the entity whose name starts so, which no event knows.

    Return whether there was one.
    """
    sources = session.stand_ins.drafted(room, start)
    sources = [one for one in sources if one.entity == start] or sources
    if len({one.entity for one in sources}) != 1:
        return False
    if take_up_draft(session, room, sources[0].entity):
        return True
    if session.recorder is None:
        return False
    where = "the main checkout" if sources[0].checkout == MAIN else f"the worktree {sources[0].checkout}"
    raise Refused("draft", f"{sources[0].path} is still a draft in {where}.", "To record it, run there: foxroom commit")
