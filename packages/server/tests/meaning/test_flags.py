"""The server's flags for meaning, in a real process."""

import subprocess
import sys
import time

import pytest

from docs_search_server.web.options import parse
from harness import clean_env, command


def test_an_endpoint_is_announced_and_used_with_its_key(serve, endpoint, put, tmp_path):
    put({"kennel.md": "dog"})
    (tmp_path / "key").write_text("k3y\n")
    key_flag = f"--embeddings-key-file={tmp_path / 'key'}"
    server = serve("--embeddings-url", endpoint.url, "--meaning", "fake", key_flag)
    deadline = time.monotonic() + 60
    while not (stats := server.get("stats").json())["meaning"]["embedded"]:
        assert time.monotonic() < deadline, stats
        time.sleep(0.05)
    assert "meaning" in stats["features"]
    [hit] = server.get("search", q="hound", mode="best").json()["results"]
    assert hit["path"] == "kennel.md"
    assert "Documents and queries leave this process" in server.output()
    assert "k3y" not in server.output()
    headers, body = endpoint.requests[0]
    assert (headers["Authorization"], body["model"]) == ("Bearer k3y", "fake")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--meaning", "."], "Give the documents before --meaning"),
        (["--meaning", "./no/such/folder"], "neither a folder nor"),
        (["--embeddings-url", "localhost:1"], "must be an address"),
        (["--embeddings-key-file", "key"], "needs --embeddings-url"),
    ],
)
def test_a_wrong_flag_stops_the_start(tmp_path, flags, cause):
    program = [command("docs-search-web"), "--port=0", "--no-browser", *flags]
    done = subprocess.run(
        program,
        env=clean_env(tmp_path),
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("flag", "name"), [("--meaning=~/model", "model"), ("--embeddings-url=http://[::1]", "default")]
)
def test_a_model_is_not_taken_for_the_documents(tmp_path, monkeypatch, flag, name):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "default").mkdir()
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "tokenizer.json").touch()
    assert parse([flag]).meaning.name == name


def test_without_the_flag_none_of_its_libraries_is_imported(tmp_path):
    script = "import sys, docs_search_server.web.serve; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], env=clean_env(tmp_path))
    assert not {b"numpy", b"onnxruntime", b"tokenizers", b"huggingface_hub"} & set(imported.split())
