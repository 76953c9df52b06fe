"""What a reply is taken to mean, and the form in which a run stores that.

A replay goes by the stored readings, so a reader can be improved without breaking a recording.
"""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple, NotRequired, TypedDict
from zlib import crc32

from agora.errors import CutOffError, RefusalError, UnreadableError
from agora.llm.posts import between_marks, read_post, without_marks
from agora.llm.refusals import Refusal, refusal_in
from agora.protocols import Question

#: Of run folders. Version 2 is the first that stores readings.
FORMAT_VERSION = 2

Parse = Callable[[str], Any] | None

_THINKING = re.compile(r"^.*</think(?:ing)?>", re.DOTALL | re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_ERRORS = {"refusal": RefusalError, "cut off": CutOffError, "unreadable": UnreadableError}
#: The hooks in which a reply that has no parser is likely to become a post.
_WRITING = ("start", "post", "rewrite")


class Words(NamedTuple):
    text: str
    finish: str


class Reading(NamedTuple):
    #: What the parser was given; the whole reply where there is a problem.
    text: str
    value: Any = None
    problem: UnreadableError | None = None


class Entry(TypedDict):
    """A reading as it is stored."""

    #: The reply's key.
    key: str
    #: A CRC-32 of the reply, and of who asked if the reply is not sampled.
    check: int
    #: Where the words that were used begin and end in the reply.
    span: NotRequired[list[int]]
    #: What the parser made of them, if that is plain JSON and not the words themselves.
    value: NotRequired[Any]
    #: True if the parser's value is not plain JSON, so that a replay has to parse the words again.
    opaque: NotRequired[bool]
    #: For a reply that was not used: refusal, cut off or unreadable.
    problem: NotRequired[str]
    #: The reason that the model was given.
    why: NotRequired[str]


def without_thinking(text: str) -> str:
    return (_THINKING.sub("", text) if "</t" in text or "</T" in text else text).strip()


def read(words: Words, question: Question, parse: Parse, hook: str, marked: bool) -> Reading:
    """By today's rules. `marked` says that the prompt asked for a post between marks."""
    try:
        text = _said(words, question, marked, parse is None and hook in _WRITING)
        return Reading(text, text if parse is None else parse(text))
    except UnreadableError as problem:
        return Reading(words.text, problem=problem)


def _said(words: Words, question: Question, marked: bool, is_post: bool) -> str:
    text, cut = without_thinking(words.text), words.finish == "length"
    if words.finish == "refusal":
        raise RefusalError("it was a refusal")
    closed = marked and "</post>" in text  # then only what followed the post was cut off
    if text.startswith("<think") or (cut and not (question.may_be_cut or closed)):
        refused = not question.own_refusals and refusal_in(text) is Refusal.SURELY
        if refused:
            raise RefusalError("it was a refusal")
        raise CutOffError("it was too long and was cut off")
    if not text:
        raise UnreadableError("it was empty")
    if question.own_refusals:
        if (post := between_marks(text, cut=cut) if marked else text) is None:
            raise without_marks(text)
        return post
    if marked or is_post:
        return read_post(text, marked=marked, cut=cut)
    # JSON may quote anything, and the shortest replies are numbers.
    if len(text) > 4 and "{" not in text and refusal_in(text) is Refusal.SURELY:
        raise RefusalError("it was a refusal")
    return text


def check_of(words: Words, asker: object = None) -> int:
    """Ties a reading to its reply. Many may ask for one unsampled reply, each with a parser of its
    own, so there the reading is tied to the `asker` as well.
    """
    check = crc32(words.text.encode())
    return check if asker is None else crc32(repr(asker).encode(), check)


def entry_of(reading: Reading, words: Words, key: str, check: int) -> Entry:
    text, value, problem = reading
    if problem is not None:
        kind = next(name for name, error in _ERRORS.items() if isinstance(problem, error))
        return {"key": key, "check": check, "problem": kind, "why": str(problem)}
    start = words.text.rfind(text)
    entry: Entry = {"key": key, "check": check, "span": [start, start + len(text)]}
    if value is not text:
        if _is_plain(value):
            entry["value"] = value
        else:
            entry["opaque"] = True
    return entry


def reading_of(entry: Entry, words: Words, parse: Parse) -> Reading:
    """Raises `UnreadableError` if the value was not stored, and today's parser has none."""
    if "problem" in entry:
        return Reading(words.text, problem=_ERRORS[entry["problem"]](entry["why"]))
    text = words.text[slice(*entry["span"])]
    if entry.get("opaque") and parse is not None:
        return Reading(text, parse(text))
    return Reading(text, entry.get("value", text))


def differ(one: Entry, other: Entry) -> bool:
    """Whether a run would go another way. The wording of a problem is no such difference."""
    return one != other and not ("problem" in one and "problem" in other)


def is_entry(value: Any) -> bool:
    try:
        if "problem" in value:
            whole = value["problem"] in _ERRORS and type(value["why"]) is str
        else:
            start, end = value["span"]
            whole = type(start) is type(end) is int
        return whole and type(value["key"]) is str and type(value["check"]) is int
    except (KeyError, TypeError, ValueError):
        return False


def _is_plain(value: Any, depth: int = 0) -> bool:
    """Whether JSON gives the very value back. It would turn a tuple into a list, for one."""
    kind = type(value)
    if kind is int:
        return bool(abs(value) < 2**63)
    if kind is float:
        return math.isfinite(value)
    if kind is str:
        return value.isascii() or not _SURROGATE.search(value)
    if kind is dict and all(type(name) is str for name in value):
        value = [*value, *value.values()]
    elif kind is not list:
        return kind is bool or value is None
    return depth < 50 and all(_is_plain(one, depth + 1) for one in value)
