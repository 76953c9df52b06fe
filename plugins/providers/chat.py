"""What all providers on litellm have in common: one chat call, and the reading of its reply."""

import os
import re
from collections.abc import Mapping
from typing import Any, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import Field

from agora import Provider, ProviderError, Reply, Request, TransientError

from .client import call, client, disconnect
from .faults import explain, is_filtered, limits_in, without_secrets

_KEY = re.compile(r"[!#-&(-~]+")
_ADDRESS = re.compile(r"https?://[^/@\s]+(/\S*)?", re.IGNORECASE)
_INTERRUPTED = ("insufficient_system_resource", "aborted", "abort", "error")
_FINISHES: dict[str, Literal["length", "refusal"]] = {
    "length": "length",
    "content_filter": "refusal",
}


def first_set(*variables: str) -> str:
    """The value of the first of these environment variables that has one."""
    return next(filter(None, (os.getenv(name, "").strip() for name in variables)), "")


def public_address(url: str) -> str:
    """An address without its credentials, query or trailing slash."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return (
        f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{without_secrets(parts.path)}".rstrip(
            "/"
        )
    )


class Chat(Provider):
    """Addresses and keys come from the environment alone, so that no study can redirect a key."""

    key_variable: ClassVar[str | None] = None
    address_variables: ClassVar[tuple[str, ...]] = ()
    default_address: ClassVar[str] = ""
    #: Sent with every call.
    fixed: ClassVar[Mapping[str, Any]] = {}
    successor: ClassVar[str | None] = None

    top_p: float | None = Field(default=None, gt=0, le=1, description="Nucleus sampling.")

    def route(self) -> str:
        """The model, as litellm names it."""
        raise NotImplementedError

    def decoding(self) -> dict[str, Any]:
        return {**self.fixed, **({} if self.top_p is None else {"top_p": self.top_p})}

    def identity(self) -> dict[str, Any]:
        return {"model": self.route(), **self.decoding()}

    def address(self) -> str:
        return first_set(*self.address_variables) or self.default_address

    def endpoint(self) -> str:
        return public_address(self.address()) if self.address() else ""

    def ready(self) -> None:
        if self.key_variable and not first_set(self.key_variable):
            raise ProviderError(
                f"{self.key_variable} is not set, and {self.route()} needs it. Set it to your key, "
                "or run with numeric agents: no --provider, and --set provider=null if the study "
                "names one."
            )
        if self.key_variable and not _KEY.fullmatch(first_set(self.key_variable)):
            raise ProviderError(
                f"{self.key_variable} has a space, a quotation mark or another character that no "
                "key has. Set it to the key alone."
            )
        if self.address_variables and not _ADDRESS.fullmatch(self.address()):
            names = " or ".join(self.address_variables)
            raise ProviderError(
                f"{names} should be an address like https://host/v1, with no name or password."
            )

    def warm_up(self) -> None:
        client()

    def connection(self) -> dict[str, Any]:
        """Given outright, since litellm would fall back on another provider's key."""
        return {"api_base": self.address(), "api_key": os.environ[str(self.key_variable)].strip()}

    def structured(self, schema: dict[str, Any]) -> dict[str, Any]:
        """The arguments that ask for JSON of this schema."""
        wanted = {"name": "reply", "schema": schema, "strict": True}
        return {"response_format": {"type": "json_schema", "json_schema": wanted}}

    def arguments(self, request: Request) -> dict[str, Any]:
        return {
            "model": self.route(),
            "messages": [dict(message) for message in request.messages],
            "temperature": request.temperature,
            "max_tokens": request.max_tokens,
            **self.decoding(),
            **self.connection(),
            **(self.structured(request.json_schema) if request.json_schema else {}),
            # Retries and deadlines are Agora's own.
            "max_retries": 0,
            "timeout": 86_400,
            "no-log": True,
        }

    def fault(self, error: Exception) -> ProviderError:
        return explain(error, self.route(), self.key_variable, self.successor)

    async def complete(self, request: Request) -> Reply:
        arguments = self.arguments(request)
        try:
            response = await call(arguments, quick=self.key_variable is not None)
        except Exception as error:
            if is_filtered(error):  # stopping would only meet the same prompt on every resume
                return Reply(text="", finish="refusal", model="")
            fault = self.fault(error)
        else:
            return self._read(response)
        raise fault  # out here, so that it has no tie to the original, which may quote the key

    def _read(self, response: Any) -> Reply:
        if not response.choices:
            raise TransientError(f"{self.route()} sent a reply with nothing in it.", billed=True)
        choice, usage = response.choices[0], response.usage
        # litellm renames finish reasons that it does not know to "stop".
        native = (getattr(choice, "provider_specific_fields", None) or {}).get(
            "native_finish_reason"
        )
        if native in _INTERRUPTED:
            raise TransientError(f"{self.route()} broke off its reply ({native}).", billed=True)
        text, finish = choice.message.content, _FINISHES.get(choice.finish_reason)
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", None) or 0
        return Reply(
            # A reply that is cut off may end in half an emoji, which UTF-8 cannot hold.
            text=(text or "").encode(errors="replace").decode(),
            finish=finish or ("refusal" if text is None else "stop"),
            model=response.model or self.route(),
            fingerprint=response.system_fingerprint,
            input_tokens=usage.prompt_tokens,
            cached_tokens=min(cached, usage.prompt_tokens),
            # Some services count reasoning only in the total.
            output_tokens=max(usage.completion_tokens, usage.total_tokens - usage.prompt_tokens),
            limits=limits_in(response._hidden_params.get("additional_headers") or {}),
        )

    async def close(self) -> None:
        await disconnect()
