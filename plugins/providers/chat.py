"""What all providers on litellm have in common: one chat call, and the reading of its reply."""

import os
from collections.abc import Mapping
from typing import Any, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import Field

from agora import Provider, ProviderError, Reply, Request, TransientError

from .client import client, disconnect
from .faults import explain, limits_in

_INTERRUPTED = ("insufficient_system_resource", "aborted", "abort", "error")
_FINISHES: dict[str, Literal["length", "refusal"]] = {
    "length": "length",
    "content_filter": "refusal",
}


def public_address(url: str) -> str:
    """An address without its credentials, query or trailing slash."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}".rstrip("/")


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
        return next(filter(None, map(os.getenv, self.address_variables)), self.default_address)

    def endpoint(self) -> str:
        return public_address(self.address()) if self.address() else ""

    def ready(self) -> None:
        if self.key_variable and not os.getenv(self.key_variable, "").strip():
            raise ProviderError(
                f"{self.key_variable} is not set, and {self.route()} needs it. Set it to your key, "
                "or leave out --provider to run with numeric agents."
            )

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
        litellm, arguments = client(), self.arguments(request)
        try:
            response = await litellm.acompletion(**arguments)
        except Exception as error:
            raise self.fault(error) from None  # the original may quote the key
        return self._read(response)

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
            text=text or "",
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
