"""What a failed call means: try again, or stop and tell the user the cure."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from agora import Limits, ProviderError, TransientError, printable

_NO_MONEY = re.compile(
    r"insufficient[_ ](quota|balance|credit)|credit[_ ]balance|billing_(hard|not_active)"
    r"|(spend|usage|budget|billing|cost|credit)\w*_limit_(exceeded|reached)",
    re.I,
)
_GONE = re.compile(
    r"model_not_found|model not (exist|found)"
    r"|model\b.{0,80}(does not exist|deprecated|decommissioned|retired)",
    re.I,
)
_FILTERED = re.compile(r"ContentPolicyViolation|content_filter|Content Exists Risk")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_SECRET = re.compile(r"\bsk-[\w*.-]+|(?<=://)[^/\s@]+(?=@)|(?<=[?&])[\w-]+=[^\s'\"]+")
_WRAPPING = re.compile(r"^(litellm\.)?(\w+(Error|Timeout)|Timeout( Error)?): |^\w+Exception - ")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "": 1}
_LIMIT_HEADERS = {
    f"{prefix}x-ratelimit-{word}-{kind}": kind + field
    for kind in ("requests", "tokens")
    for field, word in (("", "limit"), ("_left", "remaining"), ("_reset", "reset"))
    for prefix in ("llm_provider-", "")
}
# A gateway that gave up may have left the model at work.
_LOST_ON_THE_WAY = (200, 408, 499, 502, 504, 520, 524)


def without_secrets(text: str) -> str:
    """Services echo keys in their errors, whole or in part."""
    for name, value in os.environ.items():
        if len(value.strip()) >= 6 and _SECRET_NAME.search(name):
            text = text.replace(value.strip(), "[hidden]")
    return _SECRET.sub("[hidden]", text)


def _seconds(text: object) -> float | None:
    """A header's number, or its duration such as 6m0s or 20ms."""
    parts = re.findall(r"(\d{1,12}(?:\.\d+)?)(ms|s|m|h|)", str(text))
    whole = "".join(map("".join, parts)) == str(text).strip()
    return sum(float(size) * _UNITS[unit] for size, unit in parts) if parts and whole else None


def limits_in(headers: Mapping[str, Any]) -> Limits | None:
    found = {field: _seconds(headers[h]) for h, field in _LIMIT_HEADERS.items() if h in headers}
    return Limits(**found) if found else None


def _wait(headers: Mapping[str, Any]) -> float | None:
    if (milliseconds := _seconds(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    if date := parsedate_tz(headers.get("retry-after", "")):
        return max(0.0, mktime_tz(date) - time.time())
    return _seconds(headers.get("retry-after"))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(12):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _words(error: BaseException) -> str:
    """What the service said, fit for a terminal."""
    text = printable(without_secrets(str(error)[:20_000]))
    while wrapping := _WRAPPING.match(text):
        text = text[wrapping.end() :]
    return " ".join(text.split())[:300].rstrip(".")


def is_filtered(error: Exception) -> bool:
    """Whether the service turned the prompt away for its content."""
    return getattr(error, "status_code", None) == 400 and bool(_FILTERED.search(str(error)))


def explain(error: Exception, model: str, key: str | None, successor: str | None) -> ProviderError:
    status, said = getattr(error, "status_code", None), _words(error)
    cause = f"{said} {getattr(error, 'body', '')} {getattr(error, 'code', '')}"[:20_000]
    again = "then run the same command again"
    if status == 402 or (status in (400, 403, 429) and _NO_MONEY.search(cause)):
        return ProviderError(
            f"The account for {model} is out of credit. Add some, {again}. ({said})"
        )
    if status in (404, 410) or (status in (400, 403, 422) and _GONE.search(cause)):
        cure = f"Its successor is --provider {successor}" if successor else "Check its name"
        return ProviderError(
            f"The service has no model {model}: it is retired, or the address is wrong. {cure}. "
            f"Recordings made with it still replay. ({said})"
        )
    if status in (401, 403):
        return ProviderError(f"{model} refused the key. Check {key or 'it'}, {again}. ({said})")
    if status is None or (400 <= status < 500 and status not in (408, 409, 425, 429, 499)):
        return ProviderError(f"{model} rejected the call: {said}.")
    # Only an answer from the service, or a connection never made, shows that nothing was charged.
    causes = list(_causes(error))
    if any(type(one).__name__ in ("ConnectError", "ClientConnectorError") for one in causes):
        return TransientError(f"{model} cannot be reached: {_words(causes[-1])}.")
    headers = getattr(error, "litellm_response_headers", None) or {}
    answered = bool(headers) and status not in _LOST_ON_THE_WAY
    # A wait, even of 0, marks a service that is there but busy.
    busy, wait = status in (429, 503, 529), _wait(headers)
    return TransientError(
        f"{model} is {'busy' if busy else 'not answering'}: {said}.",
        wait=wait or 0.0 if busy else wait,
        throttled=status == 429 and "concurren" not in cause.lower(),
        billed=not (busy or answered),
    )
