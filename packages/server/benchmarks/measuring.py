"""Timing, query files and result tables for the benchmarks."""

import json
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

_Item = TypeVar("_Item")


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def times(work: Callable[[_Item], object], items: Iterable[_Item]) -> list[float]:
    return [milliseconds(partial(work, item)) for item in items]


def percentile(values: list[float], rank: int) -> float:
    return sorted(values)[min(len(values) * rank // 100, len(values) - 1)]


def rows_of(query_file: Path) -> list[dict[str, Any]]:
    lines = query_file.read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line.strip()]


def print_table(columns: dict[str, dict[str, float]]) -> None:
    """Markdown, one column for each product or library."""
    print("| Measure |", " | ".join(columns), "|")
    print("|---|" + "---:|" * len(columns))
    for row in dict.fromkeys(row for column in columns.values() for row in column):
        cells = (_figure(column[row]) if row in column else "" for column in columns.values())
        print(f"| {row} |", " | ".join(cells), "|")


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
