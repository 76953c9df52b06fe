"""The updater that draws from a fitted response."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import NoReturn, Self

import numpy as np
from pydantic import Field, model_validator

from agora import (
    Caveat,
    Context,
    Floats,
    Group,
    Inbox,
    InputError,
    InputFile,
    Scenario,
    StudyError,
    Updater,
    World,
)

from .fitted import Fitted, FittedTable, read
from .response import MAX_POSTS
from .rule import inputs_of
from .setting import acting_on_text

_PROBE = "`agora surrogate fit STUDY --provider NAME`"


class _Opened:
    def __init__(self, path: Path) -> None:
        self.fitted = fitted = read(path)
        self.rule = fitted.sampler() if isinstance(fitted, FittedTable) else None
        self.stubbornness = isinstance(fitted, Fitted) or fitted.stubbornness
        self.samplers = fitted.samplers() if isinstance(fitted, Fitted) else {}


@lru_cache(maxsize=8)
def _opened(path: Path, *version: int) -> _Opened:
    """Once for all of a study's variants."""
    return _Opened(path)


class Surrogate(Updater):
    """Draws the new opinion as `agora surrogate fit` learned it from a model or a table."""

    file: InputFile = Field(description="What `agora surrogate fit` wrote.")

    @cached_property
    def opened(self) -> _Opened:
        about = self.file.stat()
        return _opened(self.file, about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns)

    @model_validator(mode="after")
    def _opens(self) -> Self:
        try:
            _ = self.opened
        except InputError as error:
            raise ValueError(str(error)) from error
        return self

    def caveat(self) -> Caveat:
        return self.opened.fitted.caveat()

    def check(self, scenario: Scenario) -> None:
        if not isinstance(fitted := self.opened.fitted, Fitted):
            return
        for difference in fitted.setting.differences(scenario):
            self._refuse(f"{difference}. Run it on what it knows, or fit another: {_PROBE}")
        for key in acting_on_text(scenario):
            self._refuse(
                f"posts as the model writes them, and {key} changes or reads their text. Run "
                "that condition on the model itself"
            )

    def check_world(self, world: World) -> None:
        if not isinstance(fitted := self.opened.fitted, Fitted):
            return
        for number in np.flatnonzero(np.bincount(world.kind)):
            for difference in fitted.setting.other_writer(world.kinds[number].agent):
                self._refuse(f"posts by {difference}. Run that condition on the model itself")

    def opinions(self, ctx: Context, readers: Group, inbox: Inbox) -> Floats:
        coins, opened = ctx.random().uniform(readers.index), self.opened
        if opened.rule:
            stubbornness = readers.stubbornness * opened.stubbornness
            return opened.rule.draw(inputs_of(readers.opinion, inbox.mean(), stubbornness), coins)
        if len(stances := inbox.stances) == len(coins):
            return self._draw(np.array([readers.opinion, readers.stubbornness, stances]), coins)
        counts, new = inbox.counts, np.empty(len(coins))
        own, first = np.array([readers.opinion, readers.stubbornness]), counts.cumsum() - counts
        for posts in np.flatnonzero(np.bincount(counts))[::-1]:
            who = np.flatnonzero(counts == posts)
            heard = stances[first[who] + np.arange(posts)[:, None]]
            new[who] = self._draw(np.concatenate((own[:, who], heard)), coins[who])
        return new

    def _draw(self, inputs: Floats, coins: Floats) -> Floats:
        samplers, posts = self.opened.samplers, len(inputs) - 2
        if (sampler := samplers.get(posts)) is None:
            cure = f"Fit another with --posts {posts}"
            self._refuse(
                f"inboxes of {' or '.join(map(str, samplers))} post(s), and a reader here gets "
                f"{posts}. {cure if posts <= MAX_POSTS else f'None takes more than {MAX_POSTS}'}"
            )
        if not sampler.everywhere and not (covered := sampler.covers(inputs)).all():
            prior, stubbornness, *stances = inputs[:, covered.argmin()]
            self._refuse(
                f"other inputs: it saw nothing like a reader at {prior:.2f}, of stubbornness "
                f"{stubbornness:.2f}, and a post at {' and '.join(f'{s:.2f}' for s in stances)}. "
                f"A probe covers all inputs: {_PROBE}"
            )
        return sampler.draw(inputs, coins)

    def _refuse(self, reason: str) -> NoReturn:
        raise StudyError(f"The surrogate {self.file.name} was fitted for {reason}.")
