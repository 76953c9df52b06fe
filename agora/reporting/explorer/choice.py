"""Which runs the explorer is to hold, most wanted first."""

from collections.abc import Sequence
from dataclasses import dataclass

from agora.errors import InputError, suggest
from agora.results.results import Results, RunResult

MEGABYTES = 8
#: Browsers refuse a text of over 512 MB.
MAX_MEGABYTES = 400


@dataclass(frozen=True)
class Choice:
    """No names, or no seeds, means all of them."""

    #: Conditions, or variants' labels.
    only: Sequence[str] = ()
    seeds: Sequence[int] = ()
    megabytes: float = MEGABYTES

    @classmethod
    def of(
        cls, results: Results, only: Sequence[str], seeds: Sequence[int], megabytes: float | None
    ) -> "Choice":
        """A user's choice, checked against the study."""
        only = [only] if isinstance(only, str) else list(only)
        known = {name for one in results.variants for name in (one.condition, one.label)}
        for name in only:
            if name not in known:
                raise InputError(f"'{name}' is no condition of this study. {suggest(name, known)}")
        if isinstance(seeds, int):  # which would be a count, as in `agora.run`, or one seed
            raise InputError(f"Give the seeds as a list, such as seeds=[{seeds}].")
        for seed in seeds:
            if seed not in results.seeds:
                first, last = results.seeds[0], results.seeds[-1]
                raise InputError(f"There is no seed {seed}. They go from {first} to {last}.")
        megabytes = MEGABYTES if megabytes is None else megabytes
        if not 0 <= megabytes <= MAX_MEGABYTES:
            raise InputError(f"The explorer's room must be from 0 to {MAX_MEGABYTES} MB.")
        if not megabytes and (only or seeds):
            raise InputError("With no room there is no explorer, so no runs can be chosen for it.")
        return cls(only, list(seeds), megabytes)

    def groups(self, results: Results) -> list[list[RunResult]]:
        """Each chosen run, followed by its baseline. Seed by seed, and never by their results.

        Within a seed, every condition comes once before any comes twice, and attacks come first.
        """
        variants = {one.id: one for one in results.variants}
        names = [
            name
            for name, one in variants.items()
            if not self.only or one.condition in self.only or one.label in self.only
        ]
        # Grids mostly rise, so an intervention's last variant is its strongest.
        leads = {variants[name].condition: name for name in names if variants[name].baseline}
        attacks = {one.parent for one in variants.values()}
        names.sort(key=lambda n: (leads.get(variants[n].condition) != n, n not in attacks))

        runs = {(run.variant.id, run.seed): run for run in results.runs}
        return [
            [runs[one, seed] for one in (name, variants[name].baseline) if one]
            for seed in dict.fromkeys(self.seeds or results.seeds)
            for name in names
        ]
