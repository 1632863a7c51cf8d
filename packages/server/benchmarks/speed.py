"""Times our server and command line beside the original, Meilisearch and ripgrep, in one run.

Each product gets its own copy of the folder. Each query is asked once, over one connection.
"""

import argparse
import copy
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import count, cycle
from pathlib import Path

from engines import DocsSearch, Engine, Meilisearch, documents, ours
from measuring import milliseconds, percentile, print_table, rows_of, times

_COMMON_WORDS = """the of and to in is for that be with as on this it by are or an not can if will
from we at which have use when all you but has may new more also one only other"""
HARD_QUERIES = {"`e`": "e", "`s.`": "s.", "`e.g`": "e.g", "40 common words": _COMMON_WORDS}
TURN = 70  # requests; in much shorter turns, a fast engine is timed only as it warms up
READS = 60
CLIENTS = 16
LOAD_SECONDS = 5
IDLE_SECONDS = 3
LARGE_NOTE_BYTES = 10**7
_IDLE = range(50, 53)
_ANEW = {"if_exists": "overwrite"}

Table = dict[str, dict[str, float]]  # by engine, then row


def measure(engines: list[Engine], queries: list[str], questions: list[str]) -> Table:
    table: Table = {engine.name: {} for engine in engines}
    with ExitStack() as running:
        for engine in engines:
            table[engine.name]["First index, s"] = _start(engine, running)
            table[engine.name]["Index, MB"] = engine.index_bytes() / 1e6
        for row, figures in _in_turns(engines, queries, questions):
            for name, figure in figures.items():
                table[name][row] = figure
        for engine in engines:
            table[engine.name] |= _hard(engine.search)
            table[engine.name]["Memory while serving, MB"] = engine.memory_mb()
    for engine in engines:
        with ExitStack() as running:
            table[engine.name]["Restart until answering, s"] = _start(engine, running)
            table[engine.name] |= _other_work(engine, queries)
    return table


def _start(engine: Engine, running: ExitStack) -> float:
    """The seconds until its first answer."""
    os.sync()
    started = time.perf_counter()
    running.enter_context(engine).index()
    engine.search("index")
    return time.perf_counter() - started


def _in_turns(
    engines: list[Engine], queries: list[str], questions: list[str]
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each row's name, and its figures by engine."""
    spent = _turns(engines, queries, lambda engine, query: engine.search(query))
    yield "Search with 10 snippets, median, ms", _percentiles(spent, 50)
    yield "The same, 95th percentile, ms", _percentiles(spent, 95)
    able = [engine for engine in engines if engine.name in ("ours", "Meilisearch")]
    spent = _turns(able, queries, lambda engine, query: engine.search(query, snippets=0))
    yield "Search without snippets, median, ms", _percentiles(spent, 50)
    # Only ours has passages. The others ignore the mode, and answer with snippets.
    spent = _turns(engines, questions, lambda engine, query: engine.search(query, mode="best"))
    yield "A question, median, ms", _percentiles(spent, 50)
    able = [engine for engine in engines if isinstance(engine, DocsSearch)]
    paths = [path for path, _ in documents(engines[0].folder)]
    paths = paths[:: len(paths) // READS + 1]
    spent = _turns(able, paths, lambda engine, path: engine.call("/api/show", path=path))
    yield "Read a document, median, ms", _percentiles(spent, 50)


def _turns(
    engines: list[Engine], inputs: list[str], ask: Callable[[Engine, str], object]
) -> dict[str, list[float]]:
    """A machine's speed drifts by more than some engines differ, so they take turns."""
    spent = defaultdict(list)
    # Who follows a slow engine finds the processor's caches cold, so the order changes.
    for start, order in zip(range(0, len(inputs), TURN), cycle(_orders(engines))):
        for engine in order:
            spent[engine.name] += times(partial(ask, engine), inputs[start : start + TURN])
    return spent


def _orders(engines: list[Engine]) -> Iterator[list[Engine]]:
    for first in range(len(engines)):
        rotated = engines[first:] + engines[:first]
        yield rotated
        yield rotated[::-1]


def _percentiles(spent: dict[str, list[float]], share: int) -> dict[str, float]:
    return {name: percentile(each, share) for name, each in spent.items()}


def _hard(search: Callable[[str], object]) -> dict[str, float]:
    return {
        f"Search {name}, ms": percentile(times(search, [query] * 5), 50)
        for name, query in HARD_QUERIES.items()
    }


def _other_work(engine: Engine, queries: list[str]) -> dict[str, float]:
    def write_and_find(number: int) -> None:
        engine.write(f"timed-{number}.md", f"# Note\n\nA new word: zq{number}x\n")
        assert f"uploads/timed-{number}.md" in engine.search(f"zq{number}x")

    figures = {}
    if isinstance(engine, DocsSearch):
        command = [engine.program.with_name("docs-search"), "search", "--dir", engine.folder, "--"]
        runs = times(lambda query: _run([*command, query], engine.home), queries[::14])
        figures["Command-line search, median, ms"] = percentile(runs, 50)
    figures[f"{CLIENTS} clients, searches a second"] = _load(engine, queries)[0]
    figures["Write until searchable, median, ms"] = percentile(times(write_and_find, range(21)), 50)
    if engine.name in ("ours", "previous"):
        numbers = count(100)
        idle = [time.sleep(IDLE_SECONDS) or milliseconds(partial(write_and_find, n)) for n in _IDLE]
        figures["The same after a few idle seconds, ms"] = percentile(idle, 50)
        text = "\n".join(text for _, text in documents(engine.folder)).encode()
        large = text[:LARGE_NOTE_BYTES].decode(errors="ignore")

        def copy_in() -> None:
            source = next(each for each in sorted(engine.folder.iterdir()) if each.is_dir())
            shutil.copytree(source, engine.folder / f"copy-{next(numbers)}")
            time.sleep(LOAD_SECONDS)

        for name, work in {
            "nonstop writes": lambda: write_and_find(next(numbers)),
            "a 10 MB note": lambda: engine.write("large.md", f"{next(numbers)} {large}", **_ANEW),
            "a bulk copy": copy_in,
        }.items():
            rate, worst = _load(engine, queries, work)
            figures[f"The clients beside {name}, a second"] = rate
            figures[f"Their 99th percentile beside {name}, ms"] = worst
    return figures


def _load(
    engine: Engine, queries: list[str], beside: Callable[[], object] | None = None
) -> tuple[float, float]:
    """Searches a second, and their 99th percentile."""
    done = threading.Event()

    def client(number: int) -> list[float]:
        own, spent = copy.copy(engine), []
        own.connection = engine.connect()
        for query in cycle(queries[number::CLIENTS] or queries):
            spent.append(milliseconds(partial(own.search, query)))
            if done.is_set():
                break
        own.connection.close()
        return spent

    started = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(client, range(CLIENTS))
        try:
            while time.monotonic() < started + LOAD_SECONDS:
                (beside or partial(time.sleep, 0.1))()
        finally:
            done.set()
        spent = [each for one in clients for each in one]
    return len(spent) / (time.monotonic() - started), percentile(spent, 99)


def _run(command: list[str | Path], home: Path) -> None:
    done = subprocess.run(command, env={"HOME": str(home)}, capture_output=True, check=False)
    if done.stderr:
        raise SystemExit(f"{command} failed: {done.stderr!r}")


def ripgrep(program: Path, folder: Path, queries: list[str]) -> dict[str, float]:
    """File names only, and any keyword rather than all: less work than the others do."""

    def search(query: str) -> None:
        _run([program, "-ilF", *(f"--regexp={word}" for word in query.split()), folder], folder)

    spent = times(search, queries[::4])
    return {"Search without snippets, median, ms": percentile(spent, 50), **_hard(search)}


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("folder", type=Path)
    flags.add_argument("queries", type=Path, help='JSON lines with "q"')
    flags.add_argument("--questions", type=Path, help="long questions, in the same form")
    flags.add_argument("--original", type=Path, help="the scripts folder of docs-search 1.5.0")
    flags.add_argument("--previous", type=Path, help="the scripts folder of an earlier release")
    flags.add_argument("--meilisearch", type=Path, help="its program")
    flags.add_argument("--ripgrep", type=Path, help="its program")
    given = flags.parse_args()
    queries = [row["q"] for row in rows_of(given.queries)]
    questions = [row["q"] for row in rows_of(given.questions)] if given.questions else []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        engines: list[Engine] = [ours(scratch / "a", scratch)]
        if given.previous:
            program = given.previous / "docs-search-web"
            engines.append(DocsSearch("previous", program, scratch / "d", scratch / "previous"))
        if given.original:
            program = given.original / "docs-search-web"
            engines.append(DocsSearch("original", program, scratch / "b", scratch / "original"))
        if given.meilisearch:
            engines.append(
                Meilisearch("Meilisearch", given.meilisearch, scratch / "c", scratch / "m")
            )
        for engine in engines:
            shutil.copytree(given.folder, engine.folder)
        columns = measure(engines, queries, questions)
    if given.ripgrep:
        columns["ripgrep"] = ripgrep(given.ripgrep, given.folder.resolve(), queries)
    print_table(columns)


if __name__ == "__main__":
    main()
