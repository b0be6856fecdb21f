"""Writes a file atomically, through a temporary file and a rename."""

import errno
import os
import shutil
from pathlib import Path

from wizard_rules.errors import WizardError


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path`, preserving symbolic links and file permissions.

    If writing fails, as on a full disk, raise `WizardError` and leave the existing file unchanged.
    """
    resolved_path = Path(os.path.realpath(path))
    temporary_path = resolved_path.with_name(f".wizard-rules-{os.getpid()}.tmp")
    try:
        if resolved_path.exists() and not os.access(resolved_path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        resolved_path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary_path.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if resolved_path.exists():
                shutil.copymode(resolved_path, temporary_path)
            temporary_path.replace(resolved_path)
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise WizardError(f"Cannot write {path}: {error.strerror}.") from None
