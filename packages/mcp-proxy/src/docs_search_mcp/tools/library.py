"""One call's view of the server: a workspace, within a time limit."""

from typing import NamedTuple

from ..client.api import EVERY_WORKSPACE, Api
from ..client.replies import Json
from ..deadline import Deadline
from ..errors import NoAnswer, UsageError

ONE_WORKSPACE = ("show", "upload", "delete", "history")


class Library(NamedTuple):
    api: Api
    features: frozenset[str]
    workspace: str | None
    deadline: Deadline

    def get(self, endpoint: str, **params: object) -> Json:
        return self.api.get(endpoint, self._scoped(endpoint, params), self.deadline)

    def post(self, endpoint: str, body: bytes, **params: object) -> Json:
        try:
            return self.api.post(endpoint, self._scoped(endpoint, params), body, self.deadline)
        except NoAnswer as failure:
            if not failure.delivered:
                raise NoAnswer(f"Nothing was changed. {failure}") from None
            raise NoAnswer(
                "The reply was lost, so the change may have happened. It was not sent again: "
                f"check with docs_read or docs_info before you repeat it.\n{failure}"
            ) from None

    def _scoped(self, endpoint: str, params: Json) -> Json:
        # Checked here too: a server without `all` would make a workspace of that name.
        if self.workspace == EVERY_WORKSPACE and endpoint in ONE_WORKSPACE:
            raise UsageError(
                "workspace=all 仅支持搜索/列表/统计 [all_not_allowed]\n"
                'It only searches, lists and counts. Name one workspace, or "." for the default.'
            )
        return params | {"ws": self.workspace}
