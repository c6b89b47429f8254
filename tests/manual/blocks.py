"""Reads the code blocks of a page of the manual, and runs those for the shell."""

import contextlib
import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from click.testing import CliRunner

from gpustroke.cli import main

_BLOCK = re.compile(r"^( *)```(\S*)[^\n]*\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# Bash does the quoting and the globs, and hands each call back to this process, which has compiled everything.
_FORWARD = """
set -e
gpustroke() {
    printf '%s\\0' "$#" "$PWD" "$@" >&$CALLS
    IFS= read -r -d '' output <&$ANSWERS
    printf '%s' "$output"
}
"""


@dataclass(frozen=True)
class Block:
    """`lead_in` is the paragraph before it."""

    language: str
    code: str
    line: int
    lead_in: str


def read_blocks(text):
    return [
        Block(
            language=found[2],
            code=re.sub(f"^{found[1]}", "", found[3], flags=re.MULTILINE),
            line=text.count("\n", 0, found.start()) + 1,
            lead_in=text[: found.start()].rstrip().rpartition("\n\n")[2],
        )
        for found in _BLOCK.finditer(text)
    ]


def run_in_shell(code):
    """Raises if any line fails. Only gpustroke and the shell's own commands exist, so nothing can be installed."""
    (read_calls, write_calls), (read_answers, write_answers) = os.pipe(), os.pipe()
    variables = {"PATH": os.devnull, "CALLS": str(write_calls), "ANSWERS": str(read_answers)}
    shell = subprocess.Popen(
        [shutil.which("bash"), "-c", _FORWARD + code],
        env=variables,
        pass_fds=(write_calls, read_answers),
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    os.close(write_calls)
    os.close(read_answers)
    with shell, os.fdopen(read_calls, "rb") as calls, os.fdopen(write_answers, "wb", buffering=0) as answers:
        while count := _read_word(calls):
            folder, *arguments = (_read_word(calls) for _ in range(int(count) + 1))
            answers.write(_gpustroke(arguments, folder).encode() + b"\0")
        assert shell.wait() == 0, shell.stderr.read()


def _read_word(stream):
    """Empty at the stream's end."""
    word = b""
    while (byte := stream.read(1)) not in (b"\0", b""):
        word += byte
    return word.decode()


def _gpustroke(arguments, folder):
    with contextlib.chdir(folder):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, f"gpustroke {' '.join(arguments)}\n{result.output}"
    return result.stdout
