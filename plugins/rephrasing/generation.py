"""A corpus as a study: each text is an agent, and posts its own rephrasing in a step of its own.

So a corpus has the cache, the cost cap, resuming and replay of any other study.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from itertools import count
from typing import ClassVar, Self

import numpy as np
import orjson
from pydantic import Field, PrivateAttr

from agora import (
    Agent,
    Channel,
    Context,
    CutOffError,
    Graph,
    InputError,
    InputFile,
    Metric,
    Network,
    Post,
    Random,
    RefusalError,
    Scenario,
    State,
    StudyError,
    Ties,
    Turn,
    UnreadableError,
    View,
    World,
)

from ..tables import Frame, Source, column, load, name_of
from .generation_asking import Instruction

#: What became of a text.
STATUSES = REPHRASED, EMPTY, TOO_LONG, REFUSED, CUT_OFF, NO_REPLY = (
    "rephrased",
    "empty",
    "too long",
    "refused",
    "cut off",
    "no reply",
)
#: In bytes. The rephrasing of a longer text would not fit the longest reply limit.
LONGEST = 24_000
#: Starts the name of each node attribute that is one of the user's other columns.
OTHER = "column:"
_TEXT_COLUMNS = ("original", "reviewtext", "full_text", "tweet", "review", "body", "content")


def _read(source: Source, text: str | None) -> tuple[Frame, str]:
    """The table, and the name of its column of texts."""
    if text is not None:
        return load(source, [text]), text
    with suppress(InputError):
        return load(source, ["text"]), "text"
    table = load(source)
    found = [title for name in ("text", *_TEXT_COLUMNS) if (title := column(table, name))]
    if len(found) != 1:
        titles = ", ".join(repr(str(title)[:30]) for title in (found or table.columns[:12]))
        raise InputError(
            f"{name_of(source)} has no column 'text'. Say with --text which one holds the texts: "
            f"{titles}."
        )
    return _read(source, found[0])


def _ids(texts: list[str]) -> list[str]:
    """Each text's digest, and which of its copies this is. So copies get samples of their own,
    and a text finds its cached replies whatever rows are added, dropped or moved.
    """
    copies, ids = Counter[str](), []
    for text in texts:
        copies[name := blake2b(text.strip().encode(), digest_size=8).hexdigest()] += 1
        ids.append(f"{name}-{copies[name]}")
    return ids


class Corpus(Network):
    """A table of texts, as agents without ties. `agora rephrase generate` sets it up."""

    fixed: ClassVar[bool] = True
    social: ClassVar[bool] = False

    path: InputFile | None = Field(default=None, description="The table.")
    text: str | None = Field(default=None, description="The column of texts, if not 'text'.")
    longer_than: int = Field(default=0, ge=0, description="Keep only texts of more words.")
    digest: str | None = Field(
        default=None, description="Of a data frame given in place of a file."
    )
    _frame: Graph | None = PrivateAttr(None)

    @classmethod
    def of_frame(cls, frame: Frame, text: str | None, longer_than: int) -> Self:
        frame = load(frame, list(getattr(frame, "columns", ())))  # every column as text
        graph = cls(text=text, longer_than=longer_than)._graph_of(frame)
        content = orjson.dumps({name: cells.tolist() for name, cells in graph.attributes.items()})
        digest = f"blake2b:{blake2b(content, digest_size=16).hexdigest()}"
        corpus = cls(text=text, longer_than=longer_than, digest=digest)
        corpus._frame = graph
        return corpus

    def build(self, rng: Random) -> Graph:
        if self.path is not None:
            return self._graph_of(self.path)
        if self._frame is None:
            raise InputError("The corpus needs a `path`, or its data frame passed again.")
        return self._frame

    def _graph_of(self, source: Source) -> Graph:
        table, title = _read(source, self.text)
        notes, rows = list(table.attrs.get("notes", ())), len(table)
        texts = table.pop(title).fillna("").to_numpy(object)
        if not any(text.strip() for text in texts):
            raise InputError(f"{name_of(source)} has no text in its column '{title}'.")
        kept = np.arange(rows)
        if self.longer_than:
            kept = np.flatnonzero([len(text.split()) > self.longer_than for text in texts])
            if not len(kept):
                raise InputError(f"No text has over {self.longer_than:,} words. Ask for fewer.")
            notes.append(f"{len(kept):,} of {rows:,} texts have over {self.longer_than:,} words.")
        attributes = {"row": kept + 1, "text": texts[kept]} | {
            f"{OTHER}{name}": cells.astype("str").to_numpy(object, na_value=None)[kept]
            for name, cells in table.items()
        }
        ids = np.array(_ids(attributes["text"].tolist()), dtype=object)
        return Graph(ids, Ties(len(ids), [], []), attributes, tuple(notes))


class OneByOne(Channel):
    """Everyone speaks once, in a random order that all seeds share, and then nobody does."""

    look_ahead: ClassVar[int] = 1024

    order: int = Field(default=0, ge=0, description="Another number gives another order.")

    def turns(self, world: World, rng: Random) -> Iterator[Turn]:
        # The first steps are then a random sample, to estimate costs from or to stop at.
        ids = world.graph.ids
        places = np.array([Random(self.order, name).seed for name in ids], dtype=np.uint64)
        speakers = places.argsort(kind="stable")
        yield from map(Turn, ids[speakers], speakers.reshape(-1, 1))
        yield from (Turn(f"silence-{step}", speakers[:0]) for step in count(1))


class Rephraser(Agent, Instruction):
    """Posts a model's rephrasing of its own text in a `corpus`."""

    columns: tuple[str, str] = Field(
        default=("original", "rephrased"), description="The two sides' names in pairs.csv."
    )

    def check(self, scenario: Scenario) -> None:
        self.check_template(scenario)

    async def post(self, ctx: Context, me: State) -> Post:
        """Without a rephrasing the post is void, and its cause is the text's status."""
        if (texts := ctx.world.graph.attributes.get("text")) is None:
            raise StudyError("The agent 'rephraser' needs texts. Use it on the network 'corpus'.")
        if not (text := texts[me.index].strip()):
            raise UnreadableError(EMPTY)
        if len(text.encode()) > max(LONGEST, 3 * (self.max_tokens or 0)):
            raise UnreadableError(TOO_LONG)
        try:
            rephrased = await self.rephrase(ctx, text, once=True)
        except UnreadableError as error:
            status = {RefusalError: REFUSED, CutOffError: CUT_OFF}.get(type(error), NO_REPLY)
            raise UnreadableError(status) from None
        return Post(author=me.index, stance=0, text=rephrased)


class Rephrasings(Metric):
    """How many of a corpus's texts have had their turn, and how many were rephrased."""

    over_ordinary: ClassVar[bool] = False
    reads_posts: ClassVar[bool] = True

    def measure(self, view: View, rng: Random) -> dict[str, float]:
        return {"texts": min(view.step, view.world.size), "rephrased": len(view.posts)}
