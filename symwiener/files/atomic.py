"""Writing that leaves either the old file or the new one, never a part of either."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from symwiener.errors import SymwienerError


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically. A file that is replaced keeps its permissions."""
    write_chunks(path, [text.encode()])


def write_chunks(path: str | os.PathLike[str], chunks: Iterable[bytes]) -> None:
    """Write bytes atomically, through a symbolic link if `path` is one."""
    try:
        if is_stream(path):
            with open(path, "ab") as stream:
                stream.writelines(chunks)
        else:
            _replace(Path(os.path.realpath(path)), chunks)
    except OSError as error:
        raise SymwienerError(f"Cannot write {os.fspath(path)}: {error.strerror}.") from None


def is_stream(path: str | os.PathLike[str]) -> bool:
    """A pipe, or whatever standard output leads to, which is added to and never replaced."""
    is_open = os.fspath(path).startswith(("/dev/std", "/dev/fd/"))
    return is_open or (os.path.exists(path) and not os.path.isfile(path))


def _replace(target: Path, chunks: Iterable[bytes]) -> None:
    # Not `tempfile`, whose files ignore the umask and are readable by their owner alone.
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
