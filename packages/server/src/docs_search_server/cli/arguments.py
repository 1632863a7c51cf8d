"""The commands of `docs-search`, as a table, and their parsing."""

import argparse
import sys
from functools import partial
from typing import Any, NamedTuple

from .. import VERSION
from ..models import IF_EXISTS
from ..terminal import inert
from . import flags
from .flags import Flag, flag, non_empty, repeatable, switch

PROGRAM = "docs-search"
# Left to itself, argparse imports `shutil` and measures the terminal once for each flag.
_HELP_FORMAT = partial(argparse.RawDescriptionHelpFormatter, width=80)


class Command(NamedTuple):
    names: tuple[str, ...]  # its name, and then its aliases
    job: str
    flags: tuple[Flag, ...]
    examples: tuple[str, ...]


COMMANDS = (
    Command(
        ("search", "s"),
        "find the best answers; in a pipe, the documents that hold every word",
        (
            flag("words", "WORD", "put -- before a word that starts with a dash", nargs="+"),
            switch("--exact", "only the documents that hold every word, as in a pipe"),
            switch("--best", "the best answers with their passages, as on a terminal"),
            flag("-n --limit", "N", "show N hits (8); -1 shows all", type=int, default=8),
            flags.OFFSET,
            non_empty("--path", "PATH", "only inside this document"),
            *flags.FILTERS,
        ),
        ("search connection pool", "s 回滚 --cat ops -n 20", "s -- --dry-run"),
    ),
    Command(
        ("show", "sh"),
        "print a document; in a pipe, its exact text",
        (
            flag("path", "PATH", "as search or list shows it, or [[Name]]; may end in #anchor"),
            non_empty("--section", "HEADING", "only this part"),
            non_empty("--rev", "REV", "an earlier version, from history"),
            switch("--outline", "print the headings instead"),
        ),
        ("show ops/postgres.md --section Limits", "sh uploads/todo.md --rev 3f2a9c01b7de"),
    ),
    Command(
        ("list", "l"),
        "list the documents",
        (*flags.PAGING, *flags.FILTERS),
        ("list --sort updated -n 10", "l --tag infra --where status:accepted"),
    ),
    Command(
        ("tree",),
        "list the folders and documents directly in a folder",
        (flag("folder", "FOLDER", "without it, the library's root", nargs="?"), *flags.PAGING),
        ("tree", "tree ops/db"),
    ),
    Command(
        ("links",),
        "list a document's links, the links to it, and its broken ones",
        (flags.PATH,),
        ("links ops/postgres.md",),
    ),
    Command(
        ("upload", "u"),
        "copy a Markdown file into uploads/",
        (
            flag("file", "FILE", "a .md file, or - for standard input", type=str),
            flag("--name", "NAME", "the note's name, if not the file's"),
            non_empty("--folder", "FOLDER", "a folder inside uploads/, such as team/plans"),
            flag("--if-exists", None, "if the name is taken", choices=IF_EXISTS, default="error"),
            non_empty("--section", "HEADING", "change only this part"),
            flags.IF_REV,
        ),
        ("upload todo.md", "u - --name todo.md --if-exists append --section Today"),
    ),
    Command(
        ("replace",),
        "replace the one place in a note that has some text",
        (
            flags.PATH,
            non_empty("old", "OLD", "put -- before the path if a text starts with a dash"),
            flag("new", "NEW", "may be empty"),
            flags.IF_REV,
        ),
        ("replace uploads/db.md 5432 6432",),
    ),
    Command(
        ("move",),
        "rename a note, with its history and the links to it",
        (flags.PATH, non_empty("to", "TO", "its new path, in uploads/"), flags.IF_REV),
        ("move uploads/db.md uploads/ops/postgres.md",),
    ),
    Command(
        ("delete",),
        "delete a note from uploads/; history keeps it",
        (
            flags.PATH,
            flags.IF_REV,
            switch("--purge", "erase its history too"),
            non_empty("--rev", "REV", "with --purge, erase the deleted note that had this rev"),
        ),
        ("delete uploads/todo.md", "delete uploads/todo.md --purge"),
    ),
    Command(
        ("changes",),
        "list who changed which note, the newest first",
        (
            flag("path", "PATH", "only this note", nargs="?"),
            flag("-n --limit", "N", "at most N (20)", type=int, default=20),
            *(flags.OFFSET, flags.PREFIX, flags.SINCE, flags.AUTHOR),
        ),
        ("changes --since 24h", "changes uploads/todo.md"),
    ),
    Command(
        ("history",),
        "list a note's versions, or the deleted notes",
        (flag("path", "PATH", "a note; without it, the deleted ones", nargs="?"),),
        ("history uploads/todo.md", "history"),
    ),
    Command(
        ("diff",),
        "compare two versions of a note; without flags, show its last change",
        (
            flags.PATH,
            non_empty("--from", "REV", "the earlier version", dest="old_rev"),
            non_empty("--to", "REV", "the later version, if not the current text", dest="new_rev"),
        ),
        ("diff uploads/todo.md", "diff uploads/todo.md --from 3f2a9c01b7de"),
    ),
    Command(
        ("restore",),
        "put a version of a note back, even of a deleted one",
        (flags.PATH, non_empty("--rev", "REV", "from history", required=True), flags.IF_REV),
        ("restore uploads/todo.md --rev 3f2a9c01b7de",),
    ),
    Command(
        ("open", "o"),
        "open a document in the system's program for it",
        (flags.PATH,),
        ("open ops/postgres.md",),
    ),
    Command(
        ("status", "st"),
        "count the documents, and say what is skipped or left out",
        (),
        ("status --dir ~/wiki",),
    ),
    Command(
        ("index", "i"),
        "update the index now; a search or a list does so by itself",
        (switch("--rebuild", "throw the index away first"),),
        ("index", "index --rebuild"),
    ),
)

_TOKENS = flag("--tokens", "FILE", "the server's --tokens file", type=str, required=True)
_TOKEN_NAME = flag("name", "NAME", "who holds it, as the access log and the history will say")
TOKEN_COMMANDS = (
    Command(
        ("add",),
        "make a token and print it, once",
        (
            _TOKEN_NAME,
            switch("--read-only", "it cannot write or delete"),
            repeatable("--workspace", "NAME", "limit it to this one, or . for the default library"),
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


def parser() -> argparse.ArgumentParser:
    job = "Search, read and write a folder of Markdown, or a team's server"
    top = argparse.ArgumentParser(PROGRAM, **_help(job, _first_examples(COMMANDS)))
    top.add_argument("--version", action="version", version=f"{PROGRAM} {VERSION}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    common = _parent({"library": flags.LIBRARY, "server": (flags.URL, *flags.CONNECTION)})
    _add(commands, COMMANDS, common, "command")

    job = "add, list or revoke the server's named tokens"
    token = commands.add_parser("token", help=job, **_help(job, _first_examples(TOKEN_COMMANDS)))
    token.set_defaults(command="token")
    actions = token.add_subparsers(title="actions", metavar="ACTION", required=True)
    _add(actions, TOKEN_COMMANDS, _parent({"every action": (_TOKENS, flags.JSON)}), "action")
    return top


def parse(argv: list[str]) -> argparse.Namespace:
    top = parser()
    given, rest = top.parse_known_args(argv)
    # Words may go on after a flag, which argparse has no way to say.
    dashes = rest.index("--") if "--" in rest else len(rest)
    if "words" in given and not any(word.startswith("-") for word in rest[:dashes]):
        try:
            given.words += map(flags.text, rest[:dashes] + rest[dashes + 1 :])
        except argparse.ArgumentTypeError as error:
            top.error(f"argument WORD: {error}")
    elif rest:
        # What follows a mistyped flag may be a secret, so only the flag is named.
        unknown = [word.partition("=")[0] for word in rest if word.startswith("-")] or rest
        top.error(f"unrecognized arguments: {inert(' '.join(unknown))}")
    if "command" not in given:
        top.print_help()
        sys.exit(0)
    return given


def _parent(groups: dict[str, tuple[Flag, ...]]) -> argparse.ArgumentParser:
    parent = argparse.ArgumentParser(add_help=False, formatter_class=_HELP_FORMAT)
    for title, members in groups.items():
        group = parent.add_argument_group(title)
        for names, options in members:
            group.add_argument(*names, **options)
    return parent


def _add(
    group: Any, commands: tuple[Command, ...], common: argparse.ArgumentParser, key: str
) -> None:
    for (name, *aliases), job, own_flags, examples in commands:
        command = group.add_parser(
            name, aliases=aliases, help=job, parents=[common], **_help(job, examples)
        )
        command.set_defaults(**{key: name})
        for names, options in own_flags:
            command.add_argument(*names, **options)


def _first_examples(commands: tuple[Command, ...]) -> tuple[str, ...]:
    return tuple(command.examples[0] for command in commands)


def _help(job: str, examples: tuple[str, ...]) -> dict[str, Any]:
    return {
        "description": f"{job[0].upper()}{job[1:]}.",
        "epilog": "examples:\n" + "\n".join(f"  {PROGRAM} {each}" for each in examples),
        "formatter_class": _HELP_FORMAT,
    }
