"""How calls are made. None of this changes a result."""

from pathlib import Path

from pydantic import Field

from agora.core.settings import Settings


class Options(Settings):
    cache: Path | None = Field(default=None, description="The cache's directory.")
    offline: bool = Field(default=False, description="Treat a missing reply as an error.")
    max_cost: float | None = Field(default=None, ge=0, description="A cap in US dollars.")
    concurrency: int | None = Field(default=None, ge=1, description="Most calls in flight.")
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    deadline: float | None = Field(default=None, gt=0, description="Seconds for one call.")
    max_unreadable: float = Field(
        default=0.02, ge=0, le=1, description="The share of questions that may stay unanswered."
    )
