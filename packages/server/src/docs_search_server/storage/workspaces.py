"""Finds the trees that a request is about, within what its credential allows."""

import os
from collections.abc import Iterable

from ..errors import DocsSearchError
from ..models import ALL, DEFAULT_LIBRARY, Access, Scope, is_utf8
from .names import objection_to_new, workspace_name
from .settings import Settings
from .spelling import caseless, real_name
from .tree import DocumentTree

MAX_WORKSPACES = 2000
_MAX_SIMILAR = 5
_SIMILAR_RATIO = 0.75  # of the characters that two names share; "team-a" and "team_a" have 0.83


class Workspaces:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = settings.workspaces
        # Only what exists is remembered, since a request can name anything. The default library
        # always exists, even before its folder is made.
        self._trees = {"": self._new("")}

    def names(self, access: Access) -> list[str]:
        try:
            listed = os.listdir(self._folder)
        except FileNotFoundError:
            return []
        return sorted(name for name in filter(access.allows, listed) if self._exists(name))

    def similar(self, name: str, access: Access) -> list[str]:
        """The other workspaces that someone who typed `name` may have meant, the nearest first."""
        from difflib import SequenceMatcher  # Only a new workspace needs it.

        def likeness(other: str) -> float:
            return SequenceMatcher(None, caseless(name), caseless(other)).ratio()

        others = [other for other in self.names(access) if other != name]
        alike = [other for other in others if likeness(other) >= _SIMILAR_RATIO]
        return sorted(alike, key=likeness, reverse=True)[:_MAX_SIMILAR]

    def to_read(self, scope: Scope, indexed: Iterable[str]) -> list[DocumentTree]:
        """A workspace that is gone but `indexed` is included, so that the index forgets it."""
        if ALL not in (scope.workspace, *scope.also):
            also = ("" if name == DEFAULT_LIBRARY else name for name in scope.also)
            named = (self.one(Scope(name, scope.access)) for name in {scope.workspace, *also})
            # `one` remembers a tree only if its workspace exists.
            existing = {tree.name: tree for tree in named if tree is self._trees.get(tree.name)}
            return [existing[name] for name in sorted(existing)]
        if scope.access.allows(""):
            self._trees[""].check_present()
        names = {"", *indexed, *self.names(scope.access)}
        return [self._tree(name) for name in sorted(names) if scope.access.allows(name)]

    def one(self, scope: Scope) -> DocumentTree:
        """The tree of the scope's own workspace, which need not exist yet."""
        name = self._allowed(scope)
        if not self._exists(name):
            return self._new(name)
        tree = self._tree(name)
        # Removing a workspace's whole folder deletes it, and its name can be used again.
        if name and not os.path.isdir(os.path.dirname(tree.root)):
            tree.forget_root()
        tree.check_present()
        return tree

    def to_write(self, scope: Scope) -> DocumentTree:
        if scope.access.read_only:
            raise DocsSearchError("read_only", "This server, or this token, can only read.")
        return self.one(scope)

    def check_room(self, tree: DocumentTree) -> None:
        """Fails if `tree` would be a new workspace, and cannot be made."""
        if tree.name and not os.path.isdir(tree.root):
            if objection := objection_to_new(tree.name):
                raise DocsSearchError("bad_workspace", objection)
            if len(self.names(Access())) >= MAX_WORKSPACES:
                detail = f"A server holds at most {MAX_WORKSPACES:,} workspaces. Use one of them."
                raise DocsSearchError("too_many_workspaces", detail)

    def _allowed(self, scope: Scope) -> str:
        """The real name of the scope's workspace, which is the name that a token must have."""
        if scope.spanning:
            detail = "`all` is for search, list and stats. Name the document's own workspace."
            raise DocsSearchError("all_not_allowed", detail)
        name = workspace_name(scope.workspace)
        if name:
            name = self._real_name(name)
        if not scope.access.allows(name):
            allowed = sorted(
                each or "the default library" for each in scope.access.workspaces or ()
            )
            detail = f"This token can use only: {', '.join(allowed)}. Name one as the workspace."
            raise DocsSearchError("forbidden_workspace", detail)
        return name

    def _real_name(self, name: str) -> str:
        """Where the disk takes `Team` for `team`, they are one workspace."""
        real = real_name(self._folder, name)
        if real is None and os.path.lexists(os.path.join(self._folder, name)):
            real = real_name(self._folder, name)  # Another request may have just made it.
            if real is None:  # It is an alias, such as an 8.3 name.
                raise DocsSearchError("bad_workspace", "Give the workspace's full name.")
        return real or name

    def _exists(self, name: str) -> bool:
        return name in self._trees or (is_utf8(name) and os.path.isdir(self._root(name)))

    def _root(self, name: str) -> str:
        return os.path.join(self._folder, name, "docs") if name else self._settings.docs

    def _tree(self, name: str) -> DocumentTree:
        return self._trees.get(name) or self._trees.setdefault(name, self._new(name))

    def _new(self, name: str) -> DocumentTree:
        follow_links = self._settings.follow_links
        return DocumentTree(name, self._root(name), self._folder, follow_links=follow_links)
