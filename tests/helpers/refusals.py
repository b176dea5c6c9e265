"""Checking that a request is turned down, and how."""

from contextlib import contextmanager

import pytest

import foxroom


@contextmanager
def refused(code, exit_code=3):
    with pytest.raises(foxroom.FoxroomError) as caught:
        yield caught
    assert (caught.value.code, caught.value.exit_code) == (code, exit_code), str(caught.value)
    assert caught.value.hint, "an error names the next step"
