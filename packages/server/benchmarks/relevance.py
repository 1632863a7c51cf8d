"""Scores ranking: mean nDCG@10 with yes/no gains, over `results` followed by `closest`."""

import argparse
import math
import statistics
import tempfile
from pathlib import Path

from engines import DocsSearch, Engine, ours
from measuring import print_table, rows_of


def ndcg(found: list[str], relevant: list[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    earned = sum(gain for gain, path in zip(gains, found, strict=False) if path in relevant)
    return earned / sum(gains[: len(set(relevant))])


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("folder", type=Path)
    flags.add_argument("queries", type=Path, help='JSON lines with "q" and "relevant" paths')
    flags.add_argument("--original", type=Path, help="the scripts folder of docs-search 1.5.0")
    given = flags.parse_args()
    rows = [row for row in rows_of(given.queries) if row["relevant"]]
    columns = {}
    with tempfile.TemporaryDirectory() as name:
        folder, scratch = given.folder.resolve(), Path(name)
        engines: list[Engine] = [ours(folder, scratch)]
        if given.original:
            program = given.original / "docs-search-web"
            engines.append(DocsSearch("original", program, folder, scratch / "original"))
        for engine in engines:
            with engine:
                scores = [ndcg(engine.search(row["q"]), row["relevant"]) for row in rows]
            columns[engine.name] = {f"nDCG@10, {len(rows)} queries": statistics.mean(scores)}
    print_table(columns)


if __name__ == "__main__":
    main()
