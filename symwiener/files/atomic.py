"""Writing that leaves either the old file or the new one, never a part of either."""

import os
import shutil
from pathlib import Path

from symwiener.errors import SymwienerError


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically. A file that is replaced keeps its permissions."""
    write_bytes(path, text.encode())


def write_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """Write bytes atomically, through a symbolic link if `path` is one."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # a pipe or /dev/stdout must not be replaced by a file
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise SymwienerError(f"Cannot write {os.fspath(path)}: {error.strerror}.") from None


def _replace(target: Path, data: bytes) -> None:
    # Not `tempfile`, whose files ignore the umask and are readable by their owner alone.
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
