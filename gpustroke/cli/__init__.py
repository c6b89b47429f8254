"""The command line: a thin shell over the Python functions, with one module for each command.

A command imports what it needs only when it runs, which keeps `--help` quick.
"""

import logging
import sys
from typing import Any

import click

from gpustroke.cli import (
    analyze,
    demo,
    doctor,
    export,
    hands,
    initials,
    letters,
    marks,
    merge,
    remove,
    report,
    status,
    synth,
    tools,
    view,
)
from gpustroke.cli.flags import with_flags
from gpustroke.cli.terminal import typed_arguments, write_unicode
from gpustroke.errors import GpustrokeError
from gpustroke.version import __version__


class _WrongCall(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def main(self, args: Any = None, *others: Any, **options: Any) -> Any:
        write_unicode()
        arguments = typed_arguments() if args is None else args
        return super().main(arguments, *others, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GpustrokeError as error:
            # Any command may advise to analyze anew.
            command = self.commands.get(ctx.invoked_subcommand or "")
            raise _WrongCall(with_flags(str(error), analyze.command, command)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from error


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(with_flags(record.getMessage(), analyze.command), sys.stderr)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
def main() -> None:
    """Measure the strokes in digitized manuscripts and drawings.

    To see it work: gpustroke demo
    """
    log = logging.getLogger("gpustroke")
    log.handlers = [_Echo()]
    log.setLevel(logging.INFO)


for module in (
    demo,
    doctor,
    synth,
    analyze,
    status,
    remove,
    merge,
    export,
    view,
    report,
    tools,
    hands,
    letters,
    marks,
    initials,
):
    main.add_command(module.command)
