"""Vectors as the rows of a matrix, and the scan that finds the nearest."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeAlias

import numkong
import numpy as np
from numpy.typing import NDArray

from .embedder import Floats
from .model import Vector

Rows: TypeAlias = NDArray[np.intp]

_ROWS_PER_BLOCK = 150_000  # One thread scans a block, so a smaller matrix needs no other thread.
# Copying out more of the rows than this takes longer than scanning them all.
_MOST_COPIED_SHARE = 0.1
_SCANNERS = ThreadPoolExecutor(os.cpu_count(), "scan")


class Coverage(NamedTuple):
    passages: int
    embedded: int


class Neighbours(NamedTuple):
    """The passages nearest to a query. Each field has a row for each, in no order."""

    contents: NDArray[np.int64]
    cosines: Floats
    vectors: Vector


class Columns(NamedTuple):
    """Each has a row for every distinct passage, and spare rows that none uses."""

    contents: NDArray[np.int64]
    uses: NDArray[np.int32]  # How many passages have that content.
    is_embedded: NDArray[np.bool_]
    scales: Floats  # One over each vector's length, or 0 where there is no vector.
    vectors: Vector

    @classmethod
    def empty(cls, rows: int, dimensions: int) -> "Columns":
        return cls(
            contents=np.zeros(rows, np.int64),
            uses=np.zeros(rows, np.int32),
            is_embedded=np.zeros(rows, np.bool_),
            scales=np.zeros(rows, np.float32),
            vectors=np.zeros((rows, dimensions), np.int8),
        )

    def grown(self, rows: int, used: int) -> "Columns":
        """Only the used rows are copied, so that the spare ones take no memory."""
        grown = Columns.empty(rows, self.vectors.shape[1])
        for name in self._fields:
            getattr(grown, name)[:used] = getattr(self, name)[:used]
        return grown


class Part(NamedTuple):
    """The rows that one search may look at. It is read with no lock."""

    columns: Columns
    rows: Rows | slice

    def coverage(self) -> Coverage:
        uses = self.columns.uses[self.rows]
        return Coverage(int(uses.sum()), int((uses * self.columns.is_embedded[self.rows]).sum()))

    def unembedded(self) -> list[int]:
        columns, rows = self
        waiting = (columns.uses[rows] > 0) & ~columns.is_embedded[rows]
        return list(map(int, columns.contents[rows][waiting]))

    def nearest(self, query: Vector, count: int) -> Neighbours:
        columns, rows = self
        if isinstance(rows, slice) or len(rows) <= _MOST_COPIED_SHARE * len(columns.vectors):
            products = _products(columns.vectors[rows], query)
        else:
            products = _products(columns.vectors[: rows[-1] + 1], query)[rows]
        products *= columns.scales[rows]
        best = np.argpartition(products, -min(count, len(products)))[-count:]
        found = best if isinstance(rows, slice) else rows[best]
        length = np.float32(np.linalg.norm(query) or 1)
        return Neighbours(columns.contents[found], products[best] / length, columns.vectors[found])


def _products(vectors: Vector, query: Vector) -> Floats:
    """Each row's dot product with the query. The time goes in reading memory, so cores share it."""
    products = np.zeros((len(vectors), 1), np.float32)

    def scan(start: int) -> None:
        block = slice(start, start + _ROWS_PER_BLOCK)
        numkong.cdist(vectors[block], query.reshape(1, -1), metric="dot", out=products[block])

    starts = range(0, len(vectors), _ROWS_PER_BLOCK)
    list(_SCANNERS.map(scan, starts) if len(starts) > 1 else map(scan, starts))
    return products.ravel()
