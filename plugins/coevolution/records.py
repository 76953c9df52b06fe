"""The structured replies of a language agent, and how they are read."""

import json
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from agora import UnreadableError, first_problem

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

# Not strict, since models put line breaks inside strings.
_DECODER = json.JSONDecoder(strict=False)
# What every provider's structured output accepts. The finer bounds are checked on reading.
_KEYWORDS = ("type", "items")


class Structured(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def json_schema(cls) -> dict[str, Any]:
        properties = {
            name: {key: field[key] for key in _KEYWORDS if key in field}
            for name, field in cls.model_json_schema()["properties"].items()
        }
        whole = {"type": "object", "properties": properties, "required": list(properties)}
        return whole | {"additionalProperties": False}

    @classmethod
    def read(cls, reply: str) -> Self:
        """From the first JSON object in a reply, which may stand in a code fence or in prose."""
        try:
            found, _ = _DECODER.raw_decode(reply, reply.index("{"))
        except (ValueError, RecursionError):
            raise UnreadableError("it was not a whole JSON object") from None
        try:
            return cls.model_validate(found)
        except ValidationError as error:
            key, cause = first_problem(error)
            if key:
                cause = f'its field "{key.partition(".")[0]}" was wrong ({cause.lower()})'
            raise UnreadableError(cause) from None

    @classmethod
    def read_plain(cls, reply: str) -> dict[str, Any]:
        """As plain JSON, which a recording can keep."""
        return cls.read(reply).model_dump()


class Biography(Structured):
    """Who a language agent is (section 4.3.1)."""

    name: Words
    age: int = Field(ge=1, le=120)
    gender: Words
    education: Words
    traits: list[Words] = Field(min_length=1)


class Record(Structured):
    """One step of a language agent (section 4.3.3)."""

    reasoning: Words
    opinion: Words
    memory: Annotated[str, StringConstraints(strip_whitespace=True, min_length=0)]

    @model_validator(mode="before")
    @classmethod
    def _reasons_first(cls, value: Any) -> Any:
        # An opinion that was written first owes nothing to the reasoning.
        order = [key for key in value if key in ("reasoning", "opinion")]
        if order == ["opinion", "reasoning"]:
            raise ValueError('"reasoning" has to come before "opinion"')
        return value
