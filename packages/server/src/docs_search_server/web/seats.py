"""What the workers of one server know of each other.

Each has a seat in memory that they all share. Only its occupant writes to a seat, and a worker that
replaces another goes on from what that one left, so no lock is held between processes.
"""

import ctypes
import mmap
import os

from .metrics import Timings


class _Shared(ctypes.Structure):
    _fields_ = (
        ("pid", ctypes.c_int),  # It is zero while the seat's worker takes no connections.
        ("connections", ctypes.c_int),
        ("timings", Timings),
    )


class Seat:
    def __init__(self, table: list[_Shared], number: int) -> None:
        self.number = number
        self._table, self._own = table, table[number]

    @staticmethod
    def table(count: int) -> list["Seat"]:
        """Seats that this process shares with those that it forks later."""
        memory = mmap.mmap(-1, ctypes.sizeof(_Shared) * count)
        table = list((_Shared * count).from_buffer(memory))
        return [Seat(table, number) for number in range(count)]

    def take(self) -> None:
        self._own.connections, self._own.pid = 0, os.getpid()

    def leave(self) -> None:
        self._own.pid = 0

    def share_of(self, total: int) -> int:
        """This worker's part of a limit that holds for the whole server. The parts add up to it."""
        return len(range(self.number, total, len(self._table)))

    def report_connections(self, count: int) -> None:
        self._own.connections = count

    def has_fewest_connections(self) -> bool:
        return all(self._own.connections <= each.connections for each in self._table if each.pid)

    def own_timings(self) -> Timings:
        timings: Timings = self._own.timings
        return timings

    def all_timings(self) -> list[Timings]:
        return [each.timings for each in self._table]

    def all_pids(self) -> list[int]:
        return [each.pid for each in self._table if each.pid]
