"""What a filing's title says: the kind of defect, and the things that it names."""

import re
from typing import NamedTuple


class Wording(NamedTuple):
    rule: str
    words: frozenset[str]
    subjects: frozenset[str]

    @property
    def subjects_in_order(self) -> list[str]:
        return sorted(self.subjects)

    def names_another_thing(self, other: "Wording") -> bool:
        return bool(self.subjects and other.subjects and self.subjects.isdisjoint(other.subjects))


def wording(title: str, rule: str | None) -> Wording:
    return Wording(rule or "", frozenset(re.findall(r"\w+", title.lower())), frozenset(re.findall(r"`(\w+)`", title)))


def likeness(one: Wording, other: Wording) -> float:
    return len(one.words & other.words) / max(len(one.words | other.words), 1)
