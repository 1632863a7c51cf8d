"""Feature revisions: writing only over what was read."""

import pytest

from docs_search_contract.library import Library, word
from docs_search_contract.race import race, sole_winner
from docs_search_contract.samples import Sample


def edited_note(library: Library) -> tuple[str, str, str]:
    """The path of a note that now says `two`, its stale rev and its current one."""
    path = library.add("one")
    stale = library.show(path).get("rev", str)
    return path, stale, library.overwrite(path, "two").get("rev", str)


@pytest.mark.rule("revisions.rev")
def test_reading_does_not_change_rev(library: Library, samples: list[Sample]) -> None:
    path = samples[0].path
    _, (first, second) = library.at_rest(lambda: (library.show(path), library.show(path)))
    first.expect(first.get("rev", str), "a `rev` that is not empty")
    second.has(rev=first.data["rev"])


@pytest.mark.rule("revisions.rev")
def test_rev_follows_the_text(scratch: Library) -> None:
    path, seen = f"uploads/{scratch.new_name()}", set()
    for _ in range(3):
        written = scratch.overwrite(path, word())
        rev = written.get("rev", str)
        written.expect(rev not in seen, "a new `rev` for a new text")
        scratch.show(path).has(rev=rev)
        seen.add(rev)


@pytest.mark.rule("revisions.upload")
def test_an_upload_needs_the_current_rev(scratch: Library) -> None:
    path, stale, current = edited_note(scratch)
    scratch.overwrite(path, "three", if_rev=stale).failed(409, "stale_rev")
    scratch.expect_text(path, "two")
    scratch.overwrite(path, "three", if_rev=current).ok()
    scratch.expect_text(path, "three")


@pytest.mark.rule("revisions.delete")
def test_a_delete_needs_the_current_rev(scratch: Library) -> None:
    path, stale, current = edited_note(scratch)
    scratch.delete(path, if_rev=stale).failed(409, "stale_rev")
    scratch.expect_text(path, "two")
    scratch.delete(path, if_rev=current).ok()
    scratch.show(path).failed()


@pytest.mark.rule("revisions.race")
def test_one_of_several_editors_wins(scratch: Library) -> None:
    path, _, rev = edited_note(scratch)
    winner = sole_winner(race(lambda text: scratch.overwrite(path, text, if_rev=rev)))
    scratch.expect_text(path, winner)
