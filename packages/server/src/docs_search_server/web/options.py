"""Turns `docs-search-web`'s flags and variables into one checked value."""

import argparse
import ipaddress
import os
import re
import sys
from functools import lru_cache
from typing import NamedTuple

from .. import VERSION
from ..access.credentials import Credentials
from ..access.tokens import TokenFile
from ..errors import DocsSearchError
from ..meaning.options import KEY_VARIABLE, MeaningOptions
from ..models import Access
from ..storage.settings import Settings
from .peers import CAN_TELL_USERS

_DEFAULT_HOST, _DEFAULT_PORT = "127.0.0.1", 8765
MAX_WORKERS = 64
# Each worker takes memory of its own, and few teams keep more than these busy.
MAX_DEFAULT_WORKERS = 4

_EXAMPLES = """examples:
  docs-search-web ./docs
  docs-search-web /srv/docs --host 0.0.0.0 --tokens /etc/docs-search/tokens.json
"""


class Options(NamedTuple):
    library: Settings
    credentials: Credentials = Credentials()
    host: str = _DEFAULT_HOST
    port: int = _DEFAULT_PORT
    read_only: bool = False
    cors_origins: frozenset[str] = frozenset()
    browser: bool = False
    attached: bool = False  # The server is the proxy's private child, and ends with it.
    no_auth: bool = False
    workers: int = 1
    meaning: MeaningOptions | None = None

    @property
    def owner_only(self) -> bool:
        """Whether only the server's own user and root are answered."""
        return CAN_TELL_USERS and not self.credentials.required and not self.no_auth


def parser() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(
        prog="docs-search-web",
        description="Serve a folder of Markdown to agents and people.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = flags.add_argument
    add("folder", nargs="?", metavar="DIR", help="the documents ($DOCS_SEARCH_DIR, else ./docs)")
    add("--dir", help="the same as DIR")
    add("--db", help="keep the index beside this path ($DOCS_SEARCH_DB)")
    add("--host", default=_DEFAULT_HOST, help="address to listen on; beyond loopback needs auth")
    add(
        "--port",
        "-p",
        type=int,
        default=_DEFAULT_PORT,
        help="default %(default)s; 0 picks a free one",
    )
    add("--workers", type=int, metavar="N", help="processes that answer; default by the cores")
    add("--no-browser", action="store_true", help="do not open the page")
    add("--token", help="require this Bearer token ($DOCS_SEARCH_TOKEN)")
    add("--token-file", metavar="FILE", help="read that token from a file")
    add("--tokens", metavar="FILE", help="accept the named tokens of `docs-search token add`")
    add("--user", help="require Basic auth as this user ($DOCS_SEARCH_USER)")
    add("--password", help="the user's password ($DOCS_SEARCH_PASSWORD)")
    add("--no-auth", action="store_true", help="answer every user of this machine, with no token")
    add("--read-only", action="store_true", help="refuse every write")
    add("--cors-origin", action="append", default=[], metavar="ORIGIN", help="allow this site")
    add("--follow-links", action="store_true", help="index links that leave the folder")
    add("--meaning", nargs="?", const="", metavar="MODEL", help="also search by meaning")
    add("--embeddings-url", metavar="URL", help="get vectors from this OpenAI-style endpoint")
    add("--embeddings-key-file", metavar="FILE", help=f"that endpoint's key (${KEY_VARIABLE})")
    add("--attached", action="store_true", help="run as docs-search-mcp's private child")
    add("--version", action="version", version=f"%(prog)s {VERSION}")
    return flags


def parse(argv: list[str] | None) -> Options:
    given, rest = parser().parse_known_args(argv)
    if rest:
        # Only flags are named, since the value after a mistyped one may be a secret.
        unknown = ", ".join(each.partition("=")[0] for each in rest if each.startswith("--"))
        raise _refusal(f"Unknown argument {unknown}".rstrip() + ". See --help.")
    if given.folder and given.dir and given.folder != given.dir:
        raise _refusal("Give the folder once: as DIR or with --dir.")
    library = Settings.resolve(given.dir or given.folder, given.db, follow_links=given.follow_links)
    meaning = _meaning(given)
    if given.attached:
        token = _secret("The token on standard input", sys.stdin.readline())
        # Only the parent has this token, so its writes are those of the user who runs both.
        private = Credentials(token, token_access=Access())
        return Options(
            library, private, port=0, read_only=given.read_only, attached=True, meaning=meaning
        )
    credentials = _credentials(given)
    host = given.host.strip("[]") or "0.0.0.0"
    if not credentials.required and not is_loopback(host):
        raise _refusal(
            f"Listening on {host} would let anyone on the network read and write. "
            "It needs --tokens, --token, or --user with --password; --no-auth is for loopback only."
        )
    if not 0 <= given.port <= 65535:
        raise _refusal("--port is from 0 to 65535.")
    origins = frozenset(origin.lower().rstrip("/") for origin in given.cors_origin)
    if not all(re.fullmatch(r"[a-z][\w+.-]*://[^/*\s]+", origin) for origin in origins):
        raise _refusal("--cors-origin names one site, such as https://wiki.example.com.")
    return Options(
        library,
        credentials,
        host=host,
        port=given.port,
        read_only=given.read_only,
        cors_origins=origins,
        browser=not given.no_browser,
        no_auth=given.no_auth,
        workers=_workers(given.workers, with_meaning=meaning is not None),
        meaning=meaning,
    )


@lru_cache(maxsize=8)  # Each request asks, and parsing an address is slow.
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"


def _meaning(given: argparse.Namespace) -> MeaningOptions | None:
    meaning = MeaningOptions.resolve(given.meaning, given.embeddings_url, given.embeddings_key_file)
    # In `--meaning ./docs`, the flag takes the word that was meant as DIR.
    if meaning and given.meaning and not (given.folder or given.dir):
        has_model = os.path.exists(os.path.join(meaning.model, "tokenizer.json"))
        if os.path.isdir(meaning.model) and not has_model:
            raise _refusal(f"{given.meaning} holds no model. Give the documents before --meaning.")
    return meaning


def _workers(wanted: int | None, *, with_meaning: bool) -> int:
    if wanted is not None and not 1 <= wanted <= MAX_WORKERS:
        raise _refusal(f"--workers is from 1 to {MAX_WORKERS}.")
    if sys.platform == "win32":  # It cannot fork.
        return 1
    # With search by meaning, each worker would hold the model and all the vectors.
    if sys.platform == "linux" and not with_meaning:
        return wanted or min(len(os.sched_getaffinity(0)), MAX_DEFAULT_WORKERS)
    return wanted or 1


def _credentials(given: argparse.Namespace) -> Credentials:
    token, user, password = given.token, given.user, given.password
    flags = (token, user, password, given.token_file, given.tokens)
    has_auth_flag = any(each is not None for each in flags)
    if given.no_auth and has_auth_flag:
        raise _refusal("Give --no-auth or credentials, not both.")
    if not has_auth_flag and not given.no_auth:
        names = ("DOCS_SEARCH_TOKEN", "DOCS_SEARCH_USER", "DOCS_SEARCH_PASSWORD")
        token, user, password = (os.environ.get(name) or None for name in names)
    if given.token_file is not None:
        if token is not None:
            raise _refusal("Give --token or --token-file, not both.")
        try:
            with open(os.path.expanduser(given.token_file), encoding="utf-8-sig") as file:
                token = file.read()
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", "it is not UTF-8")
            raise _refusal(f"Cannot read --token-file {given.token_file}: {cause}.") from error
    if token is not None:
        token = _secret("The token", token)
    if user is not None or password is not None:
        if token:
            raise _refusal("Use a token, or a user and password, not both.")
        if not user or not password or ":" in user or not user.isprintable():
            raise _refusal("Give both --user (with no colon) and --password, and neither empty.")
    named = None if given.tokens is None else TokenFile(given.tokens)
    if named:
        named.rows()  # A missing or damaged file stops the start, not each request.
    return Credentials(token, user, password, named)


def _secret(what: str, text: str) -> str:
    if not text.strip() or not text.strip().isprintable():
        raise _refusal(f"{what} is empty, or is more than one line of text.")
    return text.strip()


def _refusal(detail: str) -> DocsSearchError:
    return DocsSearchError("bad_parameter", detail)
