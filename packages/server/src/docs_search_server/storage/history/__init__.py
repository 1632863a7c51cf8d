"""A library's history: a log of every change to its notes, with each text that they have had.

docs/history.md describes the format, which every later version must be able to open.

- `folder` guards `.docs-search-history/` and has the writers' lock.
- `database` opens the log's SQLite file, and `log` has its notes and changes.
- `texts` stores the versions, but for the few in `private_texts`.
- `feed` finds pages of changes, and `authorship` who last changed each note.
- `catching_up` logs what others changed: on disk, or in `format1`, the history of 2.0.0.
- `forgetting` expires and purges.
"""

import hashlib

_REV_DIGITS = 12


def rev_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_REV_DIGITS]
