"""Vectors are made once, stay out of the way, and obey the rules that words do."""

import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from werkzeug import Response

from docs_search_server.library.library import Library
from docs_search_server.meaning import filler, matrix, store
from docs_search_server.meaning.embedder import EmbeddingError
from docs_search_server.meaning.endpoint import Endpoint
from docs_search_server.meaning.model import unit
from docs_search_server.meaning.options import MeaningOptions
from docs_search_server.models import Scope

DOCS = {
    "a/garage.md": "---\ntags: [blue]\n---\n# Garage\n\ncar\n",
    "b/street.md": "# Street\n\ncar parked\n",
    "b/kennel.md": "# Kennel\n\ndog\n",
}


def stored(settings):
    with closing(sqlite3.connect(store.path_of(settings), timeout=30)) as db:
        return [vector for (vector,) in db.execute("SELECT vector FROM vectors")]


def test_a_passage_is_found_by_meaning_within_the_filters_and_until_it_is_deleted(
    start, put, settings
):
    put(DOCS)
    opened = start()
    opened.library.upload(Scope("team"), "van.md", b"# Van\n\ncar\n")
    assert opened.wait(ws="all") == {"model": "fake", "passages": 5, "embedded": 5}
    assert opened.stats("team")["passages"] == 1
    [hit] = opened.search("hound")
    assert (hit["path"], hit["exact"], hit["passages"][0]["text"]) == ("b/kennel.md", False, "dog")
    assert opened.find("汽车") == ["a/garage.md", "b/street.md"]
    assert opened.find("automobile", "team") == ["uploads/van.md"]
    assert opened.find("automobile", prefix="b") == ["b/street.md"]
    assert opened.find("automobile", tags=["blue"]) == ["a/garage.md"]
    assert opened.find('automobile "parked"') == ["b/street.md"]
    assert opened.library.search(Scope(), "hound")["closest"] == []
    Path(settings.docs, "b/kennel.md").unlink()
    assert opened.find("hound") == []


def test_a_filter_finds_its_own_nearest_behind_many_that_are_nearer(start, put):
    put({f"many/{n}.md": f"# car\n\ncar {'.' * n}\n" for n in range(80)} | DOCS)
    opened = start()
    opened.wait()
    assert opened.find("automobile", prefix="b") == ["b/street.md"]


def test_a_restart_a_move_and_an_edit_redo_only_what_is_new(start, endpoint):
    first = start()
    first.library.upload(Scope(), "a.md", b"# Pets\n\n## A\n\nword dog\n\n## B\n\nword cat\n")
    first.wait()
    first.library.close()
    second = start()
    second.wait()
    second.library.move(Scope(), "uploads/a.md", "uploads/b.md")
    second.library.replace(Scope(), "uploads/b.md", "cat", "rat")
    second.wait()
    assert [text.split()[-1] for text in endpoint.sent("word")] == ["dog", "cat", "rat"]
    assert second.find("hound") == ["uploads/b.md"]


def test_libraries_that_are_open_together_share_the_work(start, put, endpoint):
    put({f"{n}.md": f"word {n}" for n in range(100)})
    for each in (start(), start()):
        each.wait()
    assert len(endpoint.sent("word")) == 100


@pytest.mark.parametrize(("name", "seed"), [("other", 0), ("fake", 1)])
def test_another_model_makes_its_own_vectors_even_under_the_same_name(
    start, put, endpoint, name, seed
):
    put(DOCS)
    first = start()
    first.wait()
    first.library.close()
    endpoint.seed = seed
    second = start(name)
    second.wait()
    assert len(endpoint.sent("dog")) == 2
    assert second.find("hound") == ["b/kennel.md"]


def test_notes_come_first_and_a_half_embedded_library_goes_by_keywords(start, put, endpoint):
    go_on = threading.Event()
    put({"uploads/note.md": "word dog"} | {f"{n}.md": f"word {n} cat" for n in range(60)})

    def stall_the_second_batch(texts):
        if len(endpoint.sent("word")) > 32 and "word" in texts[0]:
            go_on.wait(60)

    endpoint.interfere = stall_the_second_batch
    opened = start()
    opened.wait(lambda stats: stats["embedded"] == 32)
    assert "dog" in endpoint.sent("word")[0]
    opened.library.upload(Scope(), "new.md", b"a write does not wait")
    assert opened.find("wait") == ["uploads/new.md"]
    assert opened.find("hound") == []
    assert opened.find("hound", path="uploads/note.md") == ["uploads/note.md"]
    go_on.set()
    opened.wait()
    assert opened.find("hound") == ["uploads/note.md"]


def test_search_goes_on_by_keywords_while_the_endpoint_fails(start, put, endpoint, caplog):
    put(DOCS)
    opened = start()
    opened.wait()
    endpoint.interfere = lambda texts: Response(f"cannot do {texts}", 503)
    assert opened.find("dog and secret") == ["b/kennel.md"]
    assert opened.stats()["error"] == "The embeddings endpoint answered 503."
    assert "answered 503" in caplog.text
    assert "secret" not in caplog.text
    endpoint.interfere = lambda texts: None
    opened.wait(lambda stats: "error" not in stats)
    assert opened.find("hound") == ["b/kennel.md"]


def test_a_damaged_store_is_made_again(start, put, settings):
    put(DOCS)
    Path(store.path_of(settings)).parent.mkdir(parents=True)
    Path(store.path_of(settings)).write_bytes(b"not a database" * 100)
    opened = start()
    opened.wait()
    assert opened.find("hound") == ["b/kennel.md"]


def test_a_purge_erases_vectors_even_from_a_process_without_meaning(start, settings):
    opened = start()
    opened.library.upload(Scope(), "a.md", b"dog")
    opened.wait()
    [vector] = stored(settings)
    opened.library.upload(Scope(), "kept.md", b"cat")
    opened.wait()
    opened.library.close()
    with Library(settings) as plain:
        plain.move(Scope(), "uploads/a.md", "uploads/b.md")
        plain.delete(Scope(), "uploads/b.md", purge=True)
    assert vector not in Path(store.path_of(settings)).read_bytes()
    assert len(stored(settings)) == 1


def test_a_purge_goes_by_passages_and_not_by_the_paths_that_they_were_embedded_at(start, settings):
    opened = start()
    opened.library.upload(Scope(), "a.md", b"# Title\n\ndog\n")
    opened.wait()
    [purged] = stored(settings)
    opened.library.upload(Scope(), "kept.md", b"# Kept\n\ncat\n")
    opened.wait()
    [kept] = set(stored(settings)) - {purged}
    opened.library.close()
    with Library(settings) as plain:
        plain.move(Scope(), "uploads/a.md", "uploads/b.md")
        plain.move(Scope(), "uploads/kept.md", "uploads/moved.md")
        plain.upload(Scope(), "a.md", b"# Another\n\ncar\n")
        plain.delete(Scope(), "uploads/b.md", purge=True)
    assert purged not in Path(store.path_of(settings)).read_bytes()
    assert stored(settings) == [kept]


def test_a_notes_old_vectors_go_soon_and_a_files_are_kept(start, put, settings, monkeypatch):
    monkeypatch.setattr(store, "NOTE_GRACE_SECONDS", 0)
    monkeypatch.setattr(filler, "_SWEEP_SECONDS", 0)
    put({"file.md": "cat"})
    opened = start()
    opened.wait()
    of_the_file = stored(settings)
    opened.library.upload(Scope(), "a.md", b"dog")
    opened.wait()
    Path(settings.docs, "file.md").unlink()
    opened.library.delete(Scope(), "uploads/a.md")
    opened.wait(lambda stats: len(stored(settings)) < 2)
    assert stored(settings) == of_the_file


def test_a_dead_processes_claim_runs_out(tmp_path, monkeypatch):
    wanted = [store.Wanted(1, 1, False)]
    with closing(store.Store(str(tmp_path / "vectors"))) as kept:
        assert kept.claim(1, wanted) == wanted
        assert kept.claim(1, wanted) == []
        later = time.time() + 60
        monkeypatch.setattr(time, "time", lambda: later)
        assert kept.claim(1, wanted) == wanted


def test_an_endpoints_limits_are_met_by_smaller_requests(endpoint):
    def limits(texts):
        if len(texts) > 3:
            return Response("too many", 413)
        if any(len(text) > 300 or "poison" in text for text in texts):
            return Response("input is too large to process", 500)
        return None

    endpoint.interfere = limits
    client = Endpoint(MeaningOptions.resolve("fake", endpoint.url))
    vectors = client.passages(["dog", "poison", "car " * 200, *"abcde"])
    assert (vectors[0] == client.query("hound")).all()
    assert not vectors[1].any()
    assert (vectors[2] == client.query("car")).all()
    assert (vectors[2] == client.query("car " * 200)).all()


@pytest.mark.parametrize(
    ("reply", "cause", "wait"),
    [
        (Response("bad key k3y", 401), "answered 401. Check its key", 0),
        (Response("no model for k3y", 500), "answered 500. It said: 'no model for '", 0),
        (Response("", 429, {"Retry-After": "7"}), "answered 429", 7),
        (Response("", 307, {"Location": "/elsewhere"}), "answered 307", 0),
        (Response("<html>"), "did not give a vector", 0),
        (Response('{"data": [{"embedding": [1]}]}'), "did not give a vector", 0),
    ],
)
def test_an_endpoints_failure_is_named_without_its_key(endpoint, monkeypatch, reply, cause, wait):
    monkeypatch.setenv("DOCS_SEARCH_EMBEDDINGS_KEY", "k3y")
    endpoint.interfere = lambda texts: reply
    with pytest.raises(EmbeddingError, match=cause) as failure:
        Endpoint(MeaningOptions.resolve("fake", endpoint.url)).passages(["a", "b"])
    assert failure.value.retry_seconds == wait
    assert endpoint.requests[0][0]["Authorization"] == "Bearer k3y"


def test_a_known_family_gets_its_prefixes(endpoint):
    client = Endpoint(MeaningOptions.resolve("nomic-embed-text", endpoint.url))
    client.query("dog")
    client.passages(["dog"])
    assert endpoint.sent("dog") == ["search_query: dog", "search_document: dog"]


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/embeddings"])
def test_the_address_may_be_the_server_the_api_or_the_route(path):
    options = MeaningOptions.resolve(None, f"http://user:secret@127.0.0.1:9{path}")
    assert options.url.endswith("127.0.0.1:9/v1/embeddings")
    assert "secret" not in options.banner


@pytest.mark.parametrize("rows", [slice(900), np.arange(0, 900, 2), np.arange(0, 900, 30)])
def test_a_scan_in_blocks_finds_the_nearest_of_the_chosen_rows(monkeypatch, rows):
    monkeypatch.setattr(matrix, "_ROWS_PER_BLOCK", 128)
    columns = matrix.Columns.empty(1000, 16)
    columns.contents[:] = range(1000)
    columns.vectors[:] = np.random.default_rng(1).integers(-127, 128, (1000, 16))
    columns.scales[:] = 1 / np.linalg.norm(columns.vectors, axis=1)
    query = columns.vectors[999]
    cosines = unit(columns.vectors) @ unit(query)
    contents, found, _ = matrix.Part(columns, rows).nearest(query, 5)
    assert set(contents) == set(sorted(columns.contents[rows], key=cosines.__getitem__)[-5:])
    assert np.allclose(found, cosines[contents])
