"""All that `correct` fits, as one JSON file."""

from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np
from pydantic import ValidationError, model_validator

from agora import Floats, InputError, Ints, first_problem, stats, suggest

from ..measuring import Measurer, Scored, lowest
from .detector import Detector, Reading
from .domains import Domains
from .mixture import Calibration, Mixture
from .plain import Plain, Vector
from .predictors import Forest, Linear, Network, Quantiles

Method = Literal["none", "constant", "linear", "network", "forest", "distribution"]
METHODS: tuple[Method, ...] = get_args(Method)
FILE = "corrector.json"
MAX_BYTES = 100_000_000
# The detector learns from at most this many pairs.
_DETECTOR_PAIRS = 5000


class Corrector(Plain):
    format: Literal[1] = 1
    #: A description only, so that a file cannot choose which code runs.
    scorer: str
    measures: list[str]
    shift: Vector
    linear: Linear
    #: These two predict original minus rephrased. Regularisation then pulls them toward a
    #: constant shift, and not toward the same score for every text.
    network: Network
    forest: Forest
    calibration: Calibration
    quantiles: Quantiles
    detector: Detector
    #: Only in a corrector for corpora from other domains than its pairs'.
    domains: Domains | None = None

    @model_validator(mode="after")
    def _fits_its_measures(self) -> Self:
        x = np.zeros((2, len(self.measures)))
        parts = [self.shift, self.linear.intercept, self.network.output.intercept]
        parts += [self.forest.value[0], self.calibration.slope, self.calibration.correlation]
        if set(map(len, parts)) != {len(self.measures)}:
            raise ValueError("its parts are for different measures")
        # Parts of the wrong shape raise a ValueError here, and not in the middle of a corpus.
        for method in METHODS:
            self.predict(x, method)
        self.estimate(x, np.arange(2), self.detector.read(["a", "b"]))
        return self

    @classmethod
    def fit(
        cls, scored: Scored, rows: Ints, measurer: Measurer, seed: int, domain: Ints | None = None
    ) -> Self:
        """`domain` numbers the domain of each pair, for a corrector of other domains."""
        y, x, origin = scored.original[rows], scored.rephrased[rows], scored.pairs.origin[rows]
        linear = Linear.fit(x, y)
        few = _spread_over_originals(origin, seed)
        texts = scored.pairs.table.iloc[rows[few]]
        sides = texts["original"].tolist(), texts["rephrased"].tolist()
        if domain is None:
            detector, human, model = Detector.fit(*sides, origin[few])
        else:
            detector, human, model = Detector.fit(*sides, domain[rows[few]], "style")
        calibration, domains = Calibration.fit(y, x, origin, human, model, origin[few]), None
        if domain is not None:
            of_few = y[few], x[few], human, model, domain[rows[few]]
            domains = Domains.fit(*of_few, calibration.likeness)
        return cls(
            scorer=measurer.label,
            measures=list(measurer.measures),
            shift=(x - y).mean(axis=0),
            linear=linear,
            network=Network.fit(x, y - x, seed),
            forest=Forest.fit(x, y - x, seed),
            quantiles=Quantiles.fit(linear.predict(x), y),
            detector=detector,
            calibration=calibration,
            domains=domains,
        )

    def estimate(
        self,
        scores: Floats,
        origin: Ints,
        reading: Reading | None,
        anyway: bool = False,
        fewest: int = 0,
    ) -> Mixture:
        """A corpus's share of rephrasings, and its mean scores before rephrasing."""
        corpus = scores, origin, reading, anyway, fewest
        if self.domains:
            found = self.domains.estimate(self.calibration.likeness, *corpus)
        else:
            found = self.calibration.estimate(*corpus)
        return found._replace(means=list(map(_on_scale, found.means, self.measures)))

    def predict(self, scores: Floats, method: Method = "linear") -> Floats:
        """The original scores of rephrasings that have these scores."""
        match method:
            case "none":
                return scores
            case "constant":
                return scores - self.shift
            case "distribution":
                return self.quantiles.restore(self.linear.predict(scores))
            case "linear":
                predicted = self.linear.predict(scores)
            case "network" | "forest":
                predicted = scores + getattr(self, method).predict(scores)
            case _:
                raise InputError(f"There is no method '{method}'. {suggest(method, METHODS)}")
        return np.asarray(predicted.clip(list(map(lowest, self.measures)), 1))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From the folder that `correct` wrote, or from its file."""
        path = Path(path).expanduser()
        path = path / FILE if path.is_dir() else path
        cure = "Make one with `agora rephrase correct PAIRS --out DIR`."
        if not path.is_file():
            raise InputError(f"There is no corrector at {path}. {cure}")
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path} is past the limit of {MAX_BYTES:,} bytes. {cure}")
            return cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        except ValidationError as error:
            fault = ": ".join(filter(None, first_problem(error)))[:200]
            raise InputError(f"{path} is not a whole corrector ({fault!r}). {cure}") from None


def _on_scale(mean: stats.Estimate, measure: str) -> stats.Estimate:
    value, low, high = (one and min(max(one, lowest(measure)), 1.0) for one in mean[:3])
    return mean._replace(value=value, low=low, high=high)


def _spread_over_originals(origin: Ints, seed: int) -> Ints:
    """The rows for the detector: one of each original before a second of any."""
    import pandas

    shuffled = pandas.Series(origin).sample(frac=1, random_state=np.random.default_rng(seed))
    nth = shuffled.groupby(shuffled).cumcount().sort_values(kind="stable")
    return np.sort(nth.index[:_DETECTOR_PAIRS].to_numpy())
