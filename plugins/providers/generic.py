"""Any other model that litellm can call."""

from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field

from agora import Price, ProviderError, Request, suggest

from .chat import Chat, first_set, public_address
from .client import client
from .faults import explain
from .servers import NO_KEY, SERVERS, Server

_NAMED = ("deepseek", "gpt-4.1-mini", "gpt-4o-mini", "gpt-6-luna", "phi-4", "smollm")
# The services that litellm sends to OPENAI_BASE_URL, with OPENAI_API_KEY.
_AS_OPENAI = ("openai", "custom_openai", "aiohttp_openai", "text-completion-openai")
# litellm takes any model with one of these in its name for OpenAI's, whatever its service.
_OPENAI_TUNES = ("ft:babbage-002", "ft:davinci-002", "ft:gpt-3.5-turbo")
_OTHER_KEY = "OPENAI_LIKE_API_KEY"


class LiteLLM(Chat):
    """Any litellm model string. Keys and addresses come from litellm's environment variables."""

    model: str = Field(
        pattern=r"^[\w@][\w.@+-]*((::?|/)[\w@][\w.@+-]*)*$", description="As litellm names it."
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high"] | None = Field(
        default=None, description="For models that reason."
    )
    cost: Price | None = Field(default=None, description="Its price, where litellm has none.")
    context: int = Field(default=16_384, ge=256, description="Tokens of context, for Ollama.")

    @property
    def _server(self) -> Server | None:
        """The kind of server, if it is the user's own."""
        prefix, slash, _ = self.model.partition("/")
        return SERVERS.get(prefix) if slash else None

    @property
    def _name(self) -> str:
        return self.model.partition("/")[2] or self.model

    @property
    def local(self) -> bool:  # type: ignore[override]
        return self._server is not None

    def route(self) -> str:
        return f"{self._server.service}/{self._name}" if self._server else self.model

    def decoding(self) -> dict[str, Any]:
        effort = {"reasoning_effort": self.reasoning_effort} if self.reasoning_effort else {}
        thinking = {"thinking": {"type": "disabled"}} if self.model.startswith("deepseek/") else {}
        return super().decoding() | (effort or thinking)

    def _service(self) -> str:
        try:
            return str(client().get_llm_provider(self.model)[1])
        except Exception:
            raise ProviderError(
                f"'{self.model}' is neither a provider nor a model that litellm knows; those are "
                f"written as service/model. {suggest(self.model, _NAMED)}"
            ) from None

    def _stem(self) -> str:
        service = self._service()
        return "OPENAI" if service in _AS_OPENAI else service.removesuffix("_chat").upper()

    def address(self) -> str:
        if self._server:
            return self._server.address
        return first_set(f"{self._stem()}_BASE_URL", f"{self._stem()}_API_BASE")

    def endpoint(self) -> str:
        return public_address(self.address()) if self.address() else self._service()

    def _borrows_openai_interface(self) -> bool:
        """Whether this is neither OpenAI's model nor its address, so its key has no business there.
        One of OpenAI's own models at another address is taken to be behind the user's gateway.
        """
        if self._service() not in _AS_OPENAI or not self.address():
            return False
        listed = client().model_cost.get(self._name.removeprefix("ft:").partition(":")[0], {})
        own_model = listed.get("litellm_provider") in _AS_OPENAI
        return not (own_model or f".{urlsplit(self.address()).hostname}".endswith(".openai.com"))

    def price(self) -> Price | None:
        if self._server:
            return self.cost or Price(input=0, output=0)
        service, table = self._service(), client().model_cost
        name = self.model.removeprefix(f"{service}/")
        if name.startswith("ft:"):  # listed as ft:BASE, without its owner and its id
            name = ":".join(name.split(":")[:2])
        listed = table.get(self.model) or table.get(name) or {}
        if listed.get("input_cost_per_token") is None or self._borrows_openai_interface():
            return self.cost
        dearest = max(listed.get(f"output_cost_per_{k}") or 0 for k in ("token", "reasoning_token"))
        return Price(input=listed["input_cost_per_token"] * 1e6, output=dearest * 1e6)

    def ready(self) -> None:
        if self._server:
            return self._server.require(self._name, self.model.removesuffix(self._name))
        if self._borrows_openai_interface():
            return None
        self.connection()
        if missing := client().validate_environment(self.model)["missing_keys"]:
            raise ProviderError(f"{' or '.join(missing)} is not set, and {self.model} needs it.")
        return None

    def connection(self) -> dict[str, Any]:
        """litellm fills a missing key or address with OpenAI's, so both are given outright."""
        if self._server:
            return {}  # the server's arguments have it
        litellm, service = client(), self._service()
        if self._borrows_openai_interface():
            return {"api_key": first_set(_OTHER_KEY) or NO_KEY}
        if service in _AS_OPENAI:
            return {}
        if any(name in self.model for name in _OPENAI_TUNES):
            raise ProviderError(f"litellm would take {self.model} for a model of OpenAI's.")
        if service not in litellm.openai_compatible_providers:
            return {}
        _, _, key, address = litellm.get_llm_provider(self.model)
        if not (address := self.address() or address):
            raise ProviderError(f"{self._stem()}_API_BASE is not set, and {self.model} needs it.")
        return {
            "api_base": address,
            "api_key": first_set(f"{self._stem()}_API_KEY") or key or NO_KEY,
        }

    def arguments(self, request: Request) -> dict[str, Any]:
        own = self._server.arguments(request, self.context) if self._server else {}
        return super().arguments(request) | own

    def fault(self, error: Exception) -> ProviderError:
        if self._server or not self._borrows_openai_interface():
            return super().fault(error)
        key = f"{_OTHER_KEY} (OPENAI_API_KEY goes only to OpenAI's models)"
        return explain(error, self.route(), key, None)
