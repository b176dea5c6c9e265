"""The kinds of click's objects that help treats specially."""

import click

Sections = dict[str, dict[str, str]]  # heading, then command, then its module in this package


class CommonOption(click.Option):
    """An option that every command takes."""


class SectionedGroup(click.Group):
    """A group whose commands stand under headings. Those under an empty heading are hidden."""

    sections: Sections
    everyday: list[str]  # if it has many commands, the few that its help shows

    def command_named(self, name: str) -> click.Command:
        raise NotImplementedError
