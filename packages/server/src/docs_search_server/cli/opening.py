"""Hands a file to the system's program for it."""

import os
import subprocess
import sys

from ..errors import DocsSearchError


def open_file(file: str) -> None:
    """`file` is absolute, so no program can take it for a flag."""
    program = {"win32": "Windows", "darwin": "open"}.get(sys.platform, "xdg-open")
    try:
        if sys.platform == "win32":
            os.startfile(os.path.normpath(file))
        else:
            subprocess.run([program, file], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error.strerror if isinstance(error, OSError) else f"exit code {error.returncode}"
        detail = f"{program} could not open {file} ({cause}). Use `show` to read it here."
        raise DocsSearchError("internal", detail) from error
