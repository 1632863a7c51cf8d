"""Over generated configs: install, replace and uninstall keep all other data and comments.

The results are read with json-five and ruamel.yaml, which the installer does not use.
"""

import json
import re
import tomllib

import json5
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from docs_search_installer.agents import AGENTS
from docs_search_installer.formats.document import Document
from docs_search_installer.formats.values import lookup, pruned, removed
from docs_search_installer.launch import Launch

CONFIGS = {agent.name: agent.user[0] for agent in AGENTS}
TRICKY = [*"a \"'\\/*#,:=[]{}-\t\n你é😀\x7f\x85\u2028", "//", "docs-search", "[mcp_servers]"]
texts = st.lists(st.sampled_from(TRICKY), max_size=5).map("".join)
scalars = st.booleans() | st.integers(-9, 999) | texts
keys = st.sampled_from(["a", "b-c", "d.e", "名", "f g", "command", "name"])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=4,
)
tables = st.dictionaries(keys, values, max_size=3)
servers = st.dictionaries(keys, tables, max_size=3)


class Writer:
    """Spells data in a randomly chosen style, with numbered comments."""

    def __init__(self, random):
        self.random, self.comments = random, 0
        self.unit = random.choice(["  ", "    "])

    def chance(self, odds=0.3):
        return self.random.random() < odds

    def note(self):
        self.comments += 1
        return f"note{self.comments}x \"quote, }} ] - it's"

    def scalar(self, value):
        text = json.dumps(value, ensure_ascii=False)
        return re.sub("[\x7f\x85\u2028]", lambda found: f"\\u{ord(found[0]):04x}", text)

    def hash_comment(self):
        return f"  # {self.note()}" if self.chance() else ""

    def between(self, margin=""):
        return self.random.choice([[], [], [""], [f"{margin}# {self.note()}"]])

    def inline(self, value, colon):
        if isinstance(value, list):
            return "[" + ", ".join(self.inline(item, colon) for item in value) + "]"
        if isinstance(value, dict):
            pairs = (self.scalar(k) + colon + self.inline(v, colon) for k, v in value.items())
            return "{" + ", ".join(pairs) + "}"
        return self.scalar(value)

    def jsonc(self, value, margin="\n"):
        if not isinstance(value, dict | list):
            return self.scalar(value)
        inner = margin + self.unit.replace("    ", "\t")
        tall = self.chance(0.7)

        def gap(then):
            comments = [f" /* {self.note()} */", f" // {self.note()}{then}"]
            return (self.random.choice(comments) if self.chance(0.2) else "") + then * tall

        is_object = isinstance(value, dict)
        pairs = value.items() if is_object else enumerate(value)
        text = ""
        for number, (key, item) in enumerate(pairs, 1):
            label = f"{self.scalar(key)}: " if is_object else ""
            text += gap(inner) + label + self.jsonc(item, inner)
            text += gap(inner) * self.chance(0.1) + "," * (number < len(value) or self.chance())
        opener, closer = "{}" if is_object else "[]"
        return opener + text + gap(margin) + closer

    def toml(self, table, route=()):
        lines, below = [], []
        for key, value in table.items():
            header = ".".join(map(self.scalar, (*route, key)))
            if isinstance(value, dict) and self.chance(0.7):
                below += [*self.between(), f"[{header}]{self.hash_comment()}"]
                below += self.toml(value, (*route, key))
            elif isinstance(value, list) and _all_tables(value) and self.chance(0.7):
                for item in value:
                    below += [*self.between(), f"[[{header}]]", *self.toml(item, (*route, key))]
            else:
                spelled = self.inline(value, " = ")
                if isinstance(value, list) and self.chance():
                    rows = (f"  {self.inline(v, ' = ')},{self.hash_comment()}\n" for v in value)
                    spelled = f"[\n{''.join(rows)}]"
                lines += [*self.between(), f"{self.scalar(key)} = {spelled}{self.hash_comment()}"]
        return lines + below

    def yaml(self, value, margin=""):
        lines = []
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            head = margin + (f"{self.scalar(key)}:" if isinstance(value, dict) else "-")
            lines += self.between(margin)
            if item and isinstance(item, dict | list) and self.chance(0.8):
                flush = isinstance(item, list) and isinstance(value, dict) and self.chance()
                lines += [
                    head + self.hash_comment(),
                    *self.yaml(item, margin + self.unit * (not flush)),
                ]
            else:
                lines.append(f"{head} {self.inline(item, ': ')}{self.hash_comment()}")
        return lines if value else [self.inline(value, "") + self.hash_comment()]

    def file(self, syntax, data):
        if syntax == "jsonc":
            text = f"// {self.note()}\n" * self.chance() + self.jsonc(data)
        else:
            text = "\n".join([*self.between(), *getattr(self, syntax)(data), *self.between()])
        text += "\n" * self.chance(0.8)
        return "\ufeff" * self.chance() + text.replace("\n", self.random.choice(["\n", "\r\n"]))


def _all_tables(items):
    return items and all(isinstance(item, dict) for item in items)


def holding(key, inner):
    """Other settings, before and after the list of servers if there is one."""
    middle = st.fixed_dictionaries({}, optional={key: inner})
    return st.builds(lambda a, b, c: a | b | c, tables, middle, tables)


patches = st.lists(holding("insert", st.lists(tables, max_size=2)), max_size=3)
READERS = {"jsonc": json5.loads, "toml": tomllib.loads, "yaml": YAML(typ="safe", pure=True).load}
CASES = {
    "cursor": ("jsonc", holding("mcpServers", servers)),
    "zcode": ("jsonc", holding("mcp", holding("servers", servers))),
    "codex": ("toml", holding("mcp_servers", servers)),
    "reasonix": ("toml", holding("plugins", st.lists(tables, max_size=2))),
    "goose": ("yaml", holding("extensions", servers)),
    "dsh": ("yaml", patches),
}


def comments(text):
    return re.findall(r"note\d+x \"quote, \} \] - it's", text)


def without_name_clash(data):
    return "'name': 'docs-search'" not in repr(data)


@pytest.mark.parametrize("agent", CASES)
@settings(
    max_examples=100,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.data(), st.randoms(use_true_random=True), texts)
def test_install_replace_and_uninstall_keep_everything_else(agent, draw, random, folder):
    (syntax, strategy), config = CASES[agent], CONFIGS[agent]
    shape, data = config.shape, draw.draw(strategy.filter(without_name_clash))
    original = Writer(random).file(syntax, data)
    document = Document(config.syntax, original)

    def reread():
        text = document.text
        assert comments(text) == comments(original)
        assert text.startswith("\ufeff") == original.startswith("\ufeff")
        if "\r\n" in original:
            assert not re.search(r"(?<!\r)\n", text)
        return READERS[syntax](text.removeprefix("\ufeff"))

    shape.add(document, shape.new(Launch(("docs-search-mcp", "--url", "old"))))
    (route,) = shape.find(reread())
    wanted = Launch(("/bin/docs-search-mcp", "--dir", folder), {"DOCS_SEARCH_HOME": folder})
    document.update(route, shape.pointed_at(wanted, lookup(document.data, route)))
    installed = reread()
    assert shape.read(lookup(installed, route)) == wanted
    assert pruned(removed(installed, route), route) == pruned(data, route)

    shape.remove(document, route)
    assert pruned(reread(), shape.container) == pruned(data, shape.container)
    if lookup(data, shape.container) and syntax != "jsonc":
        assert document.text == original
    elif lookup(data, shape.container):
        assert "".join(document.text.split()) == "".join(original.split())
