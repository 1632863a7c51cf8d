"""Reads configs and applies changes to them: whole or not at all, and after a backup."""

import contextlib
import itertools
import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from docs_search_installer.errors import ConfigError, InstallError
from docs_search_installer.models import Change


class Disk:
    """With `dry_run`, changes are only remembered, for the next agent that shares the file."""

    def __init__(self, dry_run: bool = False, backups: Path | None = None) -> None:
        self._dry_run = dry_run
        self._backups = backups
        self._pretended: dict[str, str | None] = {}

    def read(self, path: Path) -> str | None:
        return self._pretended.get(os.path.realpath(path), read_text(path))

    def apply(self, change: Change) -> Path | None:
        """Makes the change, and returns the backup if there was anything to keep."""
        path = change.path
        if self.read(path) != change.before:
            raise InstallError(f"{path} was changed by another program just now; run this again")
        if change.before is not None and not os.access(path, os.W_OK):
            raise InstallError(f"{path} is read-only")
        if self._dry_run:
            self._pretended[os.path.realpath(path)] = change.after
            return None
        backup = self._back_up(path, change.before) if change.before else None
        if change.after is not None:
            write_text(path, change.after)
        else:
            with explained("remove", path):
                path.unlink()
        return backup

    def _back_up(self, path: Path, text: str) -> Path:
        """Never overwrites an earlier backup, which may be the only copy of something."""
        base = self._backups.joinpath(*path.parts[1:]) if self._backups else path
        names = (Path(f"{base}.{n}.bak" if n else f"{base}.bak") for n in itertools.count())
        backup = next(name for name in names if not os.path.lexists(name))
        write_text(backup, text)
        return backup


def read_text(path: Path) -> str | None:
    """A file's text with its line ends and BOM, or None if there is no such file."""
    with explained("read", path):
        try:
            if not stat.S_ISREG(path.stat().st_mode):
                raise ConfigError(f"{path} is not a regular file")
            return path.read_bytes().decode("utf-8")
        except FileNotFoundError:
            return None
        except UnicodeDecodeError:
            raise ConfigError(f"{path} is not UTF-8 text") from None


def write_text(path: Path, text: str) -> None:
    """Replaces a file in one step, keeping links to it, its mode and its owner.

    A new file can be read by its owner only.
    """
    real = Path(os.path.realpath(path))
    with explained("write", path):
        data = text.encode("utf-8")
        real.parent.mkdir(parents=True, exist_ok=True)
        handle, temporary = tempfile.mkstemp(dir=real.parent, prefix=f".{real.name}.")
        try:
            with open(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            if real.exists():
                _copy_access(real.stat(), temporary)
            os.replace(temporary, real)
        except BaseException:
            os.unlink(temporary)
            raise


def _copy_access(old: os.stat_result, path: str) -> None:
    if sys.platform != "win32":
        # Only root may give a file away. For others, the file stays their own.
        with contextlib.suppress(PermissionError):
            os.chown(path, old.st_uid, old.st_gid)
    os.chmod(path, stat.S_IMODE(old.st_mode))


@contextlib.contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InstallError(f"cannot {verb} {path}: {error.strerror}") from None
    except UnicodeEncodeError:
        raise InstallError(f"cannot {verb} {path}: the new text is not valid Unicode") from None
