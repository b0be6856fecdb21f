"""Platform-specific operations on child processes, for Windows and POSIX."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

NEW_PROCESS_GROUP_OPTIONS: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}
"""`Popen` options under which only the kit receives Ctrl-C. The kit then stops its children."""

if sys.platform == "win32":
    import _winapi
    import ctypes
    import shutil

    def find_program(name: str, directory: Path | None) -> str:
        """Return the path of the program `name`, searching `directory` and then PATH.

        Windows itself searches neither the child's directory nor for batch files such as npx.cmd.
        """
        local_path = (directory or Path()).absolute() / name
        return shutil.which(local_path.name, path=local_path.parent) or shutil.which(name) or name

    def make_group_killer(pid: int) -> Callable[[], None]:
        """Return a single-use function that kills the process `pid` and its descendants."""
        kernel = ctypes.windll.kernel32
        job = kernel.CreateJobObjectW(None, None)
        process_handle = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid)
        kernel.AssignProcessToJobObject(job, process_handle)
        kernel.CloseHandle(process_handle)

        def kill_job() -> None:
            kernel.TerminateJobObject(job, 1)
            kernel.CloseHandle(job)

        return kill_job

else:
    import signal

    def find_program(name: str, directory: Path | None) -> str:
        """Return `name` unchanged, because `Popen` resolves it correctly on POSIX."""
        return name

    def make_group_killer(pid: int) -> Callable[[], None]:
        """Return a function that kills the process group of `pid`."""
        return lambda: os.killpg(pid, signal.SIGKILL)
