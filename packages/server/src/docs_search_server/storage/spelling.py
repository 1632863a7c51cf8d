"""Finds the name that a file really has, among the spellings that mean it.

A name may be composed (NFC) or decomposed (NFD), and people cannot see which. Some disks also
ignore case, and Windows opens `drafts.` and `DRAFTS~1` as `drafts`. Ignore rules and the index go
by the name that the folder lists.
"""

import os
import sys
import unicodedata


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def caseless(text: str) -> str:
    return text.lower() if text.isascii() else composed(text).casefold()


def is_present(path: str) -> bool:
    """As `os.path.lexists`. On Linux it raises no exception inside, so a miss is quick."""
    if sys.platform == "linux":
        return os.access(path, os.F_OK, follow_symlinks=False, effective_ids=True)
    return os.path.lexists(path)


def real_name(folder: str, name: str, *, any_case: bool = False) -> str | None:
    """The entry of `folder` that `name` means, or None. Windows' other aliases mean nothing.

    Case counts only where the disk says so, and never with `any_case`.
    """
    if not name:
        return None
    opens = is_present(f"{folder}/{name}")
    # Listing a folder is slow, so the two common answers are found without it.
    if opens and _tells_case_apart(folder, name):
        return name
    if not opens and name.isascii() and not any_case:
        return None
    try:
        listed = os.listdir(folder)
    except OSError:
        return None
    if name in listed:
        return name
    wanted = caseless(name)
    alike = [each for each in listed if caseless(each) == wanted]
    if same_case := [each for each in alike if composed(each) == composed(name)]:
        return min(same_case)
    return min(alike) if alike and (opens or any_case) else None


def _tells_case_apart(folder: str, name: str) -> bool:
    """Whether only this very spelling can have opened the file. Linux mounts lax disks too."""
    return sys.platform == "linux" and not is_present(f"{folder}/{name.swapcase()}")
