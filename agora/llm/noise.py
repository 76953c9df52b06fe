"""Tells rejections that come at any rate from those of a rate limit."""

import math
from dataclasses import dataclass

#: Rejections up to this share are no reason to start pacing.
_TOLERATED = 0.035
_MOST = 0.35
#: Paced calls after which noise must prove itself anew, since it could be hiding a limit.
_TRUSTED_FOR = 150


@dataclass
class _Fall:
    """A fall of the rate, from `top` to 70% of it."""

    top: float
    #: The share of calls rejected in the fall that led straight to this one.
    share_before: float = 1.0
    calls: int = 0
    held: int = 0
    rejections: int = 0


class Noise:
    def __init__(self) -> None:
        #: The share of calls that are rejected whatever the rate.
        self.share = 0.0
        self.fall = _Fall(math.inf)
        self._age = 0
        self._excess = 0.0

    def sent(self, rate: float, calm: int, *, held: bool) -> None:
        """`calm` counts the calls since the last rejection."""
        self.fall.calls += 1
        self.fall.held += held
        self._age += held
        disproved = self._age > _TRUSTED_FOR or calm * self.share > 10
        self.share = 0.0 if disproved else 0.9999 * self.share
        # Credit is carried, since a burst of calls brings its rejections only afterwards.
        self._excess = max(-1000 * self.share, self._excess - 1.3 * self.share - _TOLERATED)
        if rate > 1.1 * self.fall.top:
            self.restart(rate)

    def restart(self, rate: float) -> None:
        self.fall = _Fall(rate)

    def is_exceeded(self) -> bool:
        """Count a rejection at no set rate, and say whether there are too many for noise."""
        self._excess += 1
        if exceeded := self._excess > 4 + 60 * self.share:
            self._excess = 0
        return exceeded

    def is_proved(self, rate: float) -> bool:
        """Count a rejection that has lowered the rate, and say whether lowering it is in vain:
        under a real limit, two falls would have put an end to so few rejections.
        """
        fall = self.fall
        fall.rejections += 1
        if rate >= 0.7 * fall.top:
            return False
        # A fall that held few calls back has shown nothing.
        share = fall.rejections / fall.calls if fall.held > 0.6 * fall.calls else 1
        self.fall = _Fall(rate, share)
        if max(share, fall.share_before) >= min(_MOST, 2.5 * share):
            return False
        self.share, self._age, self._excess = (share + fall.share_before) / 2, 0, 0
        return True
