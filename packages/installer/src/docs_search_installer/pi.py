"""Gives a pi without built-in MCP our extension, and takes it from one that has no use for it."""

import re
import subprocess
from importlib import resources
from pathlib import Path

from docs_search_installer.disk import Disk, is_link
from docs_search_installer.host import Host
from docs_search_installer.launch import MENTIONS_PROXY
from docs_search_installer.models import Change, Outcome, Status

_FIRST_WITH_MCP = (0, 99)
_VERSION_SECONDS = 60


def survey(outcome: Outcome, disk: Disk) -> None:
    path = _extension(outcome)
    if disk.read(path) is not None:
        outcome.notes.append(f"has the extension {path}")


def install(outcome: Outcome, disk: Disk, host: Host, force: bool) -> None:
    """Adds to `outcome` after the entry's own change, so it happens only if that succeeds."""
    if outcome.status == Status.DIFFERS:
        return
    path = _extension(outcome)
    found = disk.read(path)
    if has_built_in_mcp(host):
        wanted, note = None, f"this pi has MCP built in, so it no longer needs {path}"
    else:
        wanted = resources.files(__package__).joinpath("pi_extension.ts").read_text("utf-8")
        note = f"this pi has no built-in MCP, so it connects through {path}"
    if found == wanted:
        return
    if reason := _reason_to_keep(path, found, force):
        if wanted:
            _withhold_entry(outcome)
        outcome.notes.append(reason)
        return
    if found and wanted and not force:
        _withhold_entry(outcome)
        outcome.notes.append(f"{path} is another version of the extension; --force replaces it")
        return
    outcome.changes.append(Change(path, found, wanted, public=(wanted or "",)))
    outcome.notes.append(note)
    if outcome.status == Status.UNCHANGED:
        outcome.status = Status.REPLACED


def uninstall(outcome: Outcome, disk: Disk, force: bool) -> None:
    path = _extension(outcome)
    found = disk.read(path)
    if reason := _reason_to_keep(path, found, force):
        outcome.notes.append(reason)
    elif found is not None:
        outcome.changes.append(Change(path, found, None))
        outcome.notes.append(f"together with the extension {path}")
        outcome.status = Status.REMOVED


def _withhold_entry(outcome: Outcome) -> None:
    """This pi reads the entry only through our extension, so neither is written alone."""
    outcome.status, outcome.target, outcome.changes = Status.DIFFERS, None, []


def _reason_to_keep(path: Path, found: str | None, force: bool) -> str | None:
    """Our extension and docs-search 1.x's both start the proxy. Any other is the user's own."""
    if is_link(path):
        return f"{path} is a link, so it was left alone"
    if found is not None and not MENTIONS_PROXY.search(found) and not force:
        return f"{path} is not our extension, so it was left alone; --force overrides that"
    return None


def _extension(outcome: Outcome) -> Path:
    assert outcome.path
    return outcome.path.parent / "extensions" / "docs-search.ts"


def has_built_in_mcp(host: Host) -> bool:
    """A pi that cannot be asked is taken to be a current one."""
    program = host.which("pi")
    if not program:
        return True
    try:
        said = subprocess.run(
            [program, "--version"],
            env=host.env,
            cwd=host.cwd.anchor,
            input=b"",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,  # Older versions print it there.
            timeout=_VERSION_SECONDS,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return True
    version = re.search(rb"(?m)^(?:pi )?v?(\d+)\.(\d+)\.\d", said)
    return not version or (int(version[1]), int(version[2])) >= _FIRST_WITH_MCP
