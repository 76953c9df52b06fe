"""What passes between plugins one at a time: a state, a post, a request, a reply."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, SkipValidation


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        return self.model_validate(vars(self) | changes)


class State(Message):
    """One agent at one moment. Hooks may change `opinion`, `text` and `memory`."""

    index: int = Field(description="Position among the agents; negative for an outside voice.")
    id: str = Field(description="The agent's name in the user's data.")
    role: str = "user"
    opinion: float = Field(ge=-1, le=1)
    intrinsic: float = Field(ge=-1, le=1, description="The opinion that the agent was given.")
    stubbornness: float = Field(ge=0, le=1)
    activeness: float = Field(ge=0, le=1)
    profile: SkipValidation[dict[str, str]] = Field(
        default_factory=dict, description="Its cells of `population.profile`, as they were typed."
    )
    latent: float | None = Field(
        default=None, description="A numeric rule's private number; see `Group.latent`."
    )
    text: str | None = Field(default=None, description="The agent's view, in its own words.")
    memory: JsonValue | None = Field(
        default=None, description="Whatever its plugins carry forward."
    )


class Post(Message):
    author: int = Field(description="The author's index; negative for an outside voice.")
    stance: float = Field(ge=-1, le=1, description="The opinion that it was written from.")
    text: str | None = Field(default=None, description="None from a numeric agent.")


class Request(Message):
    """One call, with no context but its own messages."""

    messages: tuple[dict[str, str], ...]
    temperature: float = Field(ge=0)
    max_tokens: int = Field(ge=1)
    json_schema: dict[str, Any] | None = Field(default=None, description="For structured output.")
    seed: int = Field(default=0, description="Comes from the draw, for models that can be seeded.")


class Limits(Message):
    """What a service's headers say of its rate limits. Resets are seconds from now."""

    requests: float | None = None
    requests_left: float | None = None
    requests_reset: float | None = None
    tokens: float | None = None
    tokens_left: float | None = None
    tokens_reset: float | None = None


class Reply(Message):
    text: str
    finish: Literal["stop", "length", "refusal"] = "stop"
    model: str = Field(description="The model that really answered.")
    fingerprint: str | None = Field(
        default=None,
        description="The model's build. For a model in process, the first word is its weights' "
        "version.",
    )
    input_tokens: int = Field(default=0, ge=0)
    cached_tokens: int = Field(default=0, ge=0, description="Input tokens at the cached price.")
    cache_write_tokens: int = Field(
        default=0, ge=0, description="Input tokens that were written to the service's prompt cache."
    )
    output_tokens: int = Field(default=0, ge=0, description="Reasoning tokens included.")
    limits: Limits | None = None


class Price(Message):
    """US dollars for a million tokens, at the dearest time of day."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(
        default=None, ge=0, description="For input that the service writes to its prompt cache."
    )
    off_peak: float = Field(default=1, gt=0, le=1, description="The cheapest hour's share of it.")

    def cost(
        self,
        input_tokens: float,
        output_tokens: float,
        cached_tokens: float = 0,
        cache_write_tokens: float = 0,
    ) -> float:
        """In US dollars. `input_tokens` includes those read from and written to a prompt cache."""
        total = input_tokens * self.input + output_tokens * self.output
        if self.cached_input is not None:
            total -= cached_tokens * (self.input - self.cached_input)
        if self.cache_write is not None:
            total += cache_write_tokens * (self.cache_write - self.input)
        return total / 1e6

    def highest_cost(self, input_tokens: float, output_tokens: float) -> float:
        """The most that so many tokens can cost, whatever the service does with its cache."""
        written = self.cost(input_tokens, output_tokens, cache_write_tokens=input_tokens)
        return max(written, self.cost(input_tokens, output_tokens))
