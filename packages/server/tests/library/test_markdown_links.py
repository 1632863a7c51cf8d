"""Links lead where their writers meant, and go on doing so after a move."""

import posixpath
import unicodedata

import pytest

from docs_search_server.markdown.document import parse
from docs_search_server.markdown.links import Known, Resolver, keys_of, link_key
from docs_search_server.markdown.moving import Move
from docs_search_server.markdown.values import LinkKind

PATH, WIKI = LinkKind.PATH, LinkKind.WIKI
DECOMPOSED = unicodedata.normalize("NFD", "notes/résumé.md")
DOCUMENTS = [
    Known("README.md"),
    Known("faq.md"),
    Known("manual/x.md"),
    Known("manual/a/index.md"),
    Known("manual/a/here.md"),
    Known("manual/a/faq.md"),
    Known("manual/b/page.md"),
    Known("manual/c/README.md"),
    Known("manual/c.md"),
    Known("notes/Site Plan.md", ["Roadmap", "CI/CD", "/old/address/"], "Our plan"),
    Known("notes/release-notes.mdx"),
    Known("notes/v1.2.md"),
    Known("notes/100%.md"),
    Known(DECOMPOSED),
    Known("uploads/plan.md", ["The plan"], "plan.md"),
    Known("uploads/other.md"),
]
FILES = ["manual/media/a.png", "notes/files/b.pdf", "uploads/c.png"]
RESOLVER = Resolver(
    lambda key: [each for each in DOCUMENTS if key in keys_of(each)],
    file_at=lambda path: path if path in FILES else None,
    files_named=lambda name: [path for path in FILES if posixpath.basename(path) == name],
)


@pytest.mark.parametrize(
    ("target", "kind", "path"),
    [
        ("faq.md", PATH, "manual/a/faq.md"),
        ("/faq.md", PATH, "faq.md"),
        ("/x.md#top", PATH, "manual/x.md"),
        ("../x.md?plain=1", PATH, "manual/x.md"),
        ("../x.html", PATH, "manual/x.md"),
        ("../X.MD", PATH, "manual/x.md"),
        ("b/page", PATH, "manual/b/page.md"),
        ("a/#two", PATH, "manual/a/index.md"),
        (".", PATH, "manual/a/index.md"),
        ("../c/", PATH, "manual/c/README.md"),
        ("../c", PATH, "manual/c.md"),
        ("../../", PATH, "README.md"),
        ("/", PATH, "README.md"),
        ("index.md", PATH, "manual/a/index.md"),
        ("/c/README.md", PATH, "manual/c/README.md"),
        ("../../README.md", PATH, "README.md"),
        ("c/README", WIKI, "manual/c/README.md"),
        ("../faq/", PATH, "manual/a/faq.md"),
        ("#top", PATH, "manual/a/here.md"),
        ("/notes/Site%20Plan.md", PATH, "notes/Site Plan.md"),
        ("/notes/r%C3%A9sum%C3%A9.md", PATH, DECOMPOSED),
        ("/notes/v1.2", PATH, "notes/v1.2.md"),
        ("/old/address/", PATH, "notes/Site Plan.md"),
        ("/media/a.png", PATH, "manual/media/a.png"),
        ("page.md", PATH, None),
        ("../../../faq.md", PATH, None),
        ("https://example.com/faq.md", PATH, None),
        ("faq", WIKI, "manual/a/faq.md"),
        ("page#Some heading", WIKI, "manual/b/page.md"),
        ("b/page", WIKI, "manual/b/page.md"),
        ("c/page", WIKI, None),
        ("site plan", WIKI, "notes/Site Plan.md"),
        ("roadmap", WIKI, "notes/Site Plan.md"),
        ("CI/CD", WIKI, "notes/Site Plan.md"),
        ("Our plan", WIKI, "notes/Site Plan.md"),
        ("Release Notes", WIKI, "notes/release-notes.mdx"),
        ("100%", WIKI, "notes/100%.md"),
        ("résumé", WIKI, DECOMPOSED),
        ("b.pdf", WIKI, "notes/files/b.pdf"),
        ("nothing", WIKI, None),
    ],
)
def test_a_link_leads_to(target, kind, path):
    source = "manual/a/here.md"
    destination = RESOLVER.resolve(target, kind, source)
    assert (destination and destination.path) == path
    if destination:
        assert destination.is_document == (path not in FILES)
    for known in (each for each in DOCUMENTS if each.path == path):
        assert link_key(target, kind, source) in keys_of(known)


def test_links_are_found_in_every_form_but_not_in_code():
    text = (
        "[a](a.md) [b][r] [[c#H|label]] ![[d.png]] <https://example.com> `[no](no.md)`\n\n"
        '| x |\n|---|\n| [[e\\|label]] |\n\n<img src="f.png">\n\n'
        '!!! note\n\n    [g]({{< ref "g.md" >}})\n\n```\n[[no]]\n```\n\n[r]: <b b.md>\n'
    )
    assert [(link.target, link.line, link.embedded) for link in parse(text).links] == [
        ("a.md", 1, False),
        ("b b.md", 1, False),
        ("c#H", 1, False),
        ("d.png", 1, True),
        ("e", 5, False),
        ("f.png", 7, True),
        ("g.md", 11, False),
    ]


MOVE = Move("uploads/plan.md", "uploads/team/new (v2).md", RESOLVER)
NEW = "team/new%20%28v2%29"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('计划 [plan.md](plan.md#a "plan.md") é [b](./plan)',
         f'计划 [plan.md]({NEW}.md#a "plan.md") é [b](./{NEW})'),
        ("[a](/uploads/plan.md) [b](<plan.md>)", f"[a](/uploads/{NEW}.md) [b](<{NEW}.md>)"),
        ("[a][r]\n\n[r]: plan.md 'plan.md'", f"[a][r]\n\n[r]: {NEW}.md 'plan.md'"),
        ('<a href="plan.md">plan.md</a>', f'<a href="{NEW}.md">plan.md</a>'),
        ("[[plan#H|plan]] ![[uploads/plan.md]]",
         "[[new (v2)#H|plan]] ![[uploads/team/new (v2).md]]"),
        ("| a |\n|---|\n| [[plan\\|x]] |", "| a |\n|---|\n| [[new (v2)\\|x]] |"),
        ("!!! tip\n\t[a](plan.md) {{< x >}}", f"!!! tip\n\t[a]({NEW}.md) {{{{< x >}}}}"),
        ("[[The plan]] `[a](plan.md)` [b](other.md) [c](gone.md)", None),
    ],
)  # fmt: skip
def test_links_to_a_moved_note_follow_it(before, after, newline):
    def note(body):
        return f"\ufeff---\ntitle: é\n---\n{body}\n".replace("\n", newline)

    assert MOVE.relinked(note(before), "uploads/other.md") == note(after or before)
    assert MOVE.points_at_old(note(before), "uploads/other.md") == bool(after)
    assert not MOVE.points_at_old(note(after or before), "uploads/other.md")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("superseded_by: plan.md # May", "superseded_by: next.md # May"),
        ("superseded_by: [[plan]]", "superseded_by: [[next]]"),
        ("""é: ["[[plan#A|b]]", '[[plan]]']""", """é: ["[[next#A|b]]", '[[next]]']"""),
        ("title: plan.md\ngrid: [[plan]]", None),
    ],
)
def test_links_in_front_matter_follow_a_moved_note(before, after, newline):
    move, source = Move("uploads/plan.md", "uploads/next.md", RESOLVER), "uploads/other.md"
    old = f"---\n{before}\n---\n".replace("\n", newline)
    new = f"---\n{after or before}\n---\n".replace("\n", newline)
    assert move.relinked(old + "[[plan]]", source) == new + "[[next]]"
    assert move.points_at_old(old, source) == bool(after)


def test_a_wiki_link_takes_the_new_file_name_although_the_old_one_is_still_the_title():
    known = Known("uploads/runbook.md", ("Steps",), "Runbook")
    resolver = RESOLVER._replace(documents=lambda key: [known] if key in keys_of(known) else [])
    move = Move(known.path, "uploads/ops.md", resolver)
    assert move.relinked("[[runbook]] [[Steps]]", "uploads/x.md") == "[[ops]] [[Steps]]"


def test_a_moved_notes_own_links_keep_their_ends():
    kept = "[[other]] [d](#top) [e](/faq.md) [f](https://example.com/a)"
    text = f"[![a](c.png)](other.md) [b](../../src/x.py) [c](plan.md#top) {kept}"
    assert MOVE.relinked(text, "uploads/plan.md") == (
        f"[![a](../c.png)](../other.md) [b](../../../src/x.py) [c](new%20%28v2%29.md#top) {kept}"
    )


def test_a_wiki_link_names_the_folder_when_the_new_name_would_lead_elsewhere():
    move = Move("uploads/plan.md", "uploads/team/other.md", RESOLVER)
    assert move.relinked("[[plan]]", "uploads/x.md") == "[[uploads/team/other]]"
