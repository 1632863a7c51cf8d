"""Gives agents our skill, which tells the model when and how to use the tools.

The file's last line holds a checksum of the rest. While the two agree, the file is ours to update
or remove. Keeping the proof in the file lets it travel with a project.
"""

import contextlib
import hashlib
from importlib import resources
from pathlib import Path

from docs_search_installer.disk import Disk, is_link, real_path
from docs_search_installer.errors import InstallError
from docs_search_installer.host import Host
from docs_search_installer.models import Change, Config, SkillOutcome, Status
from docs_search_installer.shapes import NAME

_CHECKSUM_LENGTH = 16
# Installed copies are recognised by this line, so its words must not change.
_SEAL = "\n<!-- docs-search-install keeps this file up to date until you edit it. "


def path_for(config: Config, host: Host) -> Path | None:
    return host.first(config.skills) / NAME / "SKILL.md" if config.skills else None


def install(path: Path, disk: Disk) -> SkillOutcome:
    text = resources.files(__package__).joinpath("skill.md").read_text("utf-8")
    return _become(sealed(text), path, disk)


def uninstall(path: Path, disk: Disk, still_used: set[Path]) -> SkillOutcome:
    """`still_used` are the real paths of the skills of agents that keep an entry."""
    if real_path(path) in still_used and path.exists():
        return SkillOutcome(path, Status.SKIPPED, "an agent that still has an entry reads it")
    return _become(None, path, disk)


def sealed(text: str) -> str:
    checksum = hashlib.sha256(text.encode()).hexdigest()[:_CHECKSUM_LENGTH]
    return f"{text}{_SEAL}{checksum} -->\n"


def _become(wanted: str | None, path: Path, disk: Disk) -> SkillOutcome:
    """A skill that cannot be written is reported, but fails nothing: the entry works without."""
    if is_link(path) or is_link(path.parent):
        return SkillOutcome(path, Status.DIFFERS, "it is a link")
    try:
        found = disk.read(path)
        if found is not None and not _is_unedited(found):
            return SkillOutcome(path, Status.DIFFERS, "it was edited; delete it to get ours")
        if (found and _as_written(found)) == wanted:
            return SkillOutcome(path, Status.UNCHANGED if wanted else Status.NO_ENTRY)
        change = Change(path, found, wanted, public=(found or "", wanted or ""), needs_backup=False)
        disk.apply(change)
    except InstallError as error:
        return SkillOutcome(path, Status.FAILED, str(error))
    if wanted:
        return SkillOutcome(path, Status.REPLACED if found else Status.ADDED, change=change)
    with contextlib.suppress(OSError):  # The folder goes only if it is empty.
        path.parent.rmdir()
    return SkillOutcome(path, Status.REMOVED, change=change)


def _is_unedited(found: str) -> bool:
    whole = _as_written(found)
    return sealed(whole.rpartition(_SEAL)[0]) == whole


def _as_written(found: str) -> str:
    """git may have changed the line ends of a project's copy, which is no edit."""
    return found.removeprefix("\ufeff").replace("\r\n", "\n")
