"""The page's own routes, without a browser: rendering, parts, diffs and images."""

import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from docs_search_server.text import markdown, sections
from docs_search_server.web.render import diff, markup, parts
from harness import clean_env


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def rendered(text, workspace=""):
    return markup.render(text, 1, "", workspace, "ops/a.md")


@pytest.mark.parametrize(
    ("source", "address"),
    [
        ("[x](b.md)", "?doc=ops/b.md"),
        ("[x](../db/b.md#Part-2)", "?doc=db/b.md#Part-2"),
        ("[x](/b.md?plain=1)", "?doc=b.md"),
        ("[x](#here)", "?doc=ops/a.md#here"),
        ("[x](<a b&ws=c.md>)", "?doc=ops/a+b%26ws%3Dc.md"),
        ("[x](/api/delete?path=x)", "?doc=api/delete"),
        ("[x](c.PNG)", "page/image?path=ops/c.PNG"),
        ("[x](https://example.com/a)", "https://example.com/a"),
        ('<a href="b.md">x</a>', "?doc=ops/b.md"),
        ('<a href=" java&#9;script:alert(1)">x</a>', None),
        ('<a href="data:text/html,x">x</a>', None),
    ],
)
def test_a_link_leads_into_the_library_or_plainly_out_of_it(source, address):
    assert dict(elements(rendered(source)))["a"].get("href") == address


def test_links_and_images_stay_in_their_workspace():
    found = dict(elements(rendered("[x](b.md) ![y](../i.png)", "团队 a")))
    assert found["a"]["href"] == "?doc=ops/b.md&ws=%E5%9B%A2%E9%98%9F+a"
    assert found["img"]["src"] == "page/image?path=i.png&ws=%E5%9B%A2%E9%98%9F+a"


def test_headings_get_githubs_anchors_and_blocks_their_lines_in_the_file():
    html = rendered("---\r\na: b\r\n---\r\n# A `b`, C!\r\n\r\n## 待办\r\n## 待办\r\n")
    headings = [(a["id"], a["data-line"]) for tag, a in elements(html) if tag in ("h1", "h2")]
    assert headings == [("doc-a-b-c", "4"), ("doc-待办", "6"), ("doc-待办-1", "7")]


def test_comments_and_unknown_tags_stay_visible_and_known_tags_work():
    html = rendered("Map<S, U> in <path><br>next <!-- aside -->\n\n<!--\nobey me\n-->\n\n- [x] a")
    for text in ("Map&lt;S, U&gt;", "&lt;path&gt;", "<br>", "aside --&gt;", "obey me"):
        assert text in html
    assert dict(elements(html))["input"] == {"checked": "", "type": "checkbox", "disabled": ""}


FRAGMENTS = [
    *("<script>", "<svg ", "<img ", "<a ", "<div ", "<style>", "<table>", "<math>", "<input "),
    *("onerror=x ", "style=a ", "src=", "href=", "srcset=", "class=top ", "id=", "name="),
    *("javascript:x", "//host/x", "\\\\host", "http://host/x", "data:text/html,x", "x.png"),
    *("![", "[", "](", ")", '"', "'", ">", "<!--", "-->", "`", "```", "\n", "\n\n", " ", "</"),
]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_no_mix_of_markup_gives_a_script_a_style_or_an_outside_load(source):
    for tag, attributes in elements(rendered(source)):
        assert tag not in ("script", "style", "svg", "math")
        assert not attributes.keys() & {"onerror", "style", "srcset"}
        assert attributes.get("class") != "top"
        assert attributes.get("src", "data:,").startswith(("page/image?", "data:,"))
        assert attributes.get("href", "?").startswith(("?", "page/image?", "http://", "//"))
        assert all(attributes.get(key, "doc-").startswith("doc-") for key in ("id", "name"))


@pytest.mark.parametrize("unit", ["## H\n\n```\n\n# no\n\n```\n", "line\r\n", "字", "a\n\nb"])
def test_parts_are_bounded_lose_nothing_and_know_their_lines(unit):
    text = unit * (3 * parts.PART_CHARS // len(unit))
    pieces = parts.split(text, sections.outline_rows(text, markdown.headings(text)))
    assert "".join(piece.text for piece in pieces) == text
    before = ""
    for piece in pieces:
        assert len(piece.text) <= parts.PART_CHARS
        assert piece.line == before.count("\n") + 1
        assert piece.text.count("```") % 2 == 0
        before += piece.text
    assert parts.holding(pieces, 1) == 1


def test_a_long_note_opens_at_the_part_with_the_line_or_the_heading(site):
    body = "".join(f"## Day {n}\n\n{'word ' * 400}[ref]\n\n" for n in range(5000))
    site.put("long.md", f"{body}[ref]: other.md\n")
    by_line = site.page("render", path="long.md", line=4 * 3000 + 1).json()
    assert 1 < by_line["part"] < by_line["parts"]
    assert 'data-line="12001" id="doc-day-3000"' in by_line["html"]
    assert 'href="?doc=other.md"' in by_line["html"]
    assert len(by_line["html"]) < 2 * parts.PART_CHARS
    assert site.page("render", path="long.md", anchor="day-3000").json() == by_line
    assert site.page("render", path="long.md", part=9999).json()["part"] == by_line["parts"]


def test_a_note_too_costly_to_render_comes_as_text_and_the_next_one_renders(site):
    # Each use of the definition repeats its address: gigabytes of HTML from 200 KB.
    text = f"[a]: {'x' * 100_000}\n\n{'[a] ' * 25_000}"
    site.put("costly.md", text)
    shown = site.page("render", path="costly.md").json()
    assert "html" not in shown
    assert shown["text"] == text
    assert "<table" in site.page("render", path="ops/deploy.md").json()["html"]


def test_the_renderer_ends_a_job_that_runs_past_its_time(tmp_path):
    script = (
        "import re; from docs_search_server.web.render import worker; worker.SECONDS = 0.2;"
        "worker._JOBS['match'] = re.match; worker.main()"
    )
    runaway = f'["match", ["(a+)+$", "{"a" * 80}!"]]\n'.encode()
    ended = subprocess.run(
        [sys.executable, "-c", script],
        input=runaway,
        env=clean_env(tmp_path),
        capture_output=True,
        timeout=30,
        check=False,
    )
    assert (ended.returncode, ended.stdout) == (1, b"")
    assert b"Timeout" in ended.stderr


def test_a_diff_marks_the_changed_words_and_leaves_out_the_rest():
    old = [f"line {number}" for number in range(40)]
    new = [*old[:5], "line 500", *old[6:], "end"]
    rows = diff.compare("\r\n".join(old), "\n".join(new))["rows"]
    assert [tuple(row.values()) for row in rows if row["kind"] != "same"] == [
        ("removed", 6, None, ("line ", "5", "")),
        ("added", None, 6, ("line ", "500", "")),
        ("gap", None, None, ("", "", "")),
        ("added", None, 41, ("end", "", "")),
    ]


def test_a_huge_diff_is_cut_and_still_shows_a_change_deep_in_a_long_line():
    many = diff.compare("", "x\n" * 100_000)
    assert (len(many["rows"]), many["cut"]) == (diff.MAX_ROWS, True)
    old, new = (f"{'. ' * 10**5}{word}{' .' * 10**5}" for word in "ab")
    before, changed, after = diff.compare(old, new)["rows"][1]["pieces"]
    assert changed == "b"
    assert len(before + after) < 1000


def test_an_image_is_served_sandboxed_and_can_be_revalidated(site):
    reply = site.page("image", path="ops/img/flow.png")
    assert reply.content == (site.docs / "ops/img/flow.png").read_bytes()
    assert reply.headers["Content-Type"] == "image/png"
    assert "sandbox" in reply.headers["Content-Security-Policy"]
    again = site.http.get(reply.url, headers={"If-None-Match": reply.headers["ETag"]})
    assert again.status_code == 304


@pytest.mark.parametrize("route", ["image", "render", "diff"])
@pytest.mark.parametrize(
    "path", ["key.pem", "page.html", ".git/a.png", ".git/a.md", "../up.png", "../up.md"]
)
def test_nothing_but_the_librarys_documents_and_images_is_served(site, route, path):
    site.put(path, "private")
    reply = site.page(route, path=path)
    assert (reply.status_code, reply.json()["code"]) == (404, "not_found")


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_an_image_that_links_out_of_the_library_is_refused(site):
    (site.docs / "link.png").symlink_to(site.put("../outside.png", "private"))
    assert site.page("image", path="link.png").json()["code"] == "unreadable"


@pytest.mark.parametrize("route", ["page/render", "page/diff", "page/image"])
def test_a_route_needs_a_token_that_covers_the_workspace(site, route):
    path = "ops/img/flow.png" if route == "page/image" else "ops/deploy.md"
    with requests.Session() as http:
        http.trust_env = False
        address = f"{site.url}/{route}?path={path}"
        codes = [
            http.get(address, auth=("", site.tokens.get(name, "wrong"))).status_code
            for name in ("stranger", "limited", "reader")
        ]
    assert codes == [401, 403, 200]


def test_the_page_has_a_strict_policy(site):
    policy = site.http.get(site.url).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert not re.search(r"unsafe|\*|http", policy)


def test_the_server_starts_without_the_rendering_libraries(tmp_path):
    script = "import sys, docs_search_server.web.serve; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], text=True, env=clean_env(tmp_path)
    ).split()
    assert "docs_search_server.web.page" in loaded
    assert not {"markdown_it", "pygments", "nh3"} & set(loaded)
