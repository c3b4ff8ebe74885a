"""Compiled templates, kept between processes: compiling them costs more than a whole view."""

from contextlib import suppress
from zlib import crc32

import jinja2
from jinja2.bccache import Bucket


class _Cache(jinja2.FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # A full disk, or a folder that was cleaned away.
            super().dump_bytecode(bucket)


def bytecode_cache(settings: object) -> jinja2.BytecodeCache | None:
    """Jinja's cache in the user's private temporary folder, if there is one.

    Jinja checks an entry against the template's text and Python's version. Its own version and the
    `settings` shape the code too, so they go into the entry's name.
    """
    stamp = crc32(f"{jinja2.__version__} {settings}".encode())
    try:
        return _Cache(pattern=f"pipeglass-{stamp:x}-%s.cache")
    except (OSError, RuntimeError):
        return None
