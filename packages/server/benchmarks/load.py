"""Holds many agents' connections open while some read and write, and watches the server's memory.

Works on a copy of the folder. Exits 1 on any wrong reply or dropped connection, or if memory
grows. Memory comes from /metrics, which reports it on Linux.
"""

import argparse
import json
import random
import re
import secrets
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from harness import Server

_QUIET_SECONDS = 20


class WrongReply(Exception):
    pass


class Agent:
    """One connection, never reopened."""

    def __init__(self, number: int, server: Server, token: str) -> None:
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self._number, self._chance = number, random.Random(number)
        self._headers = {"Authorization": f"Bearer {token}"}
        self._http = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
        self._http.connect()
        self._http.auto_open = 0

    def run(self, until: float, documents: list[dict[str, Any]] | None) -> None:
        """Busy if given documents to work on. Otherwise it asks only now and then."""
        while True:
            last = time.monotonic() >= until
            try:
                self._work(documents) if documents else self._call("list", limit=1, cat="uploads")
            except WrongReply as error:
                self.errors.append(str(error))
            except (OSError, HTTPException, ValueError) as error:
                self.errors.append(repr(error))
                last = True
            if last:
                return self._http.close()
            if not documents:
                pause = self._chance.uniform(1, 2 * _QUIET_SECONDS)
                time.sleep(max(0, min(pause, until - time.monotonic())))

    def _work(self, documents: list[dict[str, Any]]) -> None:
        document, roll = self._chance.choice(documents), self._chance.random()
        if roll < 0.55:
            self._call("search", q=" ".join(document["title"].split()[:3]) or "a", limit=10)
        elif roll < 0.85:
            self._call("show", path=document["path"])
        else:
            self._write(document["title"])

    def _write(self, title: str) -> None:
        name = f"agent-{self._number}-{self._chance.randrange(4)}.md"
        mark = f"mark{self._chance.getrandbits(64):016x}"
        mode = self._chance.choice(("append", "overwrite"))
        path = self._call("upload", f"# {title}\n\n{mark}\n", filename=name, if_exists=mode)["path"]
        if [hit["path"] for hit in self._call("search", q=mark)["results"]] != [path]:
            raise WrongReply(f"search does not find what was just written to {path}")
        if self._chance.random() < 0.1:
            self._call("delete", "", path=path)

    def _call(self, endpoint: str, body: str | None = None, **params: object) -> dict[str, Any]:
        started = time.perf_counter()
        method, data = ("GET", None) if body is None else ("POST", body.encode())
        self._http.request(method, f"/api/{endpoint}?{urlencode(params)}", data, self._headers)
        reply = json.loads(self._http.getresponse().read())
        self.times[endpoint].append(time.perf_counter() - started)
        if "error" in reply:
            raise WrongReply(f"{endpoint}: {reply}")
        return reply


def _megabytes(server: Server) -> float:
    metrics = server.http.get(f"{server.url}/metrics", timeout=60).text
    if not (found := re.search(r"^process_resident_memory_bytes (\S+)", metrics, re.M)):
        sys.exit("The server reports no memory figure on this system.")
    return float(found[1]) / 10**6


def _report(agents: list[Agent], memory: list[float], seconds: float, growth: float) -> bool:
    print(f"{'request':8} {'count':>8} {'a second':>9} {'p50 ms':>8} {'p99 ms':>8} {'max ms':>8}")
    for endpoint in sorted({name for agent in agents for name in agent.times}):
        times = sorted(1000 * each for agent in agents for each in agent.times[endpoint])
        spread = " ".join(f"{times[int((len(times) - 1) * at)]:8.1f}" for at in (0.5, 0.99, 1))
        print(f"{endpoint:8} {len(times):8,} {len(times) / seconds:9.0f} {spread}")
    size = max(len(memory) // 4, 1)
    quarters = [statistics.median(memory[n * size :][:size] or memory) for n in range(4)]
    print(
        "memory by quarter:", *(f"{each:.0f}" for each in quarters), f"MB; peak {max(memory):.0f}"
    )
    errors = [error for agent in agents for error in agent.errors]
    print(f"errors: {len(errors)}", *errors[:10], sep="\n")
    if grew := quarters[3] > quarters[1] * (1 + growth / 100):  # the first is the warm-up
        print(f"memory grew by more than {growth:g}%")
    return not errors and not grew


def main() -> int:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("folder", type=Path, help="the documents")
    flags.add_argument("--agents", type=int, default=200)
    flags.add_argument("--busy", type=int, default=32)
    flags.add_argument("--seconds", type=float, default=60)
    flags.add_argument("--growth", type=float, default=10, help="memory growth allowed, in percent")
    given, token = flags.parse_args(), secrets.token_hex()
    with tempfile.TemporaryDirectory() as name:
        docs = shutil.copytree(given.folder, Path(name, "docs"))
        with Server(docs, Path(name, "home"), env={"DOCS_SEARCH_TOKEN": token}) as server:
            server.http.auth = ("", token)
            if not (documents := server.get("list").json()["docs"]):
                sys.exit(f"{given.folder} holds no documents.")
            print(f"{len(documents):,} documents, {given.agents} agents, {given.busy} of them busy")
            agents = [Agent(number, server, token) for number in range(given.agents)]
            until, memory = time.monotonic() + given.seconds, []
            with ThreadPoolExecutor(given.agents) as pool:
                jobs = [
                    pool.submit(agent.run, until, documents if number < given.busy else None)
                    for number, agent in enumerate(agents)
                ]
                while not memory or time.monotonic() < until:
                    memory.append(_megabytes(server))
                    time.sleep(given.seconds / 60)
                for job in jobs:
                    job.result()
    return not _report(agents, memory, given.seconds, given.growth)


if __name__ == "__main__":
    sys.exit(main())
