"""docs/agents.md says what the installer does."""

import re
import subprocess
import sys

from docs_search_installer.models import Status
from docs_search_installer.settings import parser
from harness import REPO

PACKAGE = REPO / "packages" / "installer"
PAGE = (REPO / "docs" / "agents.md").read_text(encoding="utf-8")


def test_the_entries_are_those_of_the_table():
    script = [sys.executable, PACKAGE / "scripts" / "manual.py"]
    generated = subprocess.run(script, capture_output=True, encoding="utf-8", check=True).stdout
    assert generated.count("\n### ") == 21
    assert PAGE.endswith(generated), "run packages/installer/scripts/manual.py --write"


def test_every_flag_status_and_variable_is_explained():
    sources = (path.read_text(encoding="utf-8") for path in (PACKAGE / "src").rglob("*.[pt][ys]"))
    variables = re.findall(r"DOCS_SEARCH_[A-Z_]+", "".join(sources))
    flags = re.findall(r"--[-a-z]+", parser().format_usage())
    assert [name for name in (*flags, *Status, *variables) if f"`{name}" not in PAGE] == []
