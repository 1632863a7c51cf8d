"""What checks are handed: the server, its documents, and a place to write."""

from collections.abc import Iterator
from contextlib import suppress

import pytest

from docs_search_contract.errors import EXIT_CANNOT_RUN, NotRun, NotSupported
from docs_search_contract.library import WORKSPACE, Library, word
from docs_search_contract.limits import CROWD
from docs_search_contract.run import Run
from docs_search_contract.samples import Sample, draw_samples
from docs_search_contract.suite import active_suite


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.import_plugin("docs_search_contract.plugin")


@pytest.fixture(scope="session")
def run(pytestconfig: pytest.Config) -> Run:
    suite = active_suite(pytestconfig)
    if not suite:
        pytest.exit(
            "no server given: pass --url or set DOCS_SEARCH_URL", returncode=EXIT_CANNOT_RUN
        )
    return suite.run


@pytest.fixture(scope="session")
def library(run: Run) -> Library:
    """The default library. If writes are allowed, it has two of the suite's notes to read."""
    with suppress(NotRun, NotSupported):
        run.need_writes()
        shared = word()
        for title in ("contract test", "contract test, again"):
            run.library.add(f"# A {title}\n\nTemporary {shared}.\n\n## Part\n\n{word()} {word()}\n")
    return run.library


@pytest.fixture
def samples(library: Library) -> list[Sample]:
    """Drawn afresh for each check, since other people may be editing the library."""
    if drawn := draw_samples(library):
        return drawn
    raise NotRun("the library has no document to draw a case from")


@pytest.fixture
def scratch(run: Run) -> Iterator[Library]:
    """The suite's workspace. What a check writes, there or elsewhere, goes when it ends."""
    run.need_writes()
    before = len(run.client.written)
    yield run.library.within(WORKSPACE)
    run.remove_notes(keep=before)


@pytest.fixture(scope="session")
def crowd(run: Run) -> str:
    """A keyword that `CROWD` notes in the suite's workspace have."""
    run.need_writes()
    keyword = word()
    for _ in range(CROWD):
        run.library.within(WORKSPACE).add(f"One of many with {keyword}.")
    return keyword
