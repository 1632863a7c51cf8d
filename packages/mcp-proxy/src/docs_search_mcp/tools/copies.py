"""Stops a write that means to fix a document out of its reach, and would only make a copy of it."""

from ..contract import DEFAULT_LIBRARY
from ..errors import Failure, Refused, UsageError
from ..text import one_line, to_json
from .library import Library, on_first_found
from .names import NoteName


def check_not_document(library: Library, name: NoteName) -> None:
    """Refuses a name that is the path of a document which no write can change.

    A name without folders means the note if there is one. So for such a name, call this only when
    the note is known to be missing.
    """
    # Under uploads/, only a note in a folder is out of reach, and only without `editing`.
    if name.qualified and (not name.folders or "editing" in library.features):
        return
    path = name.paths[0] if name.qualified else name.inner_path
    try:
        library.show_anywhere(path=path, **library.without_suggestions)
    except Failure:
        return  # If the trouble is more than a missing document, the write will meet it too.
    own = "" if name.qualified else " If you mean an unrelated note, start with uploads/."
    raise UsageError(f"Nothing was changed. {out_of_reach(path)}{own}")


def out_of_reach(path: str) -> str:
    return (
        f"{one_line(path)} is one of the team's documents, which these tools cannot change. Do not "
        "copy it. Tell your user what is wrong, or put just the correction in a note of another "
        "name, with a link to it."
    )


def check_append(library: Library, name: NoteName) -> None:
    """An append does not read its note, so here the document is looked for first."""
    try:
        check_not_document(library, name)
    except UsageError as objection:
        try:
            on_first_found(name.paths, lambda path: library.get("show", path=path))
        except Refused:
            raise objection from None


def check_not_elsewhere(library: Library, name: NoteName) -> None:
    """Searches and reads cover more libraries than the one that a write goes to."""
    path = name.paths[-1]
    try:
        source, _ = library.show_anywhere(path=path, **library.without_suggestions)
    except Failure:
        return
    if source.workspace != library.workspace:
        raise UsageError(
            f"Nothing was changed. {one_line(path)} is in another library. To change it, pass "
            f"workspace={to_json(source.workspace or DEFAULT_LIBRARY)}. "
            "To start a separate note of that name here, give only filename and content."
        )
