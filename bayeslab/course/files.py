"""Writing users' files."""

import os
from pathlib import Path


def write(path: Path, contents: str | bytes) -> None:
    """Write all of a file or none of it, so that an interruption leaves the old one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        draft.write_bytes(
            contents.encode(errors="replace") if isinstance(contents, str) else contents
        )
        try:
            draft.replace(path)
        except PermissionError:
            raise OSError(
                f"{path} cannot be replaced. If it is open, close it and try again."
            ) from None
    finally:
        draft.unlink(missing_ok=True)
