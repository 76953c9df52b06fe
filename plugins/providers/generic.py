"""Any other model that litellm can call."""

import os
from typing import Any, Literal

from pydantic import Field

from agora import Price, ProviderError, suggest

from .chat import Chat, public_address
from .client import client

_LOCAL = ("hosted_vllm", "llamafile", "lm_studio", "ollama", "ollama_chat")
_NAMED = ("deepseek", "gpt-4.1-mini", "gpt-4o-mini", "gpt-6-luna", "phi-4", "smollm")


class LiteLLM(Chat):
    """Any litellm model string. Keys and addresses come from litellm's environment variables."""

    model: str = Field(
        pattern=r"^[\w@][\w.@+-]*([:/][\w@][\w.@+-]*)*$", description="As litellm names it."
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high"] | None = Field(
        default=None, description="For models that reason."
    )
    cost: Price | None = Field(default=None, description="Its price, where litellm has none.")

    def route(self) -> str:
        return self.model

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

    def _address_variables(self) -> list[str]:
        service = self._service().removesuffix("_chat").upper()
        return [f"{service}_BASE_URL", f"{service}_API_BASE"]

    def endpoint(self) -> str:
        address = next(filter(None, map(os.getenv, self._address_variables())), None)
        return public_address(address) if address else self._service()

    def price(self) -> Price | None:
        service, table = self._service(), client().model_cost
        listed = table.get(self.model) or table.get(self.model.removeprefix(f"{service}/")) or {}
        if service in _LOCAL:
            return self.cost or Price(input=0, output=0)
        if listed.get("input_cost_per_token") is None:
            return self.cost
        dearest = max(listed.get(f"output_cost_per_{k}") or 0 for k in ("token", "reasoning_token"))
        return Price(input=listed["input_cost_per_token"] * 1e6, output=dearest * 1e6)

    def ready(self) -> None:
        service = self._service()
        missing = client().validate_environment(self.model)["missing_keys"]
        if service in _LOCAL:
            # With no address, litellm would send the call to a hosted service or guess a port.
            given = service.startswith("ollama") or any(map(os.getenv, self._address_variables()))
            missing = [] if given else self._address_variables()[1:]
        if missing:
            raise ProviderError(f"{' or '.join(missing)} is not set, and {self.model} needs it.")

    def connection(self) -> dict[str, Any]:
        # Without a key of its own, litellm sends many services the user's OpenAI key.
        litellm, service = client(), self._service()
        own = os.getenv(f"{service.removesuffix('_chat').upper()}_API_KEY")
        if service == "openai" or service not in (*_LOCAL, *litellm.openai_compatible_providers):
            return {}
        return {"api_key": own or litellm.get_llm_provider(self.model)[2] or "none"}
