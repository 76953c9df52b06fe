"""The servers that people run models on themselves, and how each is reached."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from agora import ProviderError, StudyError, public_address

from .environment import NO_KEY, certificates, first_set, key_in, proxy_for, without_secrets
from .target import THINKING_TOKENS, Capabilities, Target

DEFAULT_CONTEXT = 16_384
_TIMEOUT = 5  # seconds


def refuse_context(context: int) -> None:
    if context != DEFAULT_CONTEXT:
        raise StudyError("provider.context is for Ollama alone. Other servers set their own.")


class Server(NamedTuple):
    title: str
    #: litellm's prefix for it, and the stem of its environment variables.
    service: str
    stem: str
    #: Ollama's own interface, the only one that takes a context length. The rest speak OpenAI's.
    is_ollama: bool = False
    #: What stands before the name of the model that answered, in caches and recordings.
    reply_prefix: str = ""

    @property
    def variable(self) -> str:
        return f"{self.stem}_API_BASE"

    @property
    def given(self) -> str:
        return first_set(self.variable)

    @property
    def address(self) -> str:
        """With or without a scheme, /v1 or a last slash, as users copy it from a server's log."""
        given = self.given or ("localhost:11434" if self.is_ollama else "")
        if not given:
            return ""
        url = (given if "://" in given else f"http://{given}").rstrip("/")
        url = url.removesuffix("/chat/completions").removesuffix("/v1")
        return url if self.is_ollama else f"{url}/v1"

    @property
    def key(self) -> str:
        return key_in(f"{self.stem}_API_KEY") or NO_KEY

    def capabilities(self, model: str, effort: str | None) -> Capabilities:
        """Unless an `effort` is given, the model thinks as little as it can."""
        effort = effort or ("low" if "gpt-oss" in model else "none")  # gpt-oss cannot stop
        thinking: dict[str, Any] = {"reasoning_effort": effort}
        if effort == "none" and not self.is_ollama:
            thinking = {"chat_template_kwargs": {"enable_thinking": False}}
        return Capabilities(thinking=thinking, thinking_tokens=THINKING_TOKENS[effort])

    def target(
        self, model: str, capabilities: Capabilities, parameters: Mapping[str, Any], context: int
    ) -> Target:
        if not self.address:
            raise ProviderError(f"Set {self.variable} to the address of your {self.title} server.")
        if not self.is_ollama:
            refuse_context(context)
        return Target(
            route=f"{self.service}/{model}",
            name=None if self.is_ollama else model,
            address=self.address,
            key=self.key,
            key_variable=f"{self.stem}_API_KEY",
            capabilities=capabilities,
            parameters={**parameters, "num_ctx": context} if self.is_ollama else parameters,
            # With one seed for all draws, equal prompts would get equal replies.
            seeded=True,
            reply_prefix=self.reply_prefix,
        )

    def models(self) -> list[str]:
        """The names that the server answers to. Empty if it does not say."""
        import httpx

        path = "/api/tags" if self.is_ollama else "/models"
        try:
            where = public_address(self.address)
            response = httpx.get(
                self.address + path,
                headers={"authorization": f"Bearer {self.key}"},
                timeout=_TIMEOUT,
                # By the same way as the calls will go.
                proxy=proxy_for(self.address),
                verify=self.address.lower().startswith("https") and certificates(),
                trust_env=False,
            )
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, ValueError):
            raise ProviderError(f"{self.variable} should look like http://HOST:PORT.") from None
        except httpx.HTTPError as error:
            raise ProviderError(
                f"No {self.title} server answers at {where} ({without_secrets(str(error))}). "
                f"Start it, or set {self.variable} to its address."
            ) from None
        if response.status_code != httpx.codes.OK:
            cure = {
                401: f"Set {self.stem}_API_KEY to its key",
                403: f"Set {self.stem}_API_KEY to its key",
                503: "Wait until it has loaded its model",
            }.get(response.status_code, f"Check that {self.variable} leads to {self.title}")
            raise ProviderError(f"The server at {where} answered {response.status_code}. {cure}.")
        listing, name = ("models", "name") if self.is_ollama else ("data", "id")
        try:
            return [str(entry[name]) for entry in response.json()[listing]]
        except (ValueError, KeyError, TypeError):
            return []

    def require(self, model: str, prefix: str) -> None:
        """llama.cpp answers to any name with whatever it has loaded, so ask before the first call.
        `prefix` is what comes before the model's name in --provider.
        """
        served = self.models()
        names = [*served, *(name.removesuffix(":latest") for name in served)]
        if served and model not in names:
            nearest = next((name for name in served if "phi" in name.lower()), served[0])
            pull = f"Run `ollama pull {model}`, or name" if self.is_ollama else "Name"
            raise ProviderError(
                f"The {self.title} server has no model '{model}'; it has {', '.join(served[:10])}. "
                f"{pull} the one that you mean, as in --provider {prefix}{nearest}."
            )


VLLM = Server("vLLM", "hosted_vllm", "HOSTED_VLLM")
OLLAMA = Server("Ollama", "ollama_chat", "OLLAMA", is_ollama=True)
LLAMA_CPP = Server("llama.cpp", "llamafile", "LLAMAFILE", reply_prefix="llamafile/")
LM_STUDIO = Server("LM Studio", "lm_studio", "LM_STUDIO", reply_prefix="lm_studio/")
#: By litellm's prefix. Its `ollama/` would put words of its own around a prompt, so that is a chat.
SERVERS = {one.service: one for one in (VLLM, OLLAMA, LLAMA_CPP, LM_STUDIO)} | {"ollama": OLLAMA}
