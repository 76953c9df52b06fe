"""The hosted models that Agora knows by name. Prices are as of January 2027."""

from collections.abc import Mapping
from typing import Any, ClassVar

from agora import Price

from .chat import Chat


class Named(Chat):
    name: ClassVar[str]
    list_price: ClassVar[Price]

    def route(self) -> str:
        return self.name

    def price(self) -> Price:
        return self.list_price


class DeepSeek(Named):
    """DeepSeek Flash, with thinking off. Needs DEEPSEEK_API_KEY."""

    name = "deepseek/deepseek-flash"
    list_price = Price(input=0.30, output=1.20, cached_input=0.006, off_peak=0.5)
    key_variable = "DEEPSEEK_API_KEY"
    address_variables = ("DEEPSEEK_API_BASE",)
    default_address = "https://api.deepseek.com"
    # Thinking ignores the temperature and uses up max_tokens.
    fixed: ClassVar[Mapping[str, Any]] = {"thinking": {"type": "disabled"}}

    def structured(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {"response_format": {"type": "json_object"}}  # it takes no schema


class OpenAI(Named):
    key_variable = "OPENAI_API_KEY"
    address_variables = ("OPENAI_BASE_URL", "OPENAI_API_BASE")
    default_address = "https://api.openai.com/v1"

    def connection(self) -> dict[str, Any]:
        # Or else litellm compares the address with every service's, twice a call.
        return super().connection() | {"custom_llm_provider": "openai"}


class Gpt41Mini(OpenAI):
    """GPT-4.1 mini, which OpenAI retires on 2027-01-14. Needs OPENAI_API_KEY."""

    name = "gpt-4.1-mini"
    list_price = Price(input=0.40, output=1.60, cached_input=0.10)
    successor = "gpt-6-luna"


class Gpt4oMini(OpenAI):
    """GPT-4o mini, which OpenAI retires on 2027-01-14. Needs OPENAI_API_KEY."""

    name = "gpt-4o-mini"
    list_price = Price(input=0.15, output=0.60, cached_input=0.075)
    successor = "gpt-6-luna"


class Gpt6Luna(OpenAI):
    """GPT-6 Luna, with reasoning off. Needs OPENAI_API_KEY."""

    name = "gpt-6-luna"
    list_price = Price(input=0.10, output=0.50, cached_input=0.01)
    # With reasoning on, it rejects any temperature.
    fixed: ClassVar[Mapping[str, Any]] = {"reasoning_effort": "none"}
