"""Gives plain pytest the suite's flags, and starts a run if they name a server."""

from pathlib import Path

import pytest

from docs_search_contract.errors import EXIT_CANNOT_RUN, CannotRun
from docs_search_contract.report import printable
from docs_search_contract.run import Run
from docs_search_contract.settings import add_flags, given_url, read_settings
from docs_search_contract.suite import Suite, active_suite

CHECKS = Path(__file__).with_name("checks")


def pytest_addoption(parser: pytest.Parser) -> None:
    add_flags(parser.getgroup("docs-search-contract").addoption)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "rule(id): the rule of the contract that a check is for")
    if given_url(config.option) and not active_suite(config):
        try:
            config.pluginmanager.register(Suite(Run(read_settings(config.option))))
        except CannotRun as error:
            pytest.exit(printable(str(error)), returncode=EXIT_CANNOT_RUN)


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    return True if collection_path.parent == CHECKS and not active_suite(config) else None


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    if not active_suite(terminalreporter.config):
        terminalreporter.write_line("No contract checks ran: pass --url or set DOCS_SEARCH_URL.")
