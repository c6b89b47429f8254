"""Tells an earlier export, which may be replaced, from a file of that name which holds a user's work."""

import hashlib
import re

_OWN_PAINTING = re.compile(rb'/painting/[0-9a-f]{24}/1"')


def sealed(xml: bytes) -> bytes:
    """With its checksum in a last comment. An editor keeps our name in the file, and so that would prove nothing."""
    return xml + f"<!-- gpustroke {hashlib.sha256(xml).hexdigest()} -->\n".encode()


def is_sealed(content: bytes) -> bool:
    return sealed(content[: -len(sealed(b""))]) == content


def is_own_manifest(content: bytes) -> bool:
    return bool(_OWN_PAINTING.search(content))
