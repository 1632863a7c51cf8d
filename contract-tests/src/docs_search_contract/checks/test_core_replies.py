"""Core: what holds for every request and reply."""

from collections.abc import Iterable

import pytest

from docs_search_contract.errors import NotSupported
from docs_search_contract.failures import READ_FAILURES, WRITE_FAILURES, Failure
from docs_search_contract.library import Library, name_of, top_folder, word
from docs_search_contract.reply import Reply
from docs_search_contract.samples import Sample


def expect_json(reply: Reply) -> None:
    reply.expect(reply.data, "one JSON object in UTF-8")
    sent = reply.headers.get("content-type", "").lower().replace(" ", "").replace('"', "")
    reply.expect(sent == "application/json;charset=utf-8", "application/json; charset=utf-8")


def expect_wording(library: Library, failures: Iterable[Failure]) -> None:
    for failure in failures:
        if not str(failure.provoke(library).data.get("error")).startswith(failure.wording):
            raise NotSupported(f"the server has its own text for {failure.code}")


@pytest.mark.rule("core.reply.json")
def test_reads_answer_in_json(library: Library) -> None:
    for reply in (library.stats(), library.docs(), library.search(word())):
        expect_json(reply)
    for failure in READ_FAILURES:
        expect_json(failure.provoke(library))


@pytest.mark.rule("core.reply.json")
def test_a_document_comes_as_json(samples: list[Sample]) -> None:
    expect_json(samples[0].shown)


@pytest.mark.rule("core.reply.json")
def test_writes_answer_in_json(scratch: Library) -> None:
    name = scratch.new_name()
    # The second time round, each is a failure.
    for _ in range(2):
        expect_json(scratch.upload(name, "text"))
    for _ in range(2):
        expect_json(scratch.delete(f"uploads/{name}"))


@pytest.mark.rule("core.params.empty")
def test_empty_parameters_filter_nothing(library: Library, samples: list[Sample]) -> None:
    sample = samples[-1]
    library.docs(cat="", ws="").row("docs", sample.path)
    library.show(sample.path, ws="").has(body=sample.body)
    sample.expect_in(library.search(sample.query, cat="", limit="", ws=""))


@pytest.mark.rule("core.params.empty")
def test_empty_if_exists_is_the_default(scratch: Library) -> None:
    name = scratch.new_name()
    scratch.upload(name, "first", if_exists="").ok()
    scratch.upload(name, "second", if_exists="").failed()


@pytest.mark.rule("core.params.unknown")
def test_reads_ignore_an_unknown_parameter(library: Library, samples: list[Sample]) -> None:
    sample = samples[-1]
    library.stats(no_such_parameter=1).get("count", int)
    library.docs(no_such_parameter=1).row("docs", sample.path)
    library.show(sample.path, no_such_parameter=1).has(body=sample.body)
    sample.expect_in(library.search(sample.query, no_such_parameter=1))


@pytest.mark.rule("core.params.unknown")
def test_writes_ignore_an_unknown_parameter(scratch: Library) -> None:
    path = scratch.upload(scratch.new_name(), "text", no_such_parameter=1).get("path", str)
    scratch.delete(path, no_such_parameter=1).ok()


@pytest.mark.rule("core.paths")
def test_paths_are_relative_and_start_with_the_category(
    library: Library, samples: list[Sample]
) -> None:
    listed = library.docs()
    for path in listed.paths("docs"):
        plain = not {"", ".", ".."} & set(path.split("/")) and path[1:3] not in (":/", ":\\")
        # A POSIX file name may hold a backslash, but none of the suite's notes does.
        windows = library.client.tag in path and "\\" in path
        listed.expect(plain and not windows, f"a relative path with `/`, not {path!r}")
    for sample in samples:
        if top_folder(sample.path):
            sample.shown.has(cat=top_folder(sample.path))
        found = library.search(sample.query)
        for hit in found.rows("results", path=str, cat=str):
            if folder := top_folder(hit["path"]):
                found.same(f"the `cat` of {name_of(hit['path'])!r}", hit["cat"], folder)


@pytest.mark.rule("core.wording.reads")
def test_failed_reads_use_the_standard_texts(library: Library) -> None:
    expect_wording(library, READ_FAILURES)


@pytest.mark.rule("core.wording.writes")
def test_failed_writes_use_the_standard_texts(scratch: Library) -> None:
    expect_wording(scratch, WRITE_FAILURES)
