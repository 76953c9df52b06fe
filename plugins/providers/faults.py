"""What a failed call means: try again, or stop and tell the user the cure."""

import os
import re
from collections.abc import Mapping
from typing import Any

from agora import Limits, ProviderError, TransientError

_NO_MONEY = re.compile(
    r"insufficient[_ ](quota|balance)|credit_balance|(?<!rate)_limit_exceeded|billing_hard", re.I
)
_GONE = re.compile(
    r"model_not_found|model not (exist|found)|does not exist|deprecated|decommissioned|retired",
    re.I,
)
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "": 1}


def without_secrets(text: str) -> str:
    """Services echo keys in their errors, whole or in part."""
    for name, value in os.environ.items():
        if len(value) >= 6 and _SECRET_NAME.search(name):
            text = text.replace(value.strip(), "[hidden]")
    return re.sub(r"\bsk-[\w*.-]+|(?<=://)[^/\s@]+(?=@)", "[hidden]", text)


def _seconds(text: object) -> float | None:
    """A header's number, or its duration such as 6m0s or 20ms."""
    parts = re.findall(r"(\d+(?:\.\d+)?)(ms|s|m|h|)", str(text))
    whole = "".join(map("".join, parts)) == str(text).strip()
    return sum(float(size) * _UNITS[unit] for size, unit in parts) if parts and whole else None


def limits_in(headers: Mapping[str, Any]) -> Limits | None:
    found = {
        kind + field: _seconds(headers[name])
        for kind in ("requests", "tokens")
        for field, word in (("", "limit"), ("_left", "remaining"), ("_reset", "reset"))
        for prefix in ("llm_provider-", "")
        if (name := f"{prefix}x-ratelimit-{word}-{kind}") in headers
    }
    return Limits(**found) if found else None


def _wait(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or {}
    if (milliseconds := _seconds(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    return _seconds(headers.get("retry-after"))


def explain(error: Exception, model: str, key: str | None, successor: str | None) -> ProviderError:
    status = getattr(error, "status_code", None)
    said = without_secrets(" ".join(str(error).split()))[:400]
    cause = f"{said} {getattr(error, 'body', '')} {getattr(error, 'code', '')}"
    again = "then run the same command again"
    if status == 402 or (status in (400, 403, 429) and _NO_MONEY.search(cause)):
        return ProviderError(
            f"The account for {model} is out of credit. Add some, {again}. ({said})"
        )
    if status in (401, 403):
        return ProviderError(f"{model} refused the key. Check {key or 'it'}, {again}. ({said})")
    if status in (404, 410) or (status in (400, 422) and _GONE.search(cause)):
        cure = f"Its successor is --provider {successor}" if successor else "Check its name"
        return ProviderError(
            f"The service has no model {model}; it may be retired. {cure}. Recordings made with "
            f"it still replay. ({said})"
        )
    if status is None or (400 <= status < 500 and status not in (408, 409, 425, 429, 499)):
        return ProviderError(f"{model} rejected the call: {said}")
    # Only an answer from the service, or a connection never made, shows that nothing was charged.
    answered = bool(getattr(error, "litellm_response_headers", None)) and status not in (200, 504)
    free = status in (429, 503) or answered or "connect to host" in said or "refused" in said
    return TransientError(
        f"{model} is not answering: {said}",
        wait=_wait(error),
        throttled=status == 429,
        billed=not free,
    )
