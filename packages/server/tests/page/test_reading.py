"""Searching and reading in a real browser."""

import json
import os
import re
import shlex
import subprocess
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler

import pytest

from harness import clean_env, command

FOUND = """() => {
  const [range] = CSS.highlights.get("found");
  const { top, bottom } = range.getBoundingClientRect();
  return [String(range), top > 0 && bottom < innerHeight];
}"""
HOSTILE = """\
# <img src=x onerror=alert(1)> title

<script>window.ran = 1</script>

<img src="{0}/raw.png" onerror="window.ran = 1" srcset="{0}/set.png 2x"> ![chart]({0}/md.png)

<iframe src="{0}/frame"></iframe><link rel="stylesheet" href="{0}/a.css"><base href="{0}/">

<meta http-equiv="refresh" content="0;url={0}/go"><style>@import "{0}/b.css";</style>

<div class="drop" id="main" style="background: url({0}/bg.png)">cover</div>

<svg onload="window.ran = 1"></svg><form action="{0}"><input autofocus onfocus="window.ran = 1">

<a href="javascript:window.ran = 1" ping="{0}/ping">raw link</a> [link](javascript:alert(1))

![drawing](drawing.svg) wombat
"""
DRAWING = """<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="window.ran = 1">
<script>window.ran = 1</script><image href="{0}/inner.png" width="9" height="9"/></svg>"""


def test_typing_searches_keys_open_the_match_and_back_returns(visit, expect):
    page = visit()
    page.keyboard.type("quokka.release")
    expect(page.locator(".exact .row mark")).to_have_text(["quokka.release"])
    expect(page).to_have_url(re.compile(r"\?q=quokka\.release$"))
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")

    expect(page.locator("h1")).to_have_text("Deploy guide")
    assert page.evaluate(FOUND) == ["quokka.release", True]
    expect(page.locator("pre .k").first).to_have_text("def")
    expect(page.locator("td[align=right]")).to_have_text("keep")
    expect(page.locator(".outline [aria-current]")).to_have_count(1)

    page.go_back()
    expect(page.locator(".exact .row")).to_be_focused()
    page.go_back()  # all the typing was one step
    expect(page.get_by_role("heading", name="Recent notes")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("")


def test_near_matches_are_set_apart_and_enter_opens_the_best(visit, expect):
    page = visit("?q=why+did+we+raise+the+connection+pool")
    expect(page.locator(".exact .row")).to_have_count(0)
    expect(page.locator(".near .row h3").first).to_have_text("Pool")
    expect(page.locator(".near .missing").first).to_contain_text("why")
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("article h1")).to_have_text("Pool")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_folders_and_workspaces_filter_and_the_address_holds_them(visit, expect, site):
    site.post("upload", "# Blue plan\n\nOne release.", filename="plan.md", ws="blue")
    page = visit("?q=release")
    titles = page.locator(".exact h3")
    expect(titles).to_have_count(3)
    expect(page.locator(".row", has_text="Alerts")).to_contain_text("【注意】")
    page.get_by_role("link", name="db", exact=True).click()
    expect(titles).to_have_text(["Pool"])
    page.reload()
    expect(titles).to_have_text(["Pool"])
    page.get_by_label("Workspace").select_option("all")
    expect(titles).to_have_count(4)
    page.locator(".row", has=page.locator(".badge")).click()
    expect(page.locator("article h1")).to_have_text("Blue plan")


def test_long_lists_have_pages(visit, expect, site):
    for number in range(25):
        site.put(f"many/{number}.md", "numbat")
    page = visit("?q=numbat")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("21–25 of 25")
    expect(page.locator(".row")).to_have_count(5)


def test_links_images_and_the_outline_work_under_a_path_prefix(visit, expect, site, listen):
    strays = []

    class StripsPrefix(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/team/docs/"):
                strays.append(self.path)
            upstream = HTTPConnection(site.url.removeprefix("http://"))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {key: value for key, value in self.headers.items() if key != "Host"}
            upstream.request(self.command, self.path.removeprefix("/team/docs"), body, headers)
            reply = upstream.getresponse()
            self.send_response_only(reply.status)
            for header in reply.getheaders():
                self.send_header(*header)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(reply.read())
            upstream.close()

        do_POST = do_GET

    url = f"{listen(StripsPrefix)}/team/docs"
    page = visit("?doc=ops/deploy.md", url=url)
    expect(page.get_by_alt_text("diagram")).to_have_js_property("naturalWidth", 1)
    page.get_by_role("link", name="the pool").click()
    expect(page.get_by_role("heading", name="Limits")).to_be_in_viewport()
    page.go_back()
    page.locator(".outline").get_by_text("Rolling back").click()
    expect(page.get_by_role("heading", name="Rolling back")).to_be_in_viewport()
    expect(page.locator(".outline [aria-current]")).to_have_text("Rolling back")
    page.go_back()
    expect(page.locator("h1")).to_be_in_viewport()
    page.get_by_role("link", name="all of db").click()
    expect(page.locator(".row h3")).to_have_text(["Pool"])

    page.get_by_role("button", name="New note").click()
    page.get_by_label("File name").fill("proxied")
    page.get_by_label("Text of the note").fill("# Through")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("article h1")).to_have_text("Through")
    page.get_by_role("button", name="Connect an agent").click()
    expect(page.locator("dialog pre").first).to_have_text(f"docs-search-install --url {url}")
    assert strays == []


def test_a_hit_deep_in_a_long_note_opens_its_part(visit, expect, site):
    lines = [f"Entry {number} {'text ' * 40}\n\n" for number in range(10_000)]
    site.put("diary.md", "".join([*lines[:7000], "A bilby came by.\n\n", *lines[7000:]]))
    page = visit("?q=bilby")
    page.locator(".exact .row").click()
    expect(page.locator(".pager").first).to_contain_text("Part 6 of 9")
    assert page.evaluate(FOUND) == ["bilby", True]
    page.get_by_role("link", name="Source").click()
    expect(page.locator("pre.source")).to_contain_text("A bilby came by.")


def test_hostile_markdown_and_svg_run_nothing_and_load_nothing(visit, expect, site, listen):
    asked = []

    class Outside(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)

        do_POST = do_GET

    outside = listen(Outside)
    site.put("hostile.md", HOSTILE.format(outside))
    site.put("drawing.svg", DRAWING.format(outside))
    page = visit("?q=wombat+<script>")
    expect(page.locator(".exact h3")).to_have_text("<img src=x onerror=alert(1)> title")
    page.locator(".exact .row").click()
    expect(page.locator("article")).to_contain_text("<script>window.ran = 1</script>")
    expect(page.get_by_role("link", name="chart")).to_have_attribute("href", f"{outside}/md.png")
    expect(page.get_by_alt_text("drawing")).to_have_js_property("naturalWidth", 9)
    expect(page.locator(".drop, #main")).to_have_count(0)
    page.get_by_text("raw link").click()
    assert page.evaluate("window.ran") is None

    tab = page.context.new_page()
    tab.goto(f"{site.url}/page/image?path=drawing.svg")
    assert tab.evaluate("[document.documentElement.tagName, window.ran]") == ["svg", None]
    assert asked == []


def test_a_wrong_path_offers_the_nearest_and_skipped_files_give_their_cause(visit, expect):
    page = visit("?doc=deploy.md")
    page.get_by_role("link", name="ops/deploy.md").click()
    expect(page.locator("h1")).to_have_text("Deploy guide")
    page.get_by_role("link", name="docs-search").click()
    page.get_by_role("link", name="Skipped files").click()
    expect(page.locator(".row")).to_contain_text([re.compile(r"legacy\.md.*not UTF-8")])


def test_the_page_follows_the_browsers_language_theme_and_width(visit, expect):
    phone = {"viewport": {"width": 340, "height": 700}, "is_mobile": True, "has_touch": True}
    page = visit("?q=连接", locale="zh-CN", color_scheme="dark", **phone)
    expect(page.get_by_role("heading", name="2 条结果")).to_be_visible()
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", colour))) < 60
    for address in ("", "?doc=ops/deploy.md", "?view=edit", "?doc=ops/deploy.md&view=history"):
        page.goto(f"{page.url.partition('?')[0]}{address}")
        page.wait_for_selector("main[aria-busy=false]")
        assert page.evaluate("document.documentElement.scrollWidth") == 340, address


def test_every_text_has_both_languages(visit):
    texts = visit().evaluate("import('./static/texts.js').then((module) => module.TEXTS)")
    for key, (english, chinese) in texts.items():
        assert re.search("[一-鿿]", chinese), key
        assert set(re.findall(r"{\w+}", english)) == set(re.findall(r"{\w+}", chinese)), key


def install_from(page, home, secret):
    """Runs the page's command on a terminal, answers its prompt, and gives Cursor's arguments."""
    pty = pytest.importorskip("pty", exc_type=ImportError)
    page.get_by_role("button", name="Connect an agent").first.click()
    program, *flags = shlex.split(page.locator("dialog pre").first.inner_text())
    (home / ".cursor").mkdir(parents=True)
    near, far = pty.openpty()
    with (
        open(near, "r+b", buffering=0) as terminal,
        subprocess.Popen(
            [command(program), *flags],
            env=clean_env(home),
            cwd=home,
            stdin=far,
            stdout=subprocess.PIPE,
            stderr=far,
            start_new_session=True,  # or it would ask on the terminal that runs the tests
        ) as installer,
    ):
        os.close(far)
        shown = b""
        while not shown.endswith(b": "):
            shown += terminal.read(1024)
        terminal.write(f"{secret}\n".encode())
        assert b"lists 5 tools" in installer.communicate(timeout=60)[0]
    config = (home / ".cursor/mcp.json").read_text(encoding="utf-8")
    assert secret not in config
    return json.loads(config)["mcpServers"]["docs-search"]["args"]


def test_the_install_command_connects_an_agent(visit, site, tmp_path):
    page = visit("?ws=blue", token="limited")
    arguments = install_from(page, tmp_path, site.tokens["limited"])
    assert arguments[:-1] == ["--url", site.url, "--workspace", "blue", "--token-file"]


def test_the_install_command_names_the_user_and_never_the_password(visit, expect, serve, tmp_path):
    server = serve("--user", "ops", "--password", "s3cret")
    url = server.url.replace("//", "//ops:s3cret@")
    page = visit("?ws=a+b;c", url=url, http_credentials=None)
    arguments = install_from(page, tmp_path / "agent", "s3cret")
    assert {"ops", "a b;c", "--password-file"} <= set(arguments)
    expect(page.locator("dialog pre").first).to_have_text(
        f'docs-search-install --url {server.url} --mcp-arg user=ops --mcp-arg "workspace=a b;c"'
    )
    page.keyboard.press("Escape")
    page.get_by_role("searchbox").fill("anything")
    expect(page.get_by_text("No document has all of these words")).to_be_visible()


def test_an_open_server_needs_no_sign_in_and_its_stop_is_explained(visit, expect, serve):
    server = serve()
    page = visit(url=server.url, http_credentials=None)
    expect(page.get_by_text("No documents here")).to_be_visible()
    server.stop()
    page.get_by_role("searchbox").fill("anything")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")


def test_a_bookmark_of_version_1_opens_the_page(visit, expect):
    page = visit("index.html?q=pager")
    page.locator(".exact .row").click()
    expect(page.locator("article h1")).to_have_text("Alerts")
