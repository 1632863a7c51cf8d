"""The docs-search server and command line."""

VERSION = "2.1.0"
# The optional parts of docs/SERVER-CONTRACT.md that this server always offers.
FEATURES = (
    "closest",
    "paging",
    "sections",
    "append",
    "revisions",
    "history",
    "skipped",
    "changes",
    "editing",
    "links",
    "tree",
    "best",
    "filters",
)


def features(*, meaning: bool) -> tuple[str, ...]:
    return (*FEATURES, "meaning") if meaning else FEATURES
