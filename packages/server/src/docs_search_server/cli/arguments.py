"""The commands and flags of `docs-search`, as a table, and their parsing."""

import argparse
import sys
from typing import Any, NamedTuple

from .. import VERSION
from ..models import IF_EXISTS
from ..terminal import inert

PROGRAM = "docs-search"

Flag = tuple[tuple[str, ...], dict[str, Any]]


class Command(NamedTuple):
    names: tuple[str, ...]  # then its aliases
    job: str
    flags: tuple[Flag, ...]
    examples: tuple[str, ...]


def _text(given: str) -> str:
    """For what the library stores or compares. A path on disk may hold any bytes."""
    try:
        given.encode()
    except UnicodeEncodeError:
        raise argparse.ArgumentTypeError("it is not UTF-8 text") from None
    return given


def _filled(given: str) -> str:
    """A script's unset variable must not come to mean any revision, or the whole note."""
    if not given:
        raise argparse.ArgumentTypeError("it is empty")
    return _text(given)


def _flag(names: str, metavar: str | None, job: str, **more: Any) -> Flag:
    options = {"metavar": metavar, "type": _text, "default": "", "help": job, **more}
    return tuple(names.split()), options


def _switch(name: str, job: str) -> Flag:
    return (name,), {"action": "store_true", "help": job}


_JSON = _switch("--json", "print the HTTP API's reply")
_LIBRARY = (
    _flag("--dir", "DIR", "the documents ($DOCS_SEARCH_DIR, else ./docs)", type=str),
    _flag("--db", "PATH", "keep the index beside this path ($DOCS_SEARCH_DB)", type=str),
    _flag("--workspace", "NAME", "a separate library; `all` spans them in search, list and status"),
    _switch("--follow-links", "index links that leave the folder"),
    _JSON,
)
_PATH = _flag("path", "PATH", "as search or list shows it")
_CAT = _flag("--cat", "NAME", "only this top folder")
_PREFIX = _flag("--prefix", "FOLDER", "only under this folder, such as ops/db")
_OFFSET = _flag("--offset", "N", "skip the first N", type=int, default=0)
_IF_REV = _flag("--if-rev", "REV", "fail if the note has changed since", type=_filled, default=None)
_TOKENS = _flag("--tokens", "FILE", "the server's --tokens file", type=str, required=True)
_TOKEN_NAME = _flag("name", "NAME", "who holds it, as the access log will say")

COMMANDS = (
    Command(
        ("search", "s"),
        "find the documents that hold every word",
        (
            _flag("words", "WORD", "put -- before a word that starts with a dash", nargs="+"),
            _flag("-n --limit", "N", "show N hits (8); -1 shows all", type=int, default=8),
            _OFFSET,
            _CAT,
            _PREFIX,
        ),
        ("search connection pool", "s 回滚 --cat ops -n 20", "s -- --dry-run"),
    ),
    Command(
        ("show", "sh"),
        "print a document; in a pipe, its exact text",
        (
            _PATH,
            _flag("--section", "HEADING", "only this part", type=_filled, default=None),
            _flag("--rev", "REV", "an earlier version, from history", type=_filled, default=None),
            _switch("--outline", "print the headings instead"),
        ),
        ("show ops/postgres.md --section Limits", "sh uploads/todo.md --rev 3f2a9c01b7de"),
    ),
    Command(
        ("list", "l"),
        "list the documents",
        (
            _flag("--sort", None, "the order", choices=("title", "updated"), default="title"),
            _flag("-n --limit", "N", "at most N", type=int, default=None),
            _OFFSET,
            _CAT,
            _PREFIX,
        ),
        ("list --sort updated -n 10", "l --prefix ops/db"),
    ),
    Command(
        ("upload", "u"),
        "copy a Markdown file into uploads/",
        (
            _flag("file", "FILE", "a .md file, or - for standard input", type=str),
            _flag("--name", "NAME", "the note's name, if not the file's"),
            _flag("--if-exists", None, "if the name is taken", choices=IF_EXISTS, default="error"),
            _flag("--section", "HEADING", "change only this part", type=_filled, default=None),
            _IF_REV,
        ),
        ("upload todo.md", "u - --name todo.md --if-exists append --section Today"),
    ),
    Command(
        ("delete",),
        "delete a note from uploads/; history keeps it for 30 days",
        (_PATH, _IF_REV, _switch("--purge", "erase its history too")),
        ("delete uploads/todo.md", "delete uploads/todo.md --purge"),
    ),
    Command(
        ("history",),
        "list a note's versions, or the deleted notes",
        (_flag("path", "PATH", "a note; without it, the deleted ones", nargs="?"),),
        ("history uploads/todo.md", "history"),
    ),
    Command(
        ("open", "o"),
        "open a document in the system's program for it",
        (_PATH,),
        ("open ops/postgres.md",),
    ),
    Command(
        ("status", "st"),
        "count the documents, and name any that are skipped",
        (),
        ("status --dir ~/wiki",),
    ),
    Command(
        ("index", "i"),
        "update the index now; other commands do so by themselves",
        (_switch("--rebuild", "throw the index away first"),),
        ("index", "index --rebuild"),
    ),
)
TOKEN_COMMANDS = (
    Command(
        ("add",),
        "make a token and print it, once",
        (
            _TOKEN_NAME,
            _switch("--read-only", "it cannot write or delete"),
            _flag(
                "--workspace",
                "NAME",
                "limit it to this workspace, or . for the default library; may be repeated",
                action="append",
                type=_filled,
                default=None,
            ),
        ),
        (
            "token add ci-bot --tokens tokens.json",
            "token add guest --tokens tokens.json --read-only --workspace . --workspace team-a",
        ),
    ),
    Command(
        ("list",), "list the tokens and their rights", (), ("token list --tokens tokens.json",)
    ),
    Command(
        ("revoke",),
        "end a token, from its next request",
        (_TOKEN_NAME,),
        ("token revoke ci-bot --tokens tokens.json",),
    ),
)


def parser(first_word: str = "") -> argparse.ArgumentParser:
    """If the first word is a command, with only that one, which is quicker to build."""
    job = "Search, read and write a folder of Markdown"
    top = argparse.ArgumentParser(PROGRAM, **_help(job, *_first_examples(COMMANDS)))
    top.add_argument("--version", action="version", version=f"{PROGRAM} {VERSION}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    named = tuple(command for command in COMMANDS if first_word in command.names)
    _add(commands, named or COMMANDS, _LIBRARY, "command")
    if named:
        return top
    job = "add, list or revoke the server's named tokens"
    token = commands.add_parser("token", help=job, **_help(job, *_first_examples(TOKEN_COMMANDS)))
    token.set_defaults(command="token")
    actions = token.add_subparsers(title="actions", metavar="ACTION", required=True)
    _add(actions, TOKEN_COMMANDS, (_TOKENS, _JSON), "action")
    return top


def parse(argv: list[str]) -> argparse.Namespace:
    top = parser(*argv[:1])
    given, rest = top.parse_known_args(argv)
    # Words may go on after a flag, which argparse has no way to say.
    cut = rest.index("--") if "--" in rest else len(rest)
    if "words" in given and not any(word.startswith("-") for word in rest[:cut]):
        try:
            given.words += map(_text, rest[:cut] + rest[cut + 1 :])
        except argparse.ArgumentTypeError as error:
            top.error(f"argument WORD: {error}")
    elif rest:
        top.error(f"unrecognized arguments: {inert(' '.join(rest))}")
    if "command" not in given:
        top.print_help()
        sys.exit(0)
    return given


def _add(group: Any, commands: tuple[Command, ...], common: tuple[Flag, ...], key: str) -> None:
    for (name, *aliases), job, flags, examples in commands:
        command = group.add_parser(name, aliases=aliases, help=job, **_help(job, *examples))
        command.set_defaults(**{key: name})
        for names, options in flags + common:
            command.add_argument(*names, **options)


def _first_examples(commands: tuple[Command, ...]) -> list[str]:
    return [command.examples[0] for command in commands]


def _help(job: str, *examples: str) -> dict[str, Any]:
    return {
        "description": f"{job[0].upper()}{job[1:]}.",
        "epilog": "examples:\n" + "\n".join(f"  {PROGRAM} {each}" for each in examples),
        "formatter_class": argparse.RawDescriptionHelpFormatter,
    }
