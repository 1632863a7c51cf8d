"""Gets vectors from a server that speaks OpenAI's embeddings API, as Ollama and llama.cpp do."""

from collections.abc import Sequence

import numpy as np
import requests

from .embedder import EmbeddingError, Floats, habits_of
from .options import MeaningOptions

_QUERY_SECONDS = 2
_BATCH_SECONDS = 120
# How servers refuse too many texts or too long a one. llama.cpp says 500.
_MAYBE_TOO_LARGE = (400, 413, 422, 500)
_SHORTEST_CUT_CHARS = 60  # A text this short is not refused for its length.
# It is no user's text, so a server's complaint about it can be shown.
_HARMLESS_TEXT = "hello"
_MAX_MESSAGE_CHARS = 200


class _Refused(EmbeddingError):
    """The server may take a smaller request."""


class Endpoint:
    """Safe across threads. The caller tries again after a failure."""

    def __init__(self, options: MeaningOptions) -> None:
        self._options = options
        self._habits = habits_of(options.model)
        self._session = requests.Session()
        if options.key:
            self._session.auth = self._with_key

    def passages(self, texts: Sequence[str]) -> Floats:
        return self._in_parts(
            [self._habits.passage_prefix + text for text in texts], _BATCH_SECONDS
        )

    def query(self, text: str) -> Floats:
        return np.asarray(self._in_parts([self._habits.query_prefix + text], _QUERY_SECONDS)[0])

    def _in_parts(self, texts: list[str], seconds: float) -> Floats:
        """Limits differ from server to server, so a refused request is halved until it passes."""
        try:
            return self._post(texts, seconds)
        except _Refused:
            if len(texts) > 1:
                half = len(texts) // 2
                halves = (texts[:half], texts[half:])
                return np.concatenate([self._in_parts(each, seconds) for each in halves])
        # If this fails too, the fault is the server's and not the text's.
        shape = self._post([_HARMLESS_TEXT], seconds).shape
        text = texts[0]
        while True:
            try:
                return self._post([text], seconds)
            except _Refused:
                if len(text) <= _SHORTEST_CUT_CHARS:
                    # One passage must not hold up the rest. Zeros are near to nothing.
                    return np.zeros(shape, np.float32)
                text = text[: len(text) // 2]

    def _post(self, texts: list[str], seconds: float) -> Floats:
        body = {"model": self._options.model, "input": texts, "encoding_format": "float"}
        try:
            # A redirect would send the text to a server that the user never named.
            reply = self._session.post(
                self._options.url, json=body, timeout=seconds, allow_redirects=False
            )
        except requests.RequestException as error:
            # The exception's own text has the address, which may hold a secret.
            cause = f"The embeddings endpoint did not answer ({type(error).__name__})."
            raise EmbeddingError(cause) from None
        if reply.status_code != requests.codes.ok:
            raise self._failure(reply, quote=texts == [_HARMLESS_TEXT])
        try:
            rows = sorted(reply.json()["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], dtype=np.float32)
        except (ValueError, KeyError, TypeError, AttributeError):
            vectors = np.zeros(0, np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise EmbeddingError("The embeddings endpoint did not give a vector for each text.")
        return vectors

    def _failure(self, reply: requests.Response, *, quote: bool) -> EmbeddingError:
        """A server's message may repeat its input or the key, so few are safe to quote."""
        status = reply.status_code
        cause = f"The embeddings endpoint answered {status}."
        if status in (requests.codes.unauthorized, requests.codes.forbidden):
            cause += " Check its key."
        elif status == requests.codes.not_found:
            cause += " Check its address, and name one of its models with --meaning."
        elif quote:
            message = reply.text.replace(self._options.key, "") if self._options.key else reply.text
            cause += f" It said: {message[:_MAX_MESSAGE_CHARS]!r}"
        if (wait := reply.headers.get("Retry-After", "")).isdecimal():
            return EmbeddingError(cause, int(wait))
        return _Refused(cause) if status in _MAYBE_TOO_LARGE else EmbeddingError(cause)

    def _with_key(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth` and not as a header, which an entry in `.netrc` would replace."""
        request.headers["Authorization"] = f"Bearer {self._options.key}"
        return request
