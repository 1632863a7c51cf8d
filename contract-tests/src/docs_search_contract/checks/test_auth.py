"""Core and history: who is let in."""

import pytest

from docs_search_contract.credentials import Credentials
from docs_search_contract.library import Library, word
from docs_search_contract.run import Run


@pytest.fixture(autouse=True)
def only_with_auth(run: Run) -> None:
    run.need_auth()


def expect_no_reads(stranger: Library) -> None:
    stranger.stats().failed(401)
    stranger.docs().failed(401)
    stranger.search(word()).failed(401)
    stranger.show(f"uploads/{stranger.new_name()}").failed(401)


def expect_no_writes(owner: Library, credentials: Credentials) -> None:
    stranger, name, path = owner.using(credentials), owner.new_name(), owner.add("kept")
    stranger.show(path).failed(401)
    stranger.upload(name, "text").failed(401)
    owner.expect_unwritten(name)
    stranger.delete(path).failed(401)
    owner.expect_text(path, "kept")


@pytest.mark.rule("core.auth.missing")
def test_reads_need_credentials(run: Run) -> None:
    expect_no_reads(run.library.using(Credentials()))


@pytest.mark.rule("core.auth.missing")
def test_writes_need_credentials(scratch: Library) -> None:
    expect_no_writes(scratch, Credentials())


@pytest.mark.rule("core.auth.wrong")
def test_wrong_credentials_read_nothing(run: Run) -> None:
    for credentials in run.settings.login.wrong:
        expect_no_reads(run.library.using(credentials))


@pytest.mark.rule("core.auth.wrong")
def test_wrong_credentials_write_nothing(run: Run, scratch: Library) -> None:
    expect_no_writes(scratch, run.settings.login.wrong[0])


@pytest.mark.rule("core.auth.challenge")
def test_a_401_says_how_to_log_in(run: Run) -> None:
    for credentials in (Credentials(), run.settings.login.wrong[0]):
        reply = run.library.using(credentials).stats().failed(401)
        reply.expect(reply.headers.get("www-authenticate"), "a `WWW-Authenticate` header")
        reply.expect(
            reply.data["error"].startswith("unauthorized"), "`error` to start with `unauthorized`"
        )


@pytest.mark.rule("history.auth")
def test_history_needs_credentials(run: Run) -> None:
    for credentials in (Credentials(), run.settings.login.wrong[0]):
        stranger = run.library.using(credentials)
        stranger.get("history").failed(401)
        stranger.get("history", path=f"uploads/{stranger.new_name()}").failed(401)
