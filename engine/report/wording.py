"""What a filing's title says: the kind of defect, and the things that it names."""

import keyword
import re
from functools import lru_cache
from typing import NamedTuple

from engine.report.vocabulary import FILLER, QUALIFIERS, SYNONYMS

_LONGEST_TITLE = 400
_ADVICE = re.compile(r"(?:[;,.]| -) +(?:consider|use|instead|replace|either|remove)\b.*", re.IGNORECASE | re.DOTALL)
_NAME = re.compile(
    r"(?<!\w)[`'\"][\w.]*?(\w+)(?:\(\))?[`'\"](?!\w)"  # quoted
    r"|\b(?:\w+\.)*(\w*_\w*|[a-z]+[A-Z]\w*|\w+(?=\(\)))"  # snake_case, camelCase or a call()
)
_SNIPPET = re.compile(r"(?<!\w)([`'])([^`' ]+ .*?)\1(?!\w)")
_LINE_NUMBERS = re.compile(r"\blines? \d+(?:[-–]\d+)?|(?<=[a-z]):\d+(?::\d+)?\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d]\w*")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")
_NUMBERED_RULE = re.compile(r"([A-Z]+)-?(\d+)")
_SAME_NUMBERING = {"PLC": "C", "PLE": "E", "PLR": "R", "PLW": "W"}
"""ruff keeps pylint's numbers under these prefixes, as it keeps bandit's under S."""
_KIND_WEIGHT = 3
_SHARED_NAME_BONUS = 0.2
_DISAGREEMENT = 0.5
"""What is left of the likeness when each title says something of the defect that the other does not."""


class Wording(NamedTuple):
    claim: str
    rule: str
    code: tuple[str, str] | None
    """A numbered rule's family and number, the same whichever tool applied it."""
    kinds: frozenset[str]
    """Words of the vocabulary, each as its group's first."""
    others: frozenset[str]
    names: frozenset[str]
    """The identifiers that it is about."""
    mentions: frozenset[str]
    """Every word, as written."""
    numbers: frozenset[str]

    def contradicts(self, other: "Wording") -> bool:
        """Two rules of one tool, or different names or numbers, are two defects."""
        if self.numbers and other.numbers and self.numbers.isdisjoint(other.numbers):
            return True
        if self.code and other.code and self.code[0] == other.code[0] and self.code != other.code:
            return True
        return bool(self.names and other.names) and not self.shares_a_name(other)

    def shares_a_name(self, other: "Wording") -> bool:
        return not (self.names.isdisjoint(other.mentions) and other.names.isdisjoint(self.mentions))


def without_line_numbers(title: str) -> str:
    """Titles such as "redefinition of x from line 12" change when lines move."""
    return " ".join(_LINE_NUMBERS.sub("", title).split())


def wording(title: str, rule: str | None) -> Wording:
    """Advice on the remedy is left out, and a rule's name counts if it is made of words."""
    claim = _ADVICE.sub("", without_line_numbers(title[:_LONGEST_TITLE]))
    code = _code(rule or "")
    names = {name for found in _NAME.findall(claim) if (name := "".join(found)) and not keyword.iskeyword(name)}
    words = _WORD.findall(claim)
    kinds, others = _terms([word for word in words if word not in names])
    others -= {_stem(word) for snippet in _SNIPPET.findall(claim) for word in _WORD.findall(snippet[1])}
    if not names and len(others) == 1:  # as in "Unused import os"
        names = {word for word in words if _stem(word) in others}
    rule_kinds, _ = _terms([] if code else _WORD.findall((rule or "").replace("_", " ")))
    return Wording(
        claim=claim.casefold(),
        rule=rule or "",
        code=code,
        kinds=kinds | rule_kinds,
        others=others,
        names=frozenset(map(str.casefold, names)),
        mentions=frozenset(map(str.casefold, words)),
        numbers=frozenset(re.findall(r"\b\d+\b", claim)),
    )


def likeness(one: Wording, other: Wording) -> float:
    """From 0, for nothing in common, to about 1. A shared name alone makes no likeness."""
    if one.claim == other.claim or (one.code and one.code == other.code):
        return 1
    names = {_stem(name) for name in (one.names | other.names) & one.mentions & other.mentions}
    mine, theirs = (_weighed(side, names, facing) for side, facing in ((one, other), (other, one)))
    shared = sum(weight for term, weight in mine.items() if term in theirs)
    if not shared:
        return 0
    shorter, longer = sorted((sum(mine.values()), sum(theirs.values())))
    alike = (shared / shorter + shared / longer) / 2 + _SHARED_NAME_BONUS * one.shares_a_name(other)
    disagree = (one.kinds - theirs.keys() - _QUALIFIERS) and (other.kinds - mine.keys() - _QUALIFIERS)
    return alike * _DISAGREEMENT if disagree else alike


def _weighed(side: Wording, names: set[str], facing: Wording) -> dict[str, int]:
    """One tool quotes `eval` as a name where another says it as a word."""
    quoted = {kind for name in side.names if (kind := _KINDS.get((_stem(name),))) and kind in facing.kinds}
    kinds = {kind: 1 if kind in _QUALIFIERS else _KIND_WEIGHT for kind in side.kinds | quoted}
    return dict.fromkeys(side.others - names, 1) | kinds


def _code(rule: str) -> tuple[str, str] | None:
    if not (numbered := _NUMBERED_RULE.fullmatch(rule.upper())):
        return None
    family, number = numbered.groups()
    from_bandit = family == "B" and number[0] not in "09"  # bugbear has the rest
    return "S" if from_bandit else _SAME_NUMBERING.get(family, family), number


def _terms(words: list[str]) -> tuple[frozenset[str], frozenset[str]]:
    """The kinds among `words`, the longest phrase first; and the other words that mean something."""
    stems = tuple(map(_stem, words))
    kinds, others = set(), set()
    start = 0
    while start < len(stems):
        phrase = next((p for p in _PHRASES.get(stems[start], ()) if stems[start : start + len(p)] == p), None)
        if phrase:
            kinds.add(_KINDS[phrase])
        elif stems[start] not in _FILLER:
            others.add(stems[start])
        start += len(phrase) if phrase else 1
    return frozenset(kinds), frozenset(others)


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    return re.sub(r"([^\Ws])\1$", r"\1", _ENDING.sub("", word.casefold()))


def _by_first_word(phrases: list[tuple[str, ...]]) -> dict[str, list[tuple[str, ...]]]:
    index: dict[str, list[tuple[str, ...]]] = {}
    for phrase in sorted(phrases, key=len, reverse=True):
        index.setdefault(phrase[0], []).append(phrase)
    return index


_FILLER = frozenset(map(_stem, FILLER.split()))
_GROUPS = [group.split(", ") for group in SYNONYMS + QUALIFIERS]
_KINDS = {tuple(map(_stem, phrase.split())): group[0] for group in _GROUPS for phrase in group}
_QUALIFIERS = frozenset(group[0] for group in _GROUPS[len(SYNONYMS) :])
_PHRASES = _by_first_word(list(_KINDS))
