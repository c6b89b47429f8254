"""Messages name Python's arguments, as `dpi` or `config='crops'`. At the command line those are flags."""

import re
from collections.abc import Iterator

import click

_ARGUMENT = re.compile(r"`(\w+)(?:=True|='([^'`]*)')?`")


def with_flags(message: str, *commands: click.Command | None) -> str:
    """Of commands that have an option of the same name, the last one counts."""
    flags = {option.name: option.opts[0] for command in commands for option in _options(command)}

    def as_flag(found: re.Match[str]) -> str:
        name, value = found.groups()
        return f"{flags[name]} {value or ''}".rstrip() if name in flags else found[0]

    return _ARGUMENT.sub(as_flag, message)


def _options(command: click.Command | None) -> Iterator[click.Option]:
    yield from (option for option in getattr(command, "params", ()) if isinstance(option, click.Option))
    for verb in getattr(command, "commands", {}).values():
        yield from _options(verb)
