"""Tells the GNU C library how much freed memory to keep. Does nothing with any other."""

import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h
_POOLS = 2
_KEPT_BYTES = 32 * 10**6  # at the end of each pool
_LARGEST_KEPT_BLOCK_BYTES = 8 * 10**6


def share_pools() -> None:
    """With a pool for each thread, a busy server holds three times the memory."""
    _call("mallopt", _M_ARENA_MAX, _POOLS)


def keep_for_reuse() -> None:
    """Each commit takes and frees the same 15 MB, and so does a search that quotes a huge file.

    Getting them anew from the system would add 2 ms to either.
    """
    _call("mallopt", _M_TRIM_THRESHOLD, _KEPT_BYTES)
    _call("mallopt", _M_MMAP_THRESHOLD, _LARGEST_KEPT_BLOCK_BYTES)


def return_freed() -> None:
    """Indexing frees about 100 MB, which would otherwise stay with the process."""
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        from ctypes import CDLL  # a command-line search never gets here

        if function := getattr(CDLL(None), name, None):
            function(*arguments)
