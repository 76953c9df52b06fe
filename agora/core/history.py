"""A platform's posts, counts and ties, as they follow from its log of actions."""

import heapq
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence, Set
from itertools import filterfalse, islice
from typing import Any

import numpy as np

from agora.core.actions import Account, Shown
from agora.core.arrays import Floats, Ints
from agora.core.graph import Graph
from agora.core.messages import Post
from agora.core.ties import Ties

_AUTHOR, _STEP, _PARENT, _LIKES, _REPOSTS, _REPLIES, _DEPTH = range(7)
#: What an intervention does to ties is logged too, as tie and untie.
_TIES = ("follow", "tie")


class History:
    """The platform after a step, for a feed or a metric. Read it; don't keep or change it.

    Posts are numbered from 0 in the order of their steps, and each array of posts has a value for
    each. A reply is a post, and a repost is not.
    """

    def __init__(self, graph: Graph, ties: Ties, opinions: Floats) -> None:
        #: The last step that it holds.
        self.step = 0
        #: The network as it was read, with the agents' profiles.
        self.graph = graph
        #: Each agent's opinion.
        self.opinions: Floats = opinions.copy()
        #: How many followers each agent has.
        self.followers: Ints = ties.out_degree.copy()
        #: Each post, with its text.
        self.posts: list[Post] = []
        self._whole = np.zeros((64, 7), np.int64)
        self._real = np.zeros((64, 2))
        self._read = np.zeros((graph.size, 3), np.int64)
        self._void: set[int] = set()
        self._recommendable: list[int] = []
        self._written: dict[int, list[int]] = defaultdict(list)
        # A share is a post or a repost: which post each one is, and which ones are each agent's.
        self._shared: list[int] = []
        self._shares: dict[int, list[int]] = defaultdict(list)
        self._own: dict[int, set[int]] = defaultdict(set)
        # For each post, each of its reposters' share and distance from the author.
        self._reposters: dict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
        self._liked: set[int] = set()
        self._following: dict[int, set[int]] = {}
        self._first_ties = ties
        # Each tie that was made or cut, as its code, and when.
        self._changes: list[int] = []
        self._changed_at: list[int] = []
        self._built = 0, ties

    def _column(self, column: int) -> Ints:
        return self._whole[: len(self.posts), column]

    @property
    def authors(self) -> Ints:
        """Each post's author; negative for an outside voice."""
        return self._column(_AUTHOR)

    @property
    def steps(self) -> Ints:
        """The step in which each post was written."""
        return self._column(_STEP)

    @property
    def parents(self) -> Ints:
        """The post that each replies to, or -1."""
        return self._column(_PARENT)

    @property
    def likes(self) -> Ints:
        return self._column(_LIKES)

    @property
    def reposts(self) -> Ints:
        return self._column(_REPOSTS)

    @property
    def replies(self) -> Ints:
        return self._column(_REPLIES)

    @property
    def depths(self) -> Ints:
        """Each post's longest chain of reposts, each made on seeing the one before."""
        return self._column(_DEPTH)

    @property
    def stances(self) -> Floats:
        return self._real[: len(self.posts), 0]

    @property
    def scores(self) -> Floats:
        """What `Feed.score` gave each post."""
        return self._real[: len(self.posts), 1]

    @property
    def published(self) -> Ints:
        """The numbers of the agents' posts, without void ones and outside voices."""
        found = np.flatnonzero(self.authors >= 0)
        return np.setdiff1d(found, list(self._void), assume_unique=True) if self._void else found

    @property
    def read(self) -> Ints:
        """A row for each agent: how many posts it has read against, neutral and in favour."""
        return self._read

    @property
    def ties(self) -> Ties:
        """All ties. This takes time in proportion to their number, unlike `following`."""
        return self.ties_at(self.step)

    def ties_at(self, step: int) -> Ties:
        """The ties after this step or an earlier one."""
        (had, ties), wanted = self._built, bisect_right(self._changed_at, step)
        if had != wanted:
            # Each change turns a tie on or off, so the same ones lead there and back.
            between = self._changes[min(had, wanted) : max(had, wanted)]
            codes, times = np.unique(between, return_counts=True)
            codes = np.setxor1d(ties.codes, codes[times % 2 == 1], assume_unique=True)
            self._built = wanted, Ties(ties.size, *np.divmod(codes, ties.size))
        return self._built[1]

    def following(self, user: int) -> Set[int]:
        """Those whom a user follows."""
        return self._followed_by(user)

    def _followed_by(self, user: int) -> set[int]:
        if (found := self._following.get(user)) is None:
            found = self._following[user] = set(self._first_ties.sources(user).tolist())
        return found

    def from_followed(self, user: int, count: int) -> list[int]:
        """The latest posts and reposts of those whom a user follows, newest first and each post
        once. What the user has written or reposted is left out.
        """
        shares, own, found = self._shares, self._own[user], list[int]()
        heap = [
            (-theirs[-1], len(theirs) - 1, theirs)
            for account in self._followed_by(user)
            if (theirs := shares.get(account))
        ]
        heapq.heapify(heap)
        while heap and len(found) < count:
            share, at, theirs = heapq.heappop(heap)
            if at:
                heapq.heappush(heap, (-theirs[at - 1], at - 1, theirs))
            if (post := self._shared[-share]) not in own and post not in found:
                found.append(post)
        return found

    def latest(self, user: int, count: int, without: Collection[int] = ()) -> Ints:
        """The latest posts of all agents, newest first. What the user has written or reposted is
        left out, and so are the posts in `without`.
        """
        posts = filterfalse(self._own[user].__contains__, reversed(self._recommendable))
        if without:
            posts = filterfalse(set(without).__contains__, posts)
        return np.fromiter(islice(posts, count), np.int64)

    # The engine's part

    def add_post(self, step: int, post: Post, parent: int | None, score: float, void: bool) -> None:
        number, author = len(self.posts), post.author
        if number == len(self._whole):
            self._whole = np.concatenate((self._whole, np.zeros_like(self._whole)))
            self._real = np.concatenate((self._real, np.zeros_like(self._real)))
        self.posts.append(post)
        self._whole[number, :_LIKES] = author, step, -1 if parent is None else parent
        self._real[number] = post.stance, score
        if void:
            self._void.add(number)
        elif author >= 0:
            self._recommendable.append(number)
            self._written[author].append(number)
            self._share(author, number)
            if parent is not None:
                self._whole[parent, _REPLIES] += 1

    def _share(self, user: int, post: int) -> None:
        self._shares[user].append(len(self._shared))
        self._shared.append(post)
        self._own[user].add(post)

    def add_action(self, step: int, user: int, kind: str, target: int, via: int | None) -> bool:
        """Whether it changed anything. A second like of one post does not, for one."""
        if kind == "like":
            if (code := target * self.graph.size + user) in self._liked:
                return False
            self._liked.add(code)
            self._whole[target, _LIKES] += 1
        elif kind == "repost":
            if target in self._own[user]:
                return False
            reposters = self._reposters[target]
            depth = 1 if via is None else reposters[via][1] + 1
            reposters[user] = len(self._shared), depth
            self._share(user, target)
            self._whole[target, _REPOSTS] += 1
            if depth > self._whole[target, _DEPTH]:
                self._whole[target, _DEPTH] = depth
        else:
            following = self._followed_by(user)
            if target < 0 or target == user or (target in following) == (kind in _TIES):
                return False
            following ^= {target}
            self.followers[target] += 1 if kind in _TIES else -1
            self._changes.append(target * self.graph.size + user)
            self._changed_at.append(step)
        return True

    def add_reading(self, user: int, counts: tuple[int, int, int], opinion: float) -> None:
        for side, count in enumerate(counts):
            if count:
                self._read[user, side] += count
        self.opinions[user] = opinion

    def set_opinions(self, agents: Ints, opinions: Floats) -> None:
        self.opinions[agents] = opinions

    def shown(self, user: int, posts: Sequence[int], counts: bool) -> list[Shown]:
        """These posts as a user sees them, each once and without void ones."""
        posts = list(filterfalse(self._void.__contains__, dict.fromkeys(posts)))
        following, every, found = self._followed_by(user), self.posts, []
        rows, followers = self._whole.take(posts, axis=0).tolist(), self.followers.item
        for number, row in zip(posts, rows, strict=True):
            author, _, parent, likes, reposts, replies, _ = row
            followed, via = author in following, None
            if reposts and not followed:
                reposters = self._reposters[number]
                if known := reposters.keys() & following:
                    via = max(known, key=reposters.__getitem__)
            fans: int | None = followers(author) if author >= 0 else 0
            if not counts:
                fans = likes = reposts = replies = None
            account, above = Account(author, fans, followed), None if parent < 0 else every[parent]
            found.append(Shown(number, every[number], account, above, via, likes, reposts, replies))
        return found

    def account(self, user: int, agent: int, counts: bool) -> Account:
        followers = self.followers.item(agent) if counts else None
        return Account(agent, followers, agent in self._followed_by(user))

    def posts_by(self, before: int, agent: int, count: int) -> list[Post]:
        """An agent's latest posts of those numbered below `before`, newest first."""
        written = self._written.get(agent, [])
        end = bisect_left(written, before)
        return [self.posts[one] for one in reversed(written[max(0, end - count) : end])]

    @classmethod
    def stored(cls, run: Any, until: int) -> "History":
        """From the tables of a finished run, as it stood after a step. It has no `scores`."""
        history = cls(run.graph, run.ties_at(0), run.opinions_at(0))
        history.step, void = until, set(run.table("voids")["post"].to_pylist())
        posts, actions = run.table("posts").to_pylist(), run.table("actions").to_pydict()
        for step, user, kind, post, parent, account, via in zip(*actions.values(), strict=True):
            if step > until:
                break
            if kind in ("post", "reply"):
                fields = {key: posts[post][key] for key in ("author", "stance", "text")}
                history.add_post(step, Post(**fields), parent, np.nan, post in void)
            else:
                history.add_action(step, user, kind, account if post is None else post, via)
        visits = run.table("visits", ["step", "agent", "posts", "opinion"]).to_pydict()
        visited = np.zeros(run.graph.size, np.int64)
        for step, user, read, opinion in zip(*visits.values(), strict=True):
            if step <= until:
                history.add_reading(user, sides([history.posts[one] for one in read]), opinion)
                visited[user] = step
        for step, user, opinion in zip(*run.table("resets").to_pydict().values(), strict=True):
            if visited[user] < step <= until:  # a step's visit comes after its resets
                history.opinions[user] = opinion
        if until in run.table("opinions", ["step"])["step"].to_numpy():
            history.opinions = run.opinions_at(until)  # an older run has no table of resets
        return history


def sides(posts: Sequence[Post]) -> tuple[int, int, int]:
    """How many of these posts are against, neutral and in favour."""
    stances = sorted([post.stance for post in posts])
    against, not_in_favour = bisect_left(stances, 0), bisect_right(stances, 0)
    return against, not_in_favour - against, len(stances) - not_in_favour
