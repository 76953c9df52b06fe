"""Tells English from other languages, for the measures that know only English."""

import re
from functools import cache
from typing import Any

from agora import InputError

_NOT_LANGUAGE = re.compile(r"https?://\S+|www\.\S+|[@#]\w+|&\w+;")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
# Frequent in English alone. They settle most texts, without the identifier's time and memory.
_COMMON = {"the", "and", "you", "your", "that", "this", "with", "for", "have", "but", "not", "it"}
_CHARACTERS_READ = 500
# A few words fit many languages, so a text counts as foreign only where English is ruled out.
_LEAST_PROBABILITY = 0.01


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def is_foreign(text: str) -> bool:
    """Whether a text is clearly not English. Emoji, numbers and links are in no language."""
    found = _WORD.findall(_NOT_LANGUAGE.sub(" ", text[:_CHARACTERS_READ]))
    # Without names, of which an English text may have many foreign ones.
    words = [word.lower() for at, word in enumerate(found) if not (at and word.istitle())]
    if 10 * sum(word in _COMMON for word in words) >= len(words):
        return False
    plain = " ".join(words)
    if len(words) < 3 and plain.isascii():  # a name or a cry, as often as not
        return False
    if _identifier().classify(plain)[0] == "en":  # quicker than ranking all languages
        return False
    return bool(dict(_identifier().rank(plain))["en"] < _LEAST_PROBABILITY)


def not_english(what: str, example: str, cure: str) -> InputError:
    return InputError(
        f"VADER reads only English, and {what} in another language: {example[:60]!r}. {cure}"
    )
