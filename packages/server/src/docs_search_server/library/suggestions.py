"""Guesses which documents a path that names none was meant to name."""

from ..storage.tree import SUFFIXES

_MAX_SUGGESTIONS = 5
_MAX_CANDIDATES = 50
_SHORTEST_PART = 3  # a shorter name is part of too many others
# Likeness runs from 0 to 100.
_MIN_LIKENESS = 70
_BONUS_FOR_CONTAINING = 20
_BONUS_FOR_SAME_NAME = 40


def nearest_paths(wanted: str, paths: list[str]) -> list[str]:
    """What is in the folder of that name, else the paths with the most alike file names."""
    from rapidfuzz import fuzz, process  # It is slow to import, and seldom needed.

    folder = f"{wanted.rstrip('/')}/"
    if inside := sorted(path for path in paths if path.startswith(folder)):
        return inside[:_MAX_SUGGESTIONS]

    name, stems = _stem(wanted), {path: _stem(path) for path in sorted(paths)}
    alike = process.extract(
        name, stems, scorer=fuzz.ratio, score_cutoff=_MIN_LIKENESS, limit=_MAX_CANDIDATES
    )
    near = {path for _, _, path in alike}
    if len(name) >= _SHORTEST_PART:
        near.update(path for path, stem in stems.items() if name in stem)

    def likeness(path: str) -> float:
        score = fuzz.ratio(wanted.lower(), path.lower())
        if name in stems[path]:
            score += _BONUS_FOR_CONTAINING
        if name == stems[path]:
            score += _BONUS_FOR_SAME_NAME
        return score

    return sorted(near, key=lambda path: (-likeness(path), path))[:_MAX_SUGGESTIONS]


def _stem(path: str) -> str:
    name = path.lower().replace("\\", "/").rpartition("/")[2]
    return name.rpartition(".")[0] if name.endswith(SUFFIXES) else name
