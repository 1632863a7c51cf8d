"""The docs-search-contract command."""

import argparse
import io
import os
import re
import sys
from pathlib import Path

import pytest

from docs_search_contract import __version__
from docs_search_contract.errors import EXIT_CANNOT_RUN, EXIT_RULE_FAILED, CannotRun
from docs_search_contract.report import Report, printable
from docs_search_contract.run import Run
from docs_search_contract.settings import add_flags, read_settings
from docs_search_contract.suite import Suite

PACKAGE = Path(__file__).parent
EPILOG = """\
examples:
  docs-search-contract --url http://127.0.0.1:8765 --level strict
  docs-search-contract --url https://example.com/docs --token-file token.txt --read-only

exit status: 0 if no rule failed, 1 if one did, 2 if the suite could not run"""


def main(argv: list[str] | None = None) -> int:
    flags, unknown = _parser().parse_known_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _refuse_unknown(unknown)
        report = _check(flags)
    except (CannotRun, KeyboardInterrupt) as error:
        print(f"docs-search-contract: {printable(str(error)) or 'stopped'}", file=sys.stderr)
        return EXIT_CANNOT_RUN
    print(report.body())
    if not report.finished:
        return EXIT_CANNOT_RUN
    return 0 if report.passed else EXIT_RULE_FAILED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="docs-search-contract",
        description="Check, rule by rule, that a server keeps the docs-search HTTP contract.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        # The error for an ambiguous abbreviation would repeat its value, which may be a secret.
        allow_abbrev=False,
    )
    add_flags(parser.add_argument)
    parser.add_argument("--junitxml", metavar="FILE", type=Path, help="also write JUnit XML")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def _refuse_unknown(arguments: list[str]) -> None:
    """Unlike argparse, this names only the flag: the value of a mistyped --token is a secret."""
    if not arguments:
        return
    if flag := re.match(r"--[-a-z]+", arguments[0]):
        raise CannotRun(f"unknown flag {flag[0]}. See --help")
    raise CannotRun("the command line has a stray word. Put a value with spaces in quotes")


def _check(flags: argparse.Namespace) -> Report:
    suite = Suite(Run(read_settings(flags)))
    # Nothing from the caller's folder, variables or installed plugins may change the verdict.
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    arguments = [
        str(PACKAGE / "checks"),
        f"--config-file={PACKAGE / 'pytest.ini'}",
        "--disable-plugin-autoload",
        "--assert=plain",
        "--capture=no",
        *("-p", "no:terminal", "-p", "no:faulthandler"),
        *_junit(flags.junitxml),
    ]
    print(suite.report.heading(), flush=True)
    pytest.main(arguments, plugins=[suite])
    return suite.report


def _junit(file: Path | None) -> list[str]:
    if file is None:
        return []
    # pytest expands the name so. The file that is emptied here must be the one that it writes.
    file = Path(os.path.expanduser(os.path.expandvars(file)))
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"")
    except OSError as error:
        raise CannotRun(f"cannot write --junitxml {file}: {error.strerror}") from None
    return [f"--junitxml={file}"]
