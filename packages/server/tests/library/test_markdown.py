"""Headings agree with a CommonMark parser, and a section edit touches nothing else."""

import random

import pytest
from markdown_it import MarkdownIt

from docs_search_server.errors import DocsSearchError
from docs_search_server.text import editing, sections
from docs_search_server.text.markdown import MAX_HEADINGS, headings

BLOCKS = [
    "# A", "## B", "## B ##", "   ### C#", "####### no", "#no", "    # code", "## a > b", "#",
    "text", "text\n# A", "Setext\n===", "Under\n---", "---", "- item\n---", "> quote",
    "```\n# no\n```", "~~~~\n```\n# no\n~~~\n~~~~", "- ```\n  # no\n  ```\n\ntext", "``` a`b",
    "<!--\n# no\n-->", "<!-- one line -->", "| a |\n|---|", "## 待办",
    "```md\n    ```\n# no\n```", "- ```\n  never closed\n\ntext",
]  # fmt: skip


def documents():
    rng = random.Random(1)
    for _ in range(400):
        text = "\n\n".join(["text", *rng.choices(BLOCKS, k=8)]) + rng.choice(["", "\n"])
        yield text.replace("\n", rng.choice(["\n", "\r\n"]))


def test_headings_agree_with_commonmark():
    parser = MarkdownIt("commonmark")
    for text in documents():
        tokens = parser.parse(text)
        expected = [
            (int(token.tag[1]), tokens[at + 1].content, token.map[0] + 1)
            for at, token in enumerate(tokens)
            if token.type == "heading_open" and token.level == 0
        ]
        assert [heading[:3] for heading in headings(text)] == expected, text


def test_every_name_leads_back_to_its_section_and_edits_stay_inside_it():
    for text in documents():
        outline = headings(text)
        for heading in (each for each in outline if each.title):
            name = sections.SectionNames.of(outline).at_line(heading.line)
            found = sections.find(text, outline, name)
            assert found.heading == heading, (name, text)
            assert (
                editing.with_section(text, name, text[heading.start : found.end], append=False)
                == text
            )
            for append in (True, False):
                edited = editing.with_section(text, name, "new", append=append)
                assert edited.startswith(text[: heading.body])
                assert edited.endswith(text[found.end :])
                kept = [h[:2] for h in outline if append or not heading.start < h.start < found.end]
                assert [h[:2] for h in headings(edited)] == kept, (name, text)


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("Notes", ["A > Notes", "B > C > Notes"]),
        ("Nothing", ["A", "A > Notes", "B", "B > C", "B > C > Notes"]),
        ("b>notes", 5),
        ("## C", 4),
    ],
)
def test_a_name_is_resolved_or_its_candidates_are_listed(name, outcome):
    text = "# A\n## Notes\n# B\n## C\n### Notes\n"
    try:
        found = sections.find(text, headings(text), name).heading.line
    except DocsSearchError as error:
        found = error.facts["candidates"]
    assert found == outcome


def test_an_outline_that_was_cut_short_refuses_section_edits():
    text = "# a\n" * (MAX_HEADINGS - 1) + "# last\n# beyond\n"
    with pytest.raises(DocsSearchError, match="headings"):
        editing.with_section(text, "last", "new", append=False)


PLAN = "# Plan\n\n## 📝 Todo\n- a\n\n---\n\n## Contacts\n- c\n"


@pytest.mark.parametrize(
    ("addition", "append", "body"),
    [
        ("- b", True, "- a\n- b\n"),
        ("# 📝 todo\n- b", False, "- b\n"),
        ("---\nb", True, "- a\n\n---\nb\n"),
    ],
)
def test_an_edit_keeps_the_heading_and_the_rule_below(addition, append, body):
    edited = editing.with_section(PLAN, "Todo", addition, append=append)
    assert edited == PLAN.replace("- a\n", body)


@pytest.mark.parametrize(
    ("text", "addition"),
    [(PLAN, "```sh\nls"), (PLAN, "<!-- hm"), (PLAN, "# install"), ("## Todo\n```\n## Lost\n", "b")],
)
def test_an_edit_that_would_swallow_later_sections_is_refused(text, addition):
    with pytest.raises(DocsSearchError, match="overwrite the whole note"):
        editing.with_section(text, "Todo", addition, append=False)


def test_a_note_with_cr_line_ends_keeps_its_sections():
    edited = editing.with_section("# A\ra\r# B\rb\r", "A", "new", append=False)
    assert edited == "# A\nnew\n# B\nb\n"
