"""Describes a tool's arguments, and checks what a model sent against that."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import UsageError
from ..text import one_line

Arguments = dict[str, Any]

LARGEST_NUMBER = 10**9
_ABSENT = (None, "")


class Argument(NamedTuple):
    name: str
    description: str
    type: str = "string"
    required: bool = False
    feature: str | None = None
    """The server feature without which it is neither offered nor accepted."""
    choices: Mapping[str, str | None] = {}
    """Each allowed value, with the feature that it needs."""
    trimmed: bool = False

    def schema(self, features: frozenset[str]) -> dict[str, Any]:
        # Type, description and enum are the only keywords that every model vendor accepts.
        schema: dict[str, Any] = {"type": self.type, "description": self.description}
        if self.choices:
            schema["enum"] = [key for key, needs in self.choices.items() if has(features, needs)]
        return schema

    def convert(self, value: object) -> object:
        """Models often quote numbers and booleans, and leave the quotes off numeric text."""
        if self.type == "integer":
            if number := re.fullmatch(r"(-?[0-9]{1,30})(\.0*)?", str(value).strip()):
                return max(0, min(int(number[1]), LARGEST_NUMBER))
        elif self.type == "boolean":
            if (word := str(value).lower()) in ("true", "false", "1", "0"):
                return word in ("true", "1")
        elif type(value) in (str, int):
            return self._text(str(value).strip() if self.trimmed else str(value))
        raise UsageError(f"{self.name} must be of type {self.type}, not {one_line(value, 60)}.")

    def _text(self, text: str) -> str:
        if self.choices and text not in self.choices:
            allowed = ", ".join(self.choices)
            raise UsageError(f"{self.name} must be one of {allowed}, not {one_line(text, 60)}.")
        try:
            text.encode()
        except UnicodeError:
            raise UsageError(f"{self.name} is not valid Unicode (a lone surrogate).") from None
        return text


def has(features: frozenset[str], feature: str | None) -> bool:
    return feature is None or feature in features


def unknown_arguments(known: Mapping[str, Argument], sent: Arguments) -> str:
    names = [name for name, value in sent.items() if name not in known and value not in _ABSENT]
    return one_line(", ".join(names), 40)


def check_arguments(known: Mapping[str, Argument], sent: Arguments) -> Arguments:
    """Drops null, empty, zero and false, which strict models send for what they leave out."""
    checked = {}
    for name, value in sent.items():
        if name in known and value not in _ABSENT and (converted := known[name].convert(value)):
            checked[name] = converted
    for name, argument in known.items():
        if argument.required and name not in checked:
            hint = " (请输入关键词)" if name == "query" else ""
            raise UsageError(f"{name} is required and must not be empty{hint}.")
    return checked


def features_needed(known: Mapping[str, Argument], checked: Arguments) -> dict[str, str]:
    """The server features that a call depends on, each with the argument that asks for it."""
    needed = {}
    for name, value in checked.items():
        if feature := known[name].feature:
            needed[feature] = name
        elif feature := known[name].choices.get(value):
            needed[feature] = f"{name}={value}"
    return needed
