"""Lets a worker read and save one page while its GPU works on another."""

import threading
from contextlib import AbstractContextManager, nullcontext
from typing import Any

_turn = threading.Lock()


def threads_a_worker(device: str) -> int:
    """With one thread, a worker's core would idle for as long as its page is on the GPU."""
    return 2 if device == "cuda" else 1


def gpu_turn(device: str) -> AbstractContextManager[Any]:
    """The threads of a process use its GPU one at a time, which bounds the memory that they need there."""
    return _turn if device == "cuda" else nullcontext()
