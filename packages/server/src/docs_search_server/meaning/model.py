"""An embedder together with what it takes to judge its numbers.

Models differ: unrelated texts have a cosine near 0.1 in one and near 0.7 in another. So each is
measured once on a few fixed texts, and search then works in *nearness*: 0 for unrelated texts, and
1 for the same text. No library's text goes into that, so none affects another's results.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .embedder import Embedder, EmbeddingError, Floats
from .options import MeaningOptions
from .store import Store

# A vector in 8 bits takes a quarter of the memory, and its cosines move by about 0.001.
Vector: TypeAlias = NDArray[np.int8]

_PROBE = "The nightly backup of the billing database is kept for thirty days. 备份保留三十天。"
# Two models are the same if they have one name and agree this well on the probe.
_SAME_MODEL_COSINE = 0.99
_UNRELATED_QUERIES = ("when do swallows migrate", "price of a piano lesson", "怎样修理自行车的链条")
_UNRELATED_PASSAGES = (
    "Tenants must give two months' notice in writing before they leave the flat.",
    "Knead the dough for ten minutes, cover it, and let it rise in a warm place.",
    "The compiler reports an error when a variable is read before it has a value.",
    "这座火山上一次喷发是在三百年前，如今山脚下种满了茶树。",
)
# A model gives even these a vector, and some passage is always the nearest to it.
_GIBBERISH = (
    "qwxzv",
    "kjhgf dsplm",
    "xkcdq wrtpz vbnmq",
    "aoeui zxcv",
    "blorf snarg",
    "fjd7ks2la",
    "龘靐齉爩",
    "囧槑烎兲",
)
# Nearness divides by one minus the baseline, which must stay well above zero.
_HIGHEST_BASELINE = 0.9


class Model(NamedTuple):
    id: int  # In the store.
    probe: bytes  # Its stored vector for a fixed text, which identifies it.
    embedder: Embedder
    baseline: float  # The cosine of unrelated texts.
    gibberish: Floats  # A unit vector on each row.

    @property
    def dimensions(self) -> int:
        return int(self.gibberish.shape[1])

    def passages(self, texts: list[str]) -> Vector:
        return self._checked(self.embedder.passages(texts))

    def query(self, text: str) -> Vector:
        return self._checked(self.embedder.query(text))

    def nearness(self, cosines: Floats) -> Floats:
        return (cosines - np.float32(self.baseline)) / np.float32(1 - self.baseline)

    def noise(self, vectors: Vector) -> Floats:
        """How near each vector is to gibberish. A match must be nearer than that."""
        return self.nearness((unit(vectors) @ self.gibberish.T).max(axis=-1))

    def _checked(self, vectors: Floats) -> Vector:
        if vectors.shape[-1] != self.dimensions:
            raise EmbeddingError("The model's vectors have changed their length.")
        return _quantized(vectors)


def embedder_for(options: MeaningOptions) -> Embedder:
    """Imports only what this kind needs."""
    if options.url:
        from .endpoint import Endpoint

        return Endpoint(options)
    from .local import LocalModel

    return LocalModel(options.model)


def recognised(embedder: Embedder, name: str, store: Store) -> Model:
    """Tells models apart by what they do, since another may take over a name or an address."""
    probe = _quantized(embedder.passages([_PROBE])[0])
    if not probe.any():
        raise EmbeddingError("The model gives no usable vectors.")
    if not (model := _stored(embedder, name, probe, store)):
        store.add_model(name, probe.tobytes(), _calibration(embedder).tobytes())
        # Two processes may add it at once, and both must then take the first.
        model = _stored(embedder, name, probe, store)
    assert model
    return model


def unit(vectors: Vector | Floats) -> Floats:
    floats = vectors.astype(np.float32)
    lengths = np.linalg.norm(floats, axis=-1, keepdims=True)
    return np.asarray(floats / np.where(lengths, lengths, 1), np.float32)


def _stored(embedder: Embedder, name: str, probe: Vector, store: Store) -> Model | None:
    for stored in store.models(name):
        known = np.frombuffer(stored.probe, np.int8)
        if known.size == probe.size and unit(known) @ unit(probe) >= _SAME_MODEL_COSINE:
            numbers = np.frombuffer(stored.calibration, np.float32)
            gibberish = numbers[1:].reshape(-1, probe.size)
            return Model(stored.id, stored.probe, embedder, float(numbers[0]), gibberish)
    return None


def _calibration(embedder: Embedder) -> Floats:
    """The baseline, and then the vectors of the gibberish."""

    def queries(texts: tuple[str, ...]) -> Floats:
        return unit(_quantized(np.stack([embedder.query(text) for text in texts])))

    passages = unit(_quantized(embedder.passages(_UNRELATED_PASSAGES)))
    baseline = min(float((queries(_UNRELATED_QUERIES) @ passages.T).mean()), _HIGHEST_BASELINE)
    return np.append(np.float32(baseline), queries(_GIBBERISH))


def _quantized(vectors: Floats) -> Vector:
    """Each vector is scaled by itself to fill 8 bits, which a cosine does not notice."""
    finite = np.nan_to_num(vectors, posinf=0, neginf=0)
    largest = np.abs(finite).max(axis=-1, keepdims=True)
    scaled = finite / np.where(largest, largest, 1) * np.iinfo(np.int8).max
    return np.asarray(np.rint(scaled), np.int8)
