"""What passes between plugins one at a time: a state, a post, a request, a reply."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed."""
        copy: Self = self.__pydantic_validator__.validate_python(self.__dict__ | changes)
        return copy


class State(Message):
    """One agent at one moment. Hooks may change `opinion`, `text` and `memory`."""

    index: int = Field(description="Position among the agents; negative for an outside voice.")
    id: str = Field(description="The agent's name in the user's data.")
    role: str = "user"
    opinion: float = Field(ge=-1, le=1)
    intrinsic: float = Field(ge=-1, le=1, description="The opinion that the agent was given.")
    stubbornness: float = Field(ge=0, le=1)
    activeness: float = Field(ge=0, le=1)
    latent: float | None = Field(default=None, description="See `Group.latent`.")
    text: str | None = Field(default=None, description="The agent's view, in its own words.")
    memory: JsonValue = Field(default=None, description="Whatever its plugins carry forward.")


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
    fingerprint: str | None = None
    input_tokens: int = Field(default=0, ge=0)
    cached_tokens: int = Field(default=0, ge=0, description="Input tokens at the cached price.")
    output_tokens: int = Field(default=0, ge=0, description="Reasoning tokens included.")
    limits: Limits | None = None


class Price(Message):
    """US dollars for a million tokens, at the dearest time of day."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    off_peak: float = Field(default=1, gt=0, le=1, description="The cheapest hour's share of it.")

    def cost(self, input_tokens: float, output_tokens: float, cached_tokens: float = 0) -> float:
        saving = 0 if self.cached_input is None else (self.input - self.cached_input)
        total = input_tokens * self.input - cached_tokens * saving + output_tokens * self.output
        return total / 1e6
