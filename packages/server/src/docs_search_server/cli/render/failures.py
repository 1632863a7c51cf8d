"""Words an error for someone at the command line."""

from argparse import Namespace

from ...errors import DocsSearchError

# The library words its advice for the API.
_REWORDED = {
    "section and if_rev": "--section and --if-rev",
    "if_exists=": "--if-exists ",
    "if_rev": "--if-rev",
    "`rev`": "--rev",
    "`section`": "--section",
    "`since`": "--since",
    "`where`": "--where",
    "`folder`": "--folder",
    "`old`": "OLD",
    "Send the note's text as the request's body.": "The input is empty, so nothing was written.",
}


def failure(error: DocsSearchError, given: Namespace) -> list[str]:
    """What went wrong, what to do, and any names to choose from."""
    subject = vars(given).get("file") or vars(given).get("path")
    headline = {
        "not_found": subject and f"not found: {subject}",
        "bad_filename": f"invalid filename: {_new_name(given) or subject}",
        "exists": error.error,
    }.get(error.code)
    detail = error.detail
    for theirs, ours in _REWORDED.items():
        detail = detail.replace(theirs, ours)
    names = error.facts.get("suggestions") or error.facts.get("candidates")
    choices = [f"try: {name}" for name in names] if isinstance(names, list) else []
    return [*([headline] if headline else []), *detail.split("\n"), *choices]


def _new_name(given: Namespace) -> str | None:
    return vars(given).get("name") or vars(given).get("to")
