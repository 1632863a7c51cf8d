"""The machine as the installer sees it, and how a path in the agent table is found on it."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

_DEFAULTS = {
    "APPDATA": "~/AppData/Roaming",
    "LOCALAPPDATA": "~/AppData/Local",
    "DOCS_SEARCH_HOME": "~/.docs-search",
}


@dataclass(frozen=True)
class Host:
    system: str
    env: Mapping[str, str]
    home: Path
    cwd: Path

    @classmethod
    def current(cls) -> "Host":
        system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
        return cls(system, dict(os.environ), Path.home(), Path.cwd())

    @property
    def state(self) -> Path:
        """docs-search's own folder."""
        return self.first(["$DOCS_SEARCH_HOME"])

    def absolute(self, path: str) -> Path:
        """A path that the user gave. A shell leaves `~` alone after `=` or inside quotes."""
        typed = Path(path)
        whole = self.home.joinpath(*typed.parts[1:]) if typed.parts[:1] == ("~",) else typed
        return Path(os.path.normpath(self.cwd / whole))

    def expand(self, template: str) -> list[Path]:
        """The paths that `[system:]ROOT/rest` stands for, where ROOT is `~`, `.` or `$VARIABLE`.

        There are none on another system or if the variable is unset. A `*` finds what exists.
        """
        system, _, template = template.rpartition(":")
        root, _, rest = template.partition("/")
        if root.startswith("$"):
            root = self.env.get(root[1:]) or _DEFAULTS.get(root[1:], "")
        if not root or system not in ("", self.system):
            return []
        folder = self.absolute(root)
        return sorted(folder.glob(rest)) if "*" in rest else [folder / rest]

    def first(self, templates: Iterable[str]) -> Path:
        return next(path for template in templates for path in self.expand(template))

    def which(self, command: str) -> str | None:
        return shutil.which(command, path=self.env.get("PATH", ""))
