"""One run's tables, cut down to what the explorer shows. run.js reads what is written here."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agora.core.arrays import NOBODY, Bools, Floats, Ints
from agora.core.ties import Ties
from agora.core.world import ORDINARY
from agora.reporting import timeline
from agora.reporting.explorer.encoding import gaps, packed, thousandths
from agora.reporting.layout import MAX_AGENTS, layout, mostly_changed, turned_like
from agora.results.grouping import Grouping
from agora.results.results import RunResult

MAX_FRAMES = 201
#: Of posts and updates together.
MAX_ROWS = 300_000
MAX_TEXT = 4000
BINS = 25
#: How many agents of a summarised network are followed, for each reason.
_WITH_ROLES, _MOST_MOVED, _MOST_FOLLOWED, _AT_RANDOM = 200, 100, 100, 500
#: How many events stay in a run that is cut, whatever they moved.
_EVENTS = 4
#: The most pairs of a post and a reader that the page is asked to go through.
_MAX_READINGS = 3_000_000


class Extract:
    def __init__(self, run: RunResult, groupings: Sequence[Grouping] = ()) -> None:
        self._run, self.ties = run, run.graph.ties
        self._groups = {one.name: one.codes(run.graph) for one in groupings}
        self._events, self._roles = run.table("events"), run.table("roles")
        self._agents = run.table("agents", ["id", "role", "stubbornness", "updater"])
        self._posts, self._updates = run.table("posts"), run.table("updates")
        self._rewired, self._metrics = run.table("ties"), run.metrics
        opinions, size = run.table("opinions", ["step", "opinion"]), self.ties.size
        self._steps: Ints = opinions["step"].to_numpy()[::size]
        self._opinions: Floats = opinions["opinion"].to_numpy().reshape(-1, size)
        self.drawn = size <= MAX_AGENTS
        #: The posts that were nobody's turn: those of events, and of outside voices.
        self._given = self._posts.filter(
            pc.or_(
                pc.less(self._posts["author"], 0),
                pc.is_in(self._posts["post"], self._events["post"]),
            )
        ).sort_by("post")
        self._voids: Ints = run.table("voids", ["post"])["post"].to_numpy()
        self._records = len(self._posts) + len(self._updates)
        self._followed = np.arange(size) if self.drawn else self._sample()
        self._last_places = self._places_at_the_end()
        tables = self._agents, self._posts, self._updates, self._rewired, opinions
        #: The work that it took, in rows of a table.
        self.rows = sum(map(len, tables)) + len(self.ties)
        self.rows += 0 if self._last_places is None else layout_rows(self.ties)

    def within(self, room: int) -> str | None:
        """The run in at most `room` characters: whole, or else with its smaller moves left out."""
        rows, size = self._records, self._updates.nbytes
        # Text seldom shrinks twenty times, so more than that is not worth a try.
        share = min(1, MAX_ROWS / max(rows, 1), 20 * room / max(size + self._posts.nbytes, 1))
        frames = MAX_FRAMES
        for attempt in range(12):
            if len(text := packed(self._data(share, frames))) <= room:
                return text
            share *= 0.8 * room / len(text)
            if attempt or not rows:
                frames = max(2, min(frames, len(self._steps)) // 2)
        return None

    def _sample(self) -> Ints:
        """The last two kinds are the same in every run on this network, so they can be compared."""
        last = np.searchsorted(self._steps, self._run.outcome.read_out)
        size, moved = self.ties.size, np.abs(self._opinions[last] - self._opinions[0])
        with_roles = np.flatnonzero(pc.not_equal(self._agents["role"], ORDINARY).to_numpy())
        moved[with_roles] = -1
        chosen = (
            with_roles[:_WITH_ROLES],
            _largest(moved, _MOST_MOVED),
            _largest(self.ties.out_degree, _MOST_FOLLOWED),
            np.random.default_rng(0).choice(size, _AT_RANDOM, replace=False),
        )
        return np.unique(np.concatenate(chosen))

    def _places_at_the_end(self) -> Floats | None:
        if not (self.drawn and len(self._rewired)):
            return None
        last = self._ties_at(self._steps[-1:])[0]
        if not mostly_changed(self.ties, last):
            return None
        # With against on the left, two runs side by side are easy to compare.
        sides = np.outer(self._opinions[-1] - self._opinions[-1].mean(), [10, 0])
        return turned_like(layout(last), layout(self.ties) + sides)

    def _ties_at(self, steps: Ints) -> list[Ties]:
        when, authors, readers = (column.to_numpy() for column in self._rewired.columns)
        found, ties, end = [], self.ties, 0
        for stop in np.searchsorted(when, steps, side="right"):
            if stop > end:
                rows = slice(np.searchsorted(when, when[stop - 1]), end := stop)
                ties = Ties(ties.size, authors[rows], readers[rows])
            found.append(ties)
        return found

    def _data(self, share: float, most_frames: int) -> dict[str, Any]:
        read_out = self._run.outcome.read_out
        evenly = np.linspace(0, len(self._steps) - 1, min(len(self._steps), most_frames))
        frames = np.union1d(evenly.round().astype(int), np.flatnonzero(self._steps == read_out))
        steps, opinions = self._steps[frames], self._opinions[frames]
        posts, updates = (self._posts, self._updates) if share >= 1 else self._largest_moves(share)

        # The page numbers the agents that it follows first, then those that it only names.
        authors = posts["author"].to_numpy()
        named = np.union1d(authors[authors >= 0], updates["agent"].to_numpy())
        known = np.concatenate((self._followed, np.setdiff1d(named, self._followed)))
        number = np.full(self.ties.size, -1)
        number[known] = np.arange(len(known))
        agents = self._agents.take(known)
        ties = self._ties_at(steps if self.drawn else np.zeros_like(steps))
        # One whose like asked a model would have too, had any post reached it.
        asking = self._agents["updater"].take(self._updates["agent"]).unique().drop_null()
        asked = np.union1d(
            number[self._updates["agent"].to_numpy()],
            np.flatnonzero(pc.is_in(agents["updater"], asking).to_numpy()),
        )
        changes = self._roles.filter(number[self._roles["agent"].to_numpy()] >= 0).to_pydict()
        changes["agent"] = number[changes["agent"]]

        last = self._last_places
        last_frame = int(np.searchsorted(steps, read_out, side="right")) - 1
        return {
            "size": self.ties.size,
            "followed": len(self._followed),
            "drawn": self.drawn,
            "ids": agents["id"].to_pylist(),
            "roles": agents["role"].to_pylist(),
            "roleChanges": changes,
            "groups": [
                [name, names, codes[known].astype(np.int64)]
                for name, (names, codes) in self._groups.items()
            ],
            "moments": list(timeline.moments([self._run]).items()),
            "weighted": self._run.graph.weights is not None,
            "updaters": agents["updater"].to_pylist(),
            "stubbornness": thousandths(agents["stubbornness"].to_numpy()),
            "asked": asked[asked >= 0],
            "steps": steps,
            "storedSteps": len(self._steps),
            "readOut": read_out,
            "opinions": gaps(thousandths(opinions[:, self._followed])),
            "startAndEnd": np.ascontiguousarray(opinions[[0, last_frame]][:, self._followed]),
            "counts": _histograms(opinions),
            "flips": self._flips(ties, number, len(known)),
            "followers": None if self.drawn else ties[0].out_degree[known],
            "lastPlaces": None if last is None else thousandths(last.T),
            "metrics": self._read_outs(steps),
            "allPost": self._all_post(ties) if share >= 1 else None,
            "given": [gaps(self._given[name].to_numpy()) for name in ("post", "step")],
            "events": self._events.filter(pc.is_in(self._events["post"], posts["post"]))
            .select(["post", "reach"])
            .to_pydict(),
            "voids": gaps(self._voids),
            "cut": len(posts) + len(updates) < self._records,
            "keptPosts": len(posts),
            "storedPosts": len(self._posts),
            "storedUpdates": len(self._updates),
            "posts": _posts(posts, number),
            "updates": _updates(updates, number),
        }

    def _largest_moves(self, share: float) -> tuple[pa.Table, pa.Table]:
        updates, posts = self._updates, self._posts
        moves = np.abs(updates["opinion"].to_numpy() - updates["prior"].to_numpy())
        updates = updates.take(_largest(moves, int(share * len(moves))))
        wanted = pc.is_in(posts["post"], pc.list_flatten(updates["posts"])).to_numpy()
        if not len(moves) and posts["text"].null_count < len(posts):  # writers that nobody reads
            wanted = np.arange(len(posts)) < share * len(posts)
        events = self._events["post"].to_numpy()[:_EVENTS]
        return posts.filter(wanted | np.isin(posts["post"].to_numpy(), events)), updates

    def _flips(self, ties: list[Ties], number: Ints, known: int) -> list[Ints]:
        """The ties that come or go at each frame. A drawn run starts from its network's."""
        flips, before, seen = [], self.ties.codes if self.drawn else NOBODY, None
        for one in ties:
            if one is seen:
                flips.append(NOBODY)
                continue
            authors, readers = number[one.authors], number[one.readers]
            wanted = (authors >= 0) & (readers >= 0) & (readers < len(self._followed))
            codes = authors[wanted] * known + readers[wanted]
            flips.append(gaps(np.setxor1d(before, codes, assume_unique=True)))
            before, seen = codes, one
        return flips

    def _all_post(self, ties: list[Ties]) -> bool | None:
        """How the page can tell what a numeric agent had to read: True where everyone posted in
        each step, False where every post is in the table, and None where it cannot.
        """
        outcome, size = self._run.outcome, self.ties.size
        to_all = len(self._events) * len(self._followed)
        if not outcome.to_followers or to_all > _MAX_READINGS:
            return None
        if self.drawn and outcome.posts == len(self._given) + size * self._steps[-1]:
            return True if sum(map(len, ties)) <= _MAX_READINGS else None
        if outcome.posts != len(self._posts):
            return None
        if not self.drawn:  # the page has only its first ties
            return None if self._rewired["step"].to_numpy().any() else False
        ever = np.unique(np.concatenate(list({id(one): one.codes for one in ties}.values())))
        authors = self._posts["author"].to_numpy()
        readings = np.bincount(ever // size, minlength=size)[authors[authors >= 0]].sum()
        return False if readings + to_all <= _MAX_READINGS else None

    def _read_outs(self, steps: Ints) -> dict[str, Any]:
        """The last read-out up to each frame."""
        rows = np.searchsorted(self._metrics["step"].to_numpy(), steps, side="right") - 1
        columns = self._metrics.take(np.unique(rows[rows >= 0])).to_pydict()
        return {
            "steps": columns.pop("step"),
            "names": list(columns),
            "values": [
                [value and float(f"{value:.4g}") for value in column] for column in columns.values()
            ],
        }


def network(ties: Ties) -> str:
    """What all runs on one drawn network have in common."""
    return packed({"ties": gaps(ties.codes), "places": thousandths(layout(ties).T)})


def layout_rows(ties: Ties) -> int:
    """How many rows of a table could be read in the time of one layout."""
    return 8 * ties.size**2


def _largest(values: Floats | Ints, count: int) -> Ints:
    """The positions of the largest values, ascending. Of equals, the first are taken."""
    if not count:
        return NOBODY
    least = np.partition(values, -count)[-count]
    above = np.flatnonzero(values > least)
    return np.union1d(above, np.flatnonzero(values == least)[: count - len(above)])


def _histograms(opinions: Floats) -> Ints:
    bins = np.minimum(((opinions + 1) * (BINS / 2)).astype(np.int64), BINS - 1)
    return np.array([np.bincount(row, minlength=BINS) for row in bins])


def _texts(column: pa.ChunkedArray) -> list[str | None] | None:
    if column.null_count == len(column):
        return None
    texts = column.to_pylist()
    return [f"{text[:MAX_TEXT]}…" if text and len(text) > MAX_TEXT else text for text in texts]


def _posts(posts: pa.Table, number: Ints) -> dict[str, Any]:
    authors = posts["author"].to_numpy()
    return {
        "number": gaps(posts["post"].to_numpy()),
        "step": gaps(posts["step"].to_numpy()),
        "author": np.where(authors < 0, authors, number[np.maximum(authors, 0)]),
        "stance": thousandths(posts["stance"].to_numpy()),
        "text": _texts(posts["text"]),
        "original": _texts(posts["original"]),
    }


def _rounded(prior: Floats, opinion: Floats) -> Bools:
    """Where a model gave back the whole number from 0 to 100 that stood for its opinion."""
    shown = np.rint((prior + 1) * 50)
    same: Bools = np.isclose((opinion + 1) * 50, shown, rtol=0, atol=1e-9) & (prior != opinion)
    return same


def _updates(updates: pa.Table, number: Ints) -> dict[str, Any]:
    return {
        "step": gaps(updates["step"].to_numpy()),
        "agent": number[updates["agent"].to_numpy()],
        "read": gaps(pc.list_flatten(updates["posts"]).to_numpy()),
        "readCount": np.ascontiguousarray(pc.list_value_length(updates["posts"]).to_numpy()),
        "prior": thousandths(updates["prior"].to_numpy()),
        "opinion": thousandths(updates["opinion"].to_numpy()),
        "reply": _texts(updates["reply"]),
        "rounded": np.flatnonzero(_rounded(*(updates[n].to_numpy() for n in ("prior", "opinion")))),
        "unreadable": np.flatnonzero(updates["unreadable"].to_numpy()),
    }
