"""Telling prose from the code, markup and names that documents also hold."""

import re

_DOCUMENT = re.compile(r"\.(md|markdown|rst)$|(^|/)(readme|install|contributing)(\.txt)?$|(^|/)docs?/.*\.txt$", re.I)
_NOT_PROSE = re.compile(
    r"""\A\ufeff?(---|\+\+\+)\r?\n(?s:.*?)^\1          # front matter
    | ^[ \t>]*(?:[-*+]\ |\d+\.\ )?(`{3,}|~{3,}(?!~*\r?\n\r?\n))(?s:.*?)(?:^[ \t>]*\2|\Z)   # a fenced block
    | ^([ \t]*)(?:\.\.\ |[^\n]*::[ \t]*\r?$)[^\n]*      # a directive or a literal block
        (?:\n(?:\3[ \t][^\n]*|[ \t]*\r?$))*
    | ^(?:\ {4}|\t|[ \t]*(?:>>>|\$)\ )[^\n]*            # indented code, or a session
    | <(pre|code|script|style|kbd|tt)\b(?s:.*?)</\4> | <!--(?s:.*?)--> | </?[A-Za-z][^<>]*>
    | (`+)(?:[^\n]|\n(?![ \t]*\r?\n))+?\5              # a span, within one paragraph
    | \]\([^)\n]*\) | \]\[[^\]\n]*\] | ^\[[^\]\n]*\]: | \{[{%][^\n]*?[%}]\}""",
    re.MULTILINE | re.VERBOSE,
)
_PLAIN_WORD = re.compile(r"[(\[*]*[a-z]+(?:-[a-z]+)*(?:['’]s)?[)\]*.,;:!?]*")
"""A whole token. It has no capital, digit, quote, `_`, `/` or `@`."""
_ENGLISH = re.compile(r"\b(?:the|and|of|to|is|that|with|for|you|this)\b")
_FOREIGN = re.compile(r"\b(?:de|la|le|les|des|une|est|der|das|und|ist|el|los|que|para|não|di|che|het|een|och|yang)\b")


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path))


def is_english(text: str) -> bool:
    """In a translation, a spelling checker finds words to spoil."""
    return len(_ENGLISH.findall(text)) >= len(_FOREIGN.findall(text))


def prose_lines(text: str) -> list[str]:
    """The lines of `text`, with all that is not prose blanked out in place."""
    return _NOT_PROSE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text).split("\n")


def is_plain_word(line: str, start: int, word: str) -> bool:
    """Whether `word` at `start` is an ordinary lower-case word, not part of a name, a path or a quotation."""
    end = start + len(word)
    before, after = re.split(r"\s", line[:start])[-1], re.split(r"\s", line[end:], maxsplit=1)[0]
    whole = not before[-1:].isalpha() and not after[:1].isalpha()
    return line[start:end] == word and whole and bool(_PLAIN_WORD.fullmatch(before + word + after))
