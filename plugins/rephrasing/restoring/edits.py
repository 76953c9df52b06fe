"""Small edits that keep a text's meaning: where each can be made, and the text that results."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import yaml

#: In place of a replacement, these say that a word goes, and of which kind it is.
ADVERB, ADJECTIVE, OPENER = "(adverb)", "(adjective)", "(opener)"

_WORD = re.compile(r"\w+(?:['’-]\w+)*")
# Quotations, code, links, addresses, handles and tags are not the rephraser's words to begin with.
_VERBATIM = re.compile(
    r'"[^"\n]{0,500}"|“[^”\n]{0,500}”|`[^`]{0,500}`|(?<!\S)\S*?(?:[@#/\\_=<]|\w\.\w)\S*'
)
_NEGATION = re.compile(
    r"\b(?:not?|never|nor|neither|none|nothing|cannot|without|hardly|barely|scarcely|few|little"
    r"|lack\w*|fail\w*|far from|anything but|less|least)\b|n['’]t\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.,;:!?\n]")
_SENTENCE_START = re.compile(r"(?:^|[.!?]\s|\n)\s*$")
_DETERMINERS = {"a", "an", "the", "its", "their", "our", "his", "her", "my", "your"}
_BEFORE_NOUN = _DETERMINERS | {
    *["this", "these", "those", "some", "of", "with", "for", "through", "into"],
    *["provide", "provides", "offers"],
}
_DEGREE = {"more", "most", "very", "so", "too", "as", "how", "quite"}
_CONJUNCTIONS = {"and", "or", "but", "yet"}
_NO_NOUN = {
    *_BEFORE_NOUN,
    *_DEGREE,
    *_CONJUNCTIONS,
    *["to", "in", "on", "at", "by", "from", "that", "which", "than", "is", "are", "was", "were"],
    *["one", "ones", "enough", "about", "between", "if", "when", "because", "it", "has", "have"],
    *["thing", "things", "way", "time", "job", "choice", "option", "experience", "role", "part"],
    *["amount", "number", "place", "manner"],
}
_ARTICLE = re.compile(r"\b([Aa])n? $")
_VOWEL_SOUND = re.compile(r"(?!uni|us[eu]|eu|one\b|once)[aeiou]|hour|honest|honor|heir", re.I)
_LONGEST = 5


class Edit(NamedTuple):
    start: int
    end: int
    new: str
    #: Its entry in the table of edits.
    phrase: str
    replacement: str


def _forms(verb: str, irregular: Mapping[str, Sequence[Any]]) -> list[str | None]:
    if verb in irregular:
        return [verb, *irregular[verb]]
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", verb)
    third = stem + ("es" if re.search(r"(s|sh|ch)$", verb) else "s")
    return [verb, third, stem.removesuffix("e") + "ed", verb.removesuffix("e") + "ing"]


@cache
def _written() -> Any:
    return yaml.safe_load(files(__package__).joinpath("edits.yaml").read_text(encoding="utf-8"))


@cache
def _verbs() -> set[str | None]:
    entries = _written()["verbs"].split(", ")
    return {form for entry in entries for form in _forms(entry.partition("=")[0], {})}


@cache
def _idioms() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_written()['idioms'].strip().replace(', ', '|')})\b", re.IGNORECASE)


def candidates() -> dict[str, list[str]]:
    """For each phrase in edits.yaml, what may stand in its place."""
    table = _written()
    found: dict[str, list[str]] = {}
    for kind in "verbs", "phrases":
        for entry in table[kind].split(", "):
            phrase, plainer = entry.split("=")
            for other in plainer.split("/"):
                pairs: Iterable[tuple[str | None, str | None]] = [(phrase, other)]
                if kind == "verbs":
                    forms = (_forms(one, table["irregular"]) for one in (phrase, other))
                    pairs = zip(*forms, strict=True)
                for old, new in pairs:
                    if old and new:
                        found.setdefault(old, []).append(new)
    for kind, mark in ("adverbs", ADVERB), ("adjectives", ADJECTIVE), ("openers", OPENER):
        for word in table[kind].split():
            found.setdefault(word, []).append(mark)
    return found


def _is_negated(text: str, at: int) -> bool:
    """Whether a negation comes earlier in the same clause."""
    return bool(_NEGATION.search(_CLAUSE_END.split(text[max(0, at - 80) : at])[-1]))


def places(text: str, table: Mapping[str, Iterable[str]]) -> Iterator[list[Edit]]:
    """For each place, from left to right, the edits of which one can be made there."""
    editable = text.replace("’", "'")
    for protected in _VERBATIM, _idioms():
        editable = protected.sub(lambda found: "\0" * len(found[0]), editable)
    words, taken = list(_WORD.finditer(editable)), -1
    for at, word in enumerate(words):
        start = word.start()
        if start <= taken:
            continue
        for last in reversed(words[at : at + _LONGEST]):
            old = editable[start : last.end()]
            if (phrase := old.lower()) in table and not _is_name(text, start, last.end()):
                if _is_negated(text, start):
                    break  # "not a remarkable film" must not become "not a film"
                edits = (_edit(text, start, last.end(), phrase, one) for one in table[phrase])
                if possible := [edit for edit in edits if edit]:
                    yield possible
                    # The next word stays, as an edit here may rest on it or change its case.
                    taken = last.end() + 2
                    break


def _starts_sentence(text: str, at: int) -> bool:
    return bool(_SENTENCE_START.search(text, max(0, at - 8), at))


def _is_name(text: str, start: int, end: int) -> bool:
    old = re.sub(r"^I\b", "i", text[start:end])
    if old.islower():
        return False
    return not (
        old[1:].islower() and _starts_sentence(text, start) and not text[end : end + 2].isupper()
    )


def _edit(text: str, start: int, end: int, phrase: str, replacement: str) -> Edit | None:
    left, right = text[max(0, start - 30) : start], text[end : end + 40]
    before = found[1].lower() if (found := re.search(r"([\w'’]+) $", left)) else ""
    after = found[1] if (found := re.match(r" ([a-z][\w-]*)", right)) else ""
    first, new = _starts_sentence(text, start), replacement
    if replacement == OPENER:
        if not (first and (found := re.match(r", ([a-z](?=[a-z' ])|(?=[A-Z]))", right))):
            return None
        return Edit(start, end + found.end(), found[1].upper(), phrase, replacement)
    if replacement in (ADVERB, ADJECTIVE):
        if replacement == ADVERB:
            fits = before and before not in _DEGREE | _CONJUNCTIONS
            fits = fits and after not in _CONJUNCTIONS | {"than", "enough"}
            fits = fits and (after or right[:1] == ".")
        else:
            fits = before in _BEFORE_NOUN and after and after not in _NO_NOUN
        if not fits:
            return None
        start, end, new = (start, end + 1, "") if after else (start - 1, end, "")
    elif _has_another_sense(phrase, replacement, left, before, after):
        return None
    elif first and text[start].isupper():
        new = new[0].upper() + new[1:]
    new = re.sub(r"^i\b", "I", new)
    if (article := _ARTICLE.search(left)) and (new or after):
        start -= len(article[0])
        new = article[1] + ("n " if _VOWEL_SOUND.match(new or after) else " ") + new
    return Edit(start, end, new, phrase, replacement)


def _has_another_sense(phrase: str, replacement: str, left: str, before: str, after: str) -> bool:
    if phrase in _verbs():
        return before in _DETERMINERS  # "the exhibit"
    if phrase in ("as well as", "thanks to"):
        return not left.endswith(", ")  # "it works as well as"
    if phrase.endswith(("ing", "challenges")) and after in _DETERMINERS:
        return not replacement.endswith(("ing", "with", "about"))  # "challenging the norms"
    return before in _DEGREE and " " not in phrase  # "more good"


def edited(text: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in sorted(edits):
        parts += [text[done : edit.start], edit.new]
        done = edit.end
    return "".join([*parts, text[done:]])
