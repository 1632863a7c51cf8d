"""The contract's rules, read from rules.toml."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

LEVELS = ("core", "strict")


@dataclass(frozen=True)
class Rule:
    id: str
    text: str

    @property
    def tier(self) -> str:
        """A level, or the name of a feature."""
        return self.id.partition(".")[0]

    @property
    def keyword(self) -> str:
        """The first keyword in the text, which says whether a server may leave the rule out."""
        return str(re.findall("MUST|SHOULD|MAY", self.text)[0])


_TABLE = tomllib.loads(files(__package__).joinpath("rules.toml").read_text(encoding="utf-8"))
RULES = {name: Rule(name, text) for name, text in _TABLE.items()}


def rules_of(level: str) -> list[Rule]:
    """Those of the features are part of both levels."""
    return [rule for rule in RULES.values() if level == "strict" or rule.tier != "strict"]
