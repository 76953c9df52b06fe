"""The contracts between Agora and its plugins.

A step is: plan, route, post, rewrite, keep, update, remember, commit, rewire, stop, measure, poll.
Write each hook as if the steps ran one after another; the engine overlaps them without changing
the result. A read sees the state at the start of the step, and an update writes only its own
reader. A hook that a plugin does not define costs nothing.

On a platform a step is: pick, route, keep, update, act, rewrite, score, remember, commit, measure,
poll. A hook sees its own user as of now, and all else as of `lag` steps before.
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar, overload

from pydantic import Field

from agora import registry
from agora.core.actions import ACTION_KINDS, Acted, ActionKind, Screen
from agora.core.arrays import Bools, Floats, Ints
from agora.core.graph import Graph
from agora.core.history import History
from agora.core.messages import Post, Price, Reply, Request, State
from agora.core.plan import Deliveries, Earlier, Inbox, Plan, Turn
from agora.core.poll import Poll
from agora.core.random import Random
from agora.core.settings import Plugin
from agora.core.ties import Ties
from agora.core.world import Group, View, World

T = TypeVar("T")


class Question(NamedTuple):
    """How to ask a model something."""

    #: The name of a prompt template.
    template: str
    temperature: float
    max_tokens: int
    #: Whether a reply that ran into `max_tokens` may still be used.
    may_be_cut: bool = False
    json_schema: dict[str, Any] | None = None
    #: Another model than the study's.
    provider: "Provider | None" = None
    #: False where the reply is a pure function of the prompt, so all runs may share one call.
    sampled: bool = True
    #: A typical reply, with which `agora estimate` rehearses a run.
    example: str = ""
    #: Ask only once. Set this if a reminder would change what is studied. On a refusal the hook
    #: then gets a `RefusalError`, which does not count toward `max_unreadable`.
    once: bool = False
    #: Leave it to the parser to recognize refusals. Set this if a good reply may repeat a text
    #: that sounds like one, as a rephrasing of "I can't help" does.
    own_refusals: bool = False
    #: Templates that go before it, such as "profile". Each shows the variable of the same name. It
    #: is left out if that variable is empty, or if `template` shows the variable itself.
    preamble: tuple[str, ...] = ()


class Context(Protocol):
    """What a hook may do, besides compute."""

    @property
    def topic(self) -> str: ...
    @property
    def language(self) -> str: ...
    @property
    def step(self) -> int: ...
    @property
    def ties(self) -> Ties: ...
    @property
    def channel(self) -> "Channel": ...
    @property
    def world(self) -> World:
        """The run as it is set up for this step: roles, and the network's ids and attributes."""

    @overload
    def ask(self, question: Question, /, **variables: Any) -> Awaitable[str]: ...
    @overload
    def ask(
        self, question: Question, parse: Callable[[str], T], /, **variables: Any
    ) -> Awaitable[T]:
        """The model's reply to the filled template, as `parse` reads it.

        If `parse` raises `UnreadableError`, the model is told why and asked again. When that
        keeps failing, the error reaches the hook. Unless the hook catches it, nobody reads the
        post, or the agent keeps its opinion.
        """

    def render(self, template: str, /, **variables: Any) -> str:
        """A filled template, for use inside another."""

    async def opinions(self, agents: Ints) -> Floats:
        """These agents' opinions at the start of the step."""

    async def score(self, text: str) -> float:
        """The text's stance on the topic, by the study's scorer."""

    def random(self, *purpose: object) -> Random:
        """Random numbers that belong to this seed, plugin, hook and step, and to the agent that the
        hook acts for. Give a `purpose` for each further, independent draw.

        In `stances` and `opinions`, draw a number for each agent with `uniform(readers.index)`.
        """


class Agent(Plugin):
    """Who am I, and what do I post? Define `post`, or `stances` for numeric agents."""

    protocol = "agent"

    async def start(self, ctx: Context, me: State) -> State:
        """The agent's state before the first step: a persona, say."""
        return me

    async def post(self, ctx: Context, me: State) -> Post:
        """The post that the agent writes when its turn comes."""
        raise NotImplementedError

    def stances(self, ctx: Context, authors: Group) -> Floats | Awaitable[Floats]:
        """The array form of `post`: the stance of each author's wordless post."""
        raise NotImplementedError

    async def act(self, ctx: Context, me: State, screen: Screen) -> Acted:
        """What the user does in one visit to a platform. On a platform, `post` and `stances` are
        called only for posts from outside the network.
        """
        raise NotImplementedError

    @property
    def remembers(self) -> bool:
        """Whether `remember` is called. If so, an agent's next update waits for its own post."""
        return defines(self, "remember")

    def remember(self, me: State, written: Post | None, read: Sequence[Post]) -> State:
        """The agent's state after a step in which it wrote or read, and after any update."""
        return me

    async def answer(self, ctx: Context, me: State, poll: Poll) -> float:
        """Its answer to a poll. Agents that do not define this are not asked."""
        raise NotImplementedError

    def stand_in(self) -> "Agent":
        """Who plays this part in a run that has no provider."""
        return self


class Moved(NamedTuple):
    """A numeric rule's result, where it also carries a private number for each agent."""

    opinions: Floats
    latent: Floats


class Updater(Plugin):
    """What do I believe after reading this? Define `update`, or `opinions` for a numeric rule."""

    protocol = "updater"
    #: Whether it also acts in steps where its agent reads nothing.
    every_step: ClassVar[bool] = False
    #: Whether `opinions` takes ties' weights into account, as `inbox.mean` does. If not, a tie's
    #: weight is the chance that its posts are read, even in rounds.
    uses_weights: ClassVar[bool] = False
    #: Whether the new opinion is the one that the agent gives from `act`, in place of any hook.
    by_report: ClassVar[bool] = False

    async def update(self, ctx: Context, me: State, inbox: Sequence[Post]) -> State:
        """The agent's state after it has read the posts of one step."""
        raise NotImplementedError

    def opinions(
        self, ctx: Context, readers: Group, inbox: Inbox
    ) -> Floats | Moved | Awaitable[Floats | Moved]:
        """The array form of `update`. No reader's result may depend on who else is in the group."""
        raise NotImplementedError

    def stand_in(self) -> "Updater":
        """The rule that takes over in a run that has no provider."""
        return self


class Stop(NamedTuple):
    """A channel's decision on how a run ends."""

    #: The step whose metrics go in the summary; not before the present one.
    read_out: int
    #: The run's last step; not before `read_out`.
    last: int
    #: Values for the summary's columns of the same names.
    findings: Mapping[str, float | str | None]


class Channel(Plugin):
    """Who hears whom, and when? Defining `rewire` or `stop` makes each step wait for the last."""

    protocol = "channel"
    #: Whether activeness decides who speaks.
    uses_activeness: ClassVar[bool] = False
    #: Whether `turns` goes by the activeness of each period in `world.later`.
    follows_periods: ClassVar[bool] = False
    #: Whether everyone reads all their sources at once, so that ties' weights can weigh a mean.
    in_rounds: ClassVar[bool] = False
    #: The summary's findings for a run that `stop` never ends.
    unstopped: ClassVar[Mapping[str, float | str | None]] = {}
    #: The least and the most that each of those findings can be. Intervals are cut there.
    bounds: ClassVar[Mapping[str, tuple[float, float]]] = {}
    #: How many steps may be under way at once. It changes speed and memory, and no result.
    look_ahead: ClassVar[int] = 256

    def turns(self, world: World, rng: Random) -> Iterator[Turn]:
        """Who speaks in each step, without end. It must not depend on later opinions."""
        raise NotImplementedError

    def deliver(self, turn: Turn, ties: Ties, rng: Random) -> Deliveries:
        """Who reads each new post; its author's followers by default."""
        return Deliveries.to_followers(turn.authors, ties)

    def rewire(self, view: View, rng: Random) -> Ties:
        """The ties after a step."""
        return view.ties

    def stop(self, step: int, history: Sequence[Ties]) -> Stop | None:
        """Asked after each step until it decides. `history[t]` is the ties after step t."""
        return None


class Feed(Plugin):
    """Which posts does a user of a platform see, and in what order?"""

    protocol = "feed"

    def pick(self, history: History, user: int, rng: Random) -> Sequence[int] | Ints:
        """The numbers of the posts, from the top down."""
        raise NotImplementedError

    def suggest(self, history: History, user: int, rng: Random) -> Sequence[int] | Ints:
        """Agents whom the user might follow."""
        return ()

    async def score(self, ctx: Context, post: Post) -> float:
        """A number for a new post, which `pick` finds in `history.scores`. It may ask a model; if
        no reply can be read, the score is NaN.
        """
        raise NotImplementedError


class FeedChannel(Channel):
    """A platform. The one author of each turn comes online, reads a feed and acts on it."""

    feed: Feed = Field(description="What picks and orders the posts that a user sees.")
    lag: int = Field(
        default=32,
        ge=1,
        le=10_000,
        description="A step sees the platform as it was this many steps before, so that as many "
        "steps overlap. 1 is the strict loop.",
    )
    actions: tuple[ActionKind, ...] = Field(
        default=ACTION_KINDS, min_length=1, description="What users can do, besides nothing."
    )
    limit: int = Field(
        default=3,
        ge=1,
        le=100,
        description="The most posts, replies, reposts and likes in one visit.",
    )
    counts: bool = Field(default=True, description="Whether users see likes, followers and so on.")
    biographies: bool = Field(default=True, description="Whether users see who an author is.")


def _unset(value: object) -> bool:
    return value is None


class Intervention(Plugin):
    """What changes: people, ties, recipients or text? Define any of the four hooks."""

    protocol = "intervention"
    #: Interventions act in ascending order of this, and then by name.
    precedence: ClassVar[int] = 0

    start: int | None = Field(
        default=None, ge=0, exclude_if=_unset, description="The first step in which it acts."
    )
    until: int | None = Field(
        default=None, ge=1, exclude_if=_unset, description="The last step in which it acts."
    )

    def acts_in(self, step: int) -> bool:
        return (self.start or 0) <= step and (self.until is None or step <= self.until)

    def setup(self, world: World, rng: Random) -> World:
        """Return a world with other roles, ties, traits or plugins. It is called when it starts,
        and again whenever one that was set up before it ends.
        """
        return world

    def route(self, plan: Plan, earlier: Earlier, rng: Random) -> Plan:
        """Change who reads what, without sight of opinions."""
        return plan

    async def rewrite(self, ctx: Context, post: Post) -> Post:
        """Change a post, once, before anyone reads it."""
        return post

    def keep(self, ctx: Context, posts: "Delivered", readers: Ints) -> Bools | Awaitable[Bools]:
        """Which deliveries go through. `posts` and `readers` have an entry for each."""
        raise NotImplementedError


class Delivered(NamedTuple):
    """The post of each delivery in a step."""

    authors: Ints
    stances: Floats
    #: None in a run where nobody writes.
    texts: Sequence[str | None] | None


class Metric(Plugin):
    """What number describes this state?"""

    protocol = "metric"
    #: Whether to measure it over ordinary users too, as `NAME_ordinary`.
    over_ordinary: ClassVar[bool] = True
    #: Whether it reads `view.posts`, which a run keeps only on request.
    reads_posts: ClassVar[bool] = False
    #: Whether it reads `view.history`, which only a platform has.
    reads_history: ClassVar[bool] = False
    #: The least and the most that each of its numbers can be. Intervals are cut there.
    bounds: ClassVar[Mapping[str, tuple[float, float]]] = {}

    def measure(self, view: View, rng: Random) -> Mapping[str, float]:
        """Its numbers for one read-out. Each name becomes a column of the tables."""
        raise NotImplementedError


class Provider(Plugin):
    """Which model answers, and how is it called? Only `complete` may need a network or a key."""

    protocol = "provider"
    #: Whether it runs on the user's own hardware, where a slow reply is no sign of a hung call.
    local: ClassVar[bool] = False
    #: Whether `complete` runs the model itself, so that workers can take that work over.
    in_process: ClassVar[bool] = False

    def identity(self) -> Mapping[str, Any]:
        """The model, under "model", and every other setting that shapes a reply."""
        raise NotImplementedError

    def endpoint(self) -> str:
        """Where calls go, without credentials. It keeps different servers' replies apart."""
        return ""

    def price(self) -> Price | None:
        """None where it is unknown."""
        return None

    def is_free(self) -> bool:
        return (price := self.price()) is not None and not price.cost(1, 1)

    def thinking_tokens(self) -> int:
        """For a model that cannot stop thinking: the tokens that `complete` adds to each request's
        `max_tokens`. The estimate, the cap and the deadlines allow for them.
        """
        return 0

    def least_deadline(self) -> float:
        """Seconds that every call gets before it counts as hung, where a service may queue it."""
        return 0

    def ready(self) -> None:
        """Raise `ProviderError` if calls are bound to fail: for a missing key, say."""

    async def complete(self, request: Request) -> Reply:
        """Make one call. Raise `TransientError` to have it retried, `ProviderError` to stop."""
        raise NotImplementedError

    async def close(self) -> None:
        """Release connections, once a study has ended."""

    @classmethod
    def _settings_named(cls, name: str) -> dict[str, Any]:
        known = registry.names(cls.protocol)
        prefix, colon, model = name.partition(":")
        if name in known:
            return {"type": name}
        if colon and prefix in known:
            return {"type": prefix, "model": model}
        return {"type": "litellm", "model": name}


class Scorer(Plugin):
    """What number is this text?"""

    protocol = "scorer"

    async def score(self, ctx: Context, text: str) -> float:
        """From -1 to 1, about `ctx.topic`. A neural scorer asks its model through `ctx.ask`, with
        a provider of its own, so that scores are cached and recorded like any reply.
        """
        raise NotImplementedError

    def scores(self, texts: Sequence[str], workers: int | None) -> Floats:
        """The array form of `score`, which `agora.score` prefers, for a scorer that needs neither
        a model nor the topic. `workers` is how many processes it may use, if the user said.
        """
        raise NotImplementedError


class Task(Plugin):
    """What is asked of each row of a table, in a batch?"""

    protocol = "task"
    #: The columns that `answer` gets. A row's samples and cached replies go by these cells.
    reads: ClassVar[tuple[str, ...]] = ("text",)
    #: Other columns that its report needs. They are stored and packed too, if the table has them.
    shows: ClassVar[tuple[str, ...]] = ()

    async def answer(self, ctx: Context, row: Mapping[str, Any]) -> Any:
        """A text, a number or a mapping of those. An `UnreadableError` leaves the row unanswered,
        with its message as the reason. The context has no network: only `ask`, `render`, `random`.
        """
        raise NotImplementedError


class Network(Plugin):
    """Which graph?"""

    protocol = "network"
    #: Whether it is the same for every seed, and so need be built only once.
    fixed: ClassVar[bool] = False
    #: False where its nodes are not people (documents, say), and so get no opinions.
    social: ClassVar[bool] = True

    def build(self, rng: Random) -> Graph:
        raise NotImplementedError

    @classmethod
    def _settings_named(cls, name: str) -> dict[str, Any]:
        is_file = "." in name and name not in registry.names(cls.protocol)
        return {"type": "file", "path": name} if is_file else {"type": name}


class Distribution(Plugin):
    """Which opinion, stubbornness or activeness does each agent start with?"""

    protocol = "distribution"

    def draw(self, graph: Graph, rng: Random) -> Floats:
        """A value for each agent. The caller clips it to the quantity's range."""
        raise NotImplementedError


class Selector(Plugin):
    """Which agents?"""

    protocol = "selector"

    def select(self, world: World, candidates: Ints, count: int, rng: Random) -> Ints:
        """`count` of the candidates, best first. There are always enough of them."""
        raise NotImplementedError


def own_provider(plugin: Plugin | None) -> Provider | None:
    """The model that a plugin's setting `provider` names, in place of the study's."""
    found = getattr(plugin, "provider", None)
    return found if isinstance(found, Provider) else None


def defines(plugin: Plugin, hook: str) -> bool:
    """Whether a plugin has its own version of a hook."""
    owner = next(base for base in type(plugin).__mro__ if hook in vars(base))
    return owner.__module__ != __name__
