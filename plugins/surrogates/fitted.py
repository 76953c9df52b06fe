"""A surrogate's file: plain JSON that says what it was fitted for, and how well."""

import json
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from agora import Caveat, InputError, Settings, disk_errors, first_problem, printable, replacing

from .response import Response, Sampler
from .rule import Rule, RuleSampler
from .setting import Setting

MAX_BYTES = 20_000_000


class Accuracy(Settings):
    """A surrogate against real replies to inboxes of one size. Opinions go from -1 to 1."""

    posts: int
    replies: int = Field(ge=1)
    #: The root mean square of its mean answer minus the reply.
    rmse: float = Field(ge=0)
    #: The spread of its own draws: what `rmse` would be if it were exactly right.
    noise: float = Field(ge=0)
    #: The `rmse` of saying that nobody moves.
    unmoved: float = Field(ge=0)
    #: The mean of its mean answer minus the reply.
    bias: float
    #: The share of replies within its central 80%.
    coverage: float = Field(ge=0, le=1)


class _File(Settings):
    def save(self, path: Path) -> None:
        # A key a line, so that the head of the file can be read by eye.
        data = self.model_dump(mode="json")
        lines = (
            f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in data.items()
        )
        with disk_errors(), replacing(path) as draft:
            draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")


class Fitted(_File):
    """A surrogate of a model, for one topic and wording."""

    format: Literal["agora-surrogate-1", "agora-surrogate-2"] = "agora-surrogate-2"
    setting: Setting
    #: The models that really answered, and where.
    served: list[str] = Field(min_length=1)
    #: The model's replies behind it, posts included, and the ratings among them that it learned.
    calls: int = Field(ge=0)
    ratings: int = Field(ge=0)
    #: A digest of each run that it learned from.
    runs: list[str] = Field(repr=False)
    #: For each size of inbox, as are the responses.
    held_out: list[Accuracy] = Field(min_length=1)
    responses: list[Response] = Field(repr=False)

    @model_validator(mode="after")
    def _has_every_error(self) -> Self:
        if [one.posts for one in self.held_out] != [one.posts for one in self.responses]:
            raise ValueError("each response needs its held-out error")
        return self

    @property
    def origin(self) -> str:
        return printable(", ".join(self.served)[:300])

    def samplers(self) -> dict[int, Sampler]:
        """By the size of the inbox."""
        return {one.posts: Sampler(one) for one in self.responses}

    def caveat(self) -> Caveat:
        count = sum(one.replies for one in self.held_out)
        rmse, noise, unmoved = (
            (sum(getattr(one, key) ** 2 * one.replies for one in self.held_out) / count) ** 0.5
            for key in ("rmse", "noise", "unmoved")
        )
        return Caveat(
            brief=f"surrogate with held-out RMSE {rmse:.3f}",
            text=(
                f"Opinions are drawn from a surrogate of {self.origin}, not asked of the model. "
                f"Its held-out error is {rmse:.3f} (RMSE of one update on -1..1, over {count:,} "
                f"replies), beside {noise:.3f} from noise alone and {unmoved:.3f} for no change."
            ),
        )


class Score(Settings):
    """How well one rule forecasts held-out rows of a table. Opinions go from -1 to 1."""

    name: str
    #: The continuous ranked probability score. Only the true distribution gets the lowest.
    crps: float = Field(ge=0)
    #: Half the 95% interval of the difference between this CRPS and the surrogate's.
    margin: float | None = Field(ge=0)
    #: Of its mean answer.
    rmse: float = Field(ge=0)
    #: The share of rows within its central 80%, allowing for ties.
    coverage: float = Field(ge=0, le=1)


class FittedTable(_File):
    """A surrogate that was fitted to a table, and so is bound to no topic, model or prompt."""

    format: Literal["agora-surrogate-table-1"] = "agora-surrogate-table-1"
    #: The table's file name, and a digest of the rows that it learned from.
    source: str
    digest: str
    rows: int = Field(ge=1)
    scale: str
    #: Whether the rule goes by stubbornness.
    stubbornness: bool
    #: The share of rows in which the opinion stayed as it was.
    unmoved: float = Field(ge=0, le=1)
    #: The column by which rows were held out, and how many were.
    group: str | None
    tested: int = Field(ge=1)
    #: Of the surrogate, a linear rule and no change.
    held_out: list[Score] = Field(min_length=3, max_length=3)
    notes: list[str]
    rule: Rule = Field(repr=False)

    @property
    def origin(self) -> str:
        return printable(f"the table {self.source[:100]}")

    def sampler(self) -> RuleSampler:
        return RuleSampler(**dict(self.rule))

    def caveat(self) -> Caveat:
        own, linear, unmoved = (one.crps for one in self.held_out)
        return Caveat(
            brief=f"surrogate of {self.origin} with held-out CRPS {own:.3f}",
            text=(
                f"Opinions are drawn from a surrogate of {self.origin} ({self.rows:,} updates, "
                f"digest {printable(self.digest[:12])}), and no model is asked. It knows nothing "
                f"of this study's topic{'' if self.stubbornness else ', and ignores stubbornness'}."
                f" Its held-out error is {own:.3f} (CRPS of one update on -1..1), beside "
                f"{linear:.3f} for a linear rule and {unmoved:.3f} for no change."
            ),
        )


def read(file: str | Path) -> Fitted | FittedTable:
    """Open a file that `fit` wrote."""
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}. `agora surrogate fit` writes one.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_BYTES:,} bytes for a surrogate.")
    try:
        with disk_errors():
            data = json.loads(path.read_bytes())
        of_table = isinstance(data, dict) and "rule" in data
        return FittedTable.model_validate(data) if of_table else Fitted.model_validate(data)
    except (ValueError, RecursionError) as error:
        cause = "it is not JSON"
        if isinstance(error, ValidationError):
            cause = ": ".join(filter(None, first_problem(error)))[:200]
        raise InputError(
            f"{path.name} was not written by `agora surrogate fit`, or is damaged ({cause!r})."
        ) from error


def earlier_at(path: Path) -> Fitted | FittedTable | None:
    """The surrogate that a fit to this path would replace."""
    try:
        return read(path) if path.exists() else None
    except InputError:
        raise InputError(f"{path} exists, and is no surrogate. Choose another --out.") from None
