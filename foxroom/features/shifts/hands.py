"""An agent of a shift, as the machine that it runs on sees it."""

from typing import NamedTuple


class Hand(NamedTuple):
    id: str
    can_work: bool  # it is there, can be woken and may write
    is_out: bool  # it has exited, or is at its usage limit
    in_a_turn: bool
    rests: bool  # it is known to be idle; of one that reports no turns, that cannot be known
    has_letters: bool  # something is on its way to it
    woken_at: int  # by this shift; 0 if never
    finished_its_turn: bool  # since then
    quiet_since: int

    @property
    def is_free(self) -> bool:
        return self.can_work and not (self.in_a_turn or self.has_letters)
