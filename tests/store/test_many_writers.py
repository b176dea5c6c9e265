"""Fifty processes write to one clone at once."""

from many_writers import WRITERS, Crowd
from sandboxes import wait_for


def test_every_writer_gets_its_turns_while_the_others_never_pause(work):
    crowd = Crowd(work)
    wait_for(lambda: crowd.fewest_writes() >= 3, "the slowest writer's third write")
    writers = crowd.stop()
    assert [writer.fault for writer in writers] == [None] * WRITERS
    assert len(list(work.path.glob(".foxroom/rooms/dev/tasks/*.yaml"))) == len(work.room().tasks.list()) >= WRITERS
