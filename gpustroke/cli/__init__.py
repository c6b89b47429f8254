"""The command line: a thin shell over the Python functions, with one module for each command.

A command imports what it needs only when it runs, which keeps `--help` quick.
"""

import logging
import sys
from importlib import import_module
from typing import Any

import click

from gpustroke.cli.flags import with_flags
from gpustroke.errors import GpustrokeError
from gpustroke.version import __version__

COMMANDS = (
    "demo",
    "doctor",
    "synth",
    "analyze",
    "status",
    "export",
    "view",
    "report",
    "tools",
    "hands",
    "marks",
    "initials",
)


class _WrongCall(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"gpustroke.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GpustrokeError as error:
            # Any command may advise to analyze anew.
            commands = (self.get_command(ctx, name) for name in ("analyze", ctx.invoked_subcommand or ""))
            raise _WrongCall(with_flags(str(error), *commands)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from error


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        tqdm.write(with_flags(record.getMessage(), import_module("gpustroke.cli.analyze").command), sys.stderr)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__)
def main() -> None:
    """Measure the strokes in digitized manuscripts and drawings.

    To see it work: gpustroke demo
    """
    log = logging.getLogger("gpustroke")
    log.handlers = [_Echo()]
    log.setLevel(logging.INFO)
