"""Describes the tools, endpoints and errors as they are. Run it to write docs/AGENT-INDEX.json."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from docs_search_server.errors import CODES
from harness import REPO, Server, clean_env, command

PATH = REPO / "docs/AGENT-INDEX.json"


def guide_errors():
    """Code -> (status, what to do), from the table in the agents' guide."""
    guide = (REPO / "docs/for-agents.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \| (\d{3}) \| (.*) \|$", guide, re.M)
    return {code: (int(status), advice) for code, status, advice in rows}


def describe(server):
    listing = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}) + "\n"
    proxy = [command("docs-search-mcp"), "--url", server.url]
    printed = subprocess.check_output(proxy, input=listing.encode(), env=clean_env(server.home))
    api = server.http.get(f"{server.url}/openapi.json", timeout=60).json()
    stats, advice = server.get("stats").json(), guide_errors()

    def name(parameter):
        shared = api["components"]["parameters"].get(parameter.get("$ref", "").rpartition("/")[2])
        return (shared or parameter)["name"]

    return {
        "version": stats["version"],
        "guide": "for-agents.md",
        "features": stats["features"],
        "tools": json.loads(printed)["result"]["tools"],
        "endpoints": [
            {
                "method": method.upper(),
                "path": path,
                "summary": operation["summary"],
                "parameters": [name(each) for each in operation.get("parameters", [])],
            }
            for path, operations in api["paths"].items()
            for method, operation in operations.items()
        ],
        "errors": [
            {"code": code, "status": status, "error": text, "action": advice[code][1]}
            for code, (status, text) in CODES.items()
        ],
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        with Server(Path(scratch, "docs"), Path(scratch, "home")) as running:
            text = json.dumps(describe(running), ensure_ascii=False, indent=2)
        PATH.write_text(text + "\n", encoding="utf-8", newline="\n")
