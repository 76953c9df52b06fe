"""A platform, one step at a time. Each step works out all that it sees from the log, anew."""

import asyncio
import random

import fixture_model
import fixture_platform
import numpy as np
import stepwise
from stepwise import value

import agora
from agora.core.random import AgentRandom
from agora.llm.asker import key_of
from agora.llm.pool import Source
from agora.protocols import defines
from agora.registry import name_of

STEP, AGENT, ACTION, POST, PARENT, ACCOUNT, VIA = range(7)


class Past:
    """What the engine's `History` must say after a step."""

    def __init__(self, loop, step):
        self.step, self.graph = step, loop.world.graph
        self.log = log = [row for row in loop.log if row[STEP] <= step]
        written = [row for row in log if row[ACTION] in ("post", "reply")]
        self.posts, self.scores = loop.posts[: len(written)], np.array(loop.scores[: len(written)])
        self.opinions = np.array(
            loop.history[step] if step < len(loop.history) else loop.opinions()
        )
        self.authors = np.array([row[AGENT] for row in written], int)
        self.steps = np.array([row[STEP] for row in written], int)
        self.parents = [row[PARENT] for row in written]
        self.stances = np.array([post.stance for post in self.posts])
        self.likes, self.reposts = self.count("like", POST), self.count("repost", POST)
        self.replies = self.count("reply", PARENT)
        self.pairs = set(zip(loop.first.ties.authors, loop.first.ties.readers, strict=True))
        for row in log:
            if row[ACCOUNT] is not None:
                self.pairs ^= {(row[ACCOUNT], row[AGENT])}
        self.ties = agora.Ties(self.graph.size, *np.array(list(self.pairs), int).reshape(-1, 2).T)
        self.followers = self.ties.out_degree

    def count(self, action, column):
        numbers = [row[column] for row in self.log if row[ACTION] == action]
        return np.bincount(np.array(numbers, int), minlength=len(self.posts))

    def following(self, user):
        return {int(author) for author, reader in self.pairs if reader == user}

    def shared_by(self, users, actions=("post", "reply", "repost")):
        rows = [row for row in self.log if row[AGENT] in users and row[ACTION] in actions]
        return list(dict.fromkeys(row[POST] for row in reversed(rows)))

    def from_followed(self, user, count):
        own = self.shared_by({user})
        return [post for post in self.shared_by(self.following(user)) if post not in own][:count]

    def latest(self, user, count, without=()):
        posts = self.shared_by(range(self.graph.size), ("post", "reply"))
        left_out = [*without, *self.shared_by({user})]
        return np.array([post for post in posts if post not in left_out][:count], int)

    def account(self, user, agent, counts):
        followers = int(self.followers[agent]) if agent >= 0 else 0
        return agora.Account(agent, followers if counts else None, agent in self.following(user))

    def shown(self, user, n, counts):
        post, following, parent = self.posts[n], self.following(user), self.parents[n]
        known = [r[AGENT] for r in self.log if r[ACTION:PARENT] == ("repost", n)]
        known = [one for one in known if one in following and post.author not in following]
        totals = [
            int(one[n]) if counts else None for one in (self.likes, self.reposts, self.replies)
        ]
        above = None if parent is None else self.posts[parent]
        author = self.account(user, post.author, counts)
        return agora.Shown(n, post, author, above, known[-1] if known else None, *totals)

    def posts_by(self, agent, count):
        return [post for post in reversed(self.posts) if post.author == agent][:count]


class Context(stepwise.Context):
    def __init__(self, loop, turn, plugin, hook, agent="", me=None):
        super().__init__(loop, turn, plugin, hook, agent, me)
        self.ties, self.me = loop.seen.ties, me

    async def ask(self, question, parse=str, /, **variables):
        prompt = self.prompt(question.template, question.preamble, variables)
        source = Source(question.provider or self.loop.scenario.provider)
        draw = [*self.draw, self.asked] if question.sampled else []
        key = key_of(source, question, prompt, [*draw, 0])
        self.asked += 1
        reply = fixture_platform.reply(prompt, random.Random(int(key[:7], 16)))
        return parse(fixture_model.unmarked(reply))

    async def opinions(self, agents):
        return self.loop.seen.opinions[agents]

    def random(self, *purpose):
        shared = super().random(*purpose)
        return AgentRandom(shared, self.me.index) if self.me else shared


class Loop(stepwise.Loop):
    context = Context

    def __init__(self, scenario, start, seed):
        super().__init__(scenario, start, seed)
        self.first, self.channel = self.world, scenario.channel
        #: The rows of the tables `actions` and, in part, `visits`.
        self.log, self.visits = [], []
        self.scores, self.announced = [], []
        #: The code of each tie that a user had at first or has asked for, and has not cut since.
        self.own = set(self.world.graph.ties.codes.tolist())
        self.seen = Past(self, 0)

    def opinions(self):
        return [me.opinion for me in self.states]

    async def publish(self, post, turn, who, parent=None):
        feed, number = self.channel.feed, len(self.scores)
        ctx = Context(self, turn, name_of(type(feed)), "score", who)
        self.scores.append(await feed.score(ctx, post) if defines(feed, "score") else np.nan)
        self.posts[number : number + 1] = [post]
        kind = "post" if parent is None else "reply"
        self.log.append((self.step, post.author, kind, number, parent, None, None))

    async def write_outside_posts(self):
        await super().write_outside_posts()
        for name in self.world.outside:
            for n in self.outside[name]:
                await self.publish(self.posts[n], str(self.step), f"{name}-{n}")

    def change(self, user, kind, target, via=None):
        """What would change nothing is left out of the log."""
        now, tie = Past(self, self.step), {target * self.world.size + user}
        if "follow" in kind:
            self.own = self.own | tie if kind == "follow" else self.own - tie
        if kind in ("like", "repost"):
            done = now.shared_by(
                {user}, ["like"] if kind == "like" else ["post", "reply", "repost"]
            )
            self.log += [(self.step, user, kind, target, None, None, via)] * (target not in done)
        elif 0 <= target != user and (target in now.following(user)) == kind.startswith("un"):
            self.log.append((self.step, user, kind, None, None, target, None))

    async def enter(self, period):
        before, now = (set(one.added_ties.codes.tolist()) for one in (self.world, period.world))
        for kind, codes in (("untie", before - now - self.own), ("tie", now - before)):
            for code in sorted(codes):
                self.change(code % self.world.size, kind, code // self.world.size)
        await super().enter(period)

    def pinned(self, user):
        """Of each event, the latest post that can be seen, if the user has not been shown it."""
        latest = {n: (post, who) for step, n, post, who in self.announced if step <= self.seen.step}
        due = [(post, who) for post, who in latest.values() if user in who]
        for _, who in due:
            who.remove(user)
        return [post for post, _ in due]

    async def screen(self, turn, user):
        channel, seen, rng = self.channel, self.seen, agora.Random(self.seed, "feed", turn)
        posts = np.array(channel.feed.pick(seen, user, rng), int)
        to_user = agora.Deliveries(np.full(len(posts), user), np.arange(len(posts)))
        plan = agora.Plan(turn, posts[:0], to_user, posts)
        outside = {k: v if v.stop <= len(seen.posts) else range(0) for k, v in self.outside.items()}
        for label, router in self.hooks("route"):
            earlier = agora.Earlier(seen.authors, outside)
            plan = router.route(plan, earlier, agora.Random(self.seed, label, "route", turn))
        numbers = dict.fromkeys(self.pinned(user) + plan.earlier[plan.deliveries.posts].tolist())
        shown = [seen.shown(user, n, channel.counts) for n in numbers]
        passed = np.ones(len(shown), bool)
        for label, keeper in self.hooks("keep") if shown else []:
            rows = [(one.post.author, one.post.stance, one.post.text) for one in shown]
            posts = agora.Delivered(*map(np.array, zip(*rows, strict=True)))
            ctx = Context(self, turn, label, "keep")
            passed &= await value(keeper.keep(ctx, posts, np.full(len(shown), user)))
        shown = [one for one, ok in zip(shown, passed, strict=True) if ok]
        suggested = np.array(channel.feed.suggest(seen, user, rng.child("suggest"))).tolist()
        updater = self.kind(user).updater
        return agora.Screen(
            shown,
            [seen.account(user, one, channel.counts) for one in suggested],
            channel.actions,
            channel.limit,
            channel.biographies,
            bool(updater and updater.by_report and shown),
            seen.posts_by,
        )

    async def visit(self, turn, user):
        me, (agent, updater), screen = (
            self.states[user],
            self.kind(user),
            await self.screen(turn, user),
        )
        read = [one.post for one in screen.posts]
        if not (updater and updater.by_report):
            me = await self.update(me, read, turn)
        acted = await agent.act(
            Context(self, turn, name_of(type(agent)), "act", me.id, me), me, screen
        )
        me = me.replace(opinion=acted.opinion) if screen.asks_opinion else me
        memories = [(None, read)] * bool(read)
        for kind, target, text, _ in acted.actions:
            if kind in ("post", "reply"):
                post = agora.Post(author=user, stance=me.opinion, text=text)
                for label, rewriter in self.hooks("rewrite") if text else []:
                    post = await rewriter.rewrite(
                        Context(self, turn, label, "rewrite", me.id, me), post
                    )
                await self.publish(post, turn, me.id, target)
                memories.append((post, []))
            else:
                vias = {one.number: one.via for one in screen.posts}
                self.change(user, kind, target, None if "follow" in kind else vias[target])
        for memory in memories if agent.remembers else []:
            me = agent.remember(me, *memory)
        self.states[user] = me
        self.visits.append((self.step, user, [one.number for one in screen.posts], me.opinion))

    async def run(self):
        await self.write_outside_posts()
        await self.close_step()
        turns = self.channel.turns(self.first, agora.Random(self.seed, "platform", "turns"))
        while self.step < self.scenario.steps:
            self.step += 1
            self.seen = Past(self, max(0, self.step - self.channel.lag))
            for period in self.first.later:
                if period.first == self.step:
                    await self.enter(period)
            for n, event in enumerate(self.first.events):
                if self.step in event.steps:
                    number = len(self.posts)
                    author = -1 - number if event.author is None else event.author
                    post = agora.Post(author=author, stance=event.stance, text=event.text)
                    await self.publish(post, str(self.step), f"event-{n}")
                    who = set(event.audience(Past(self, self.step - 1).ties).tolist())
                    self.announced.append((self.step, n, number, who))
            name, online = next(turns)
            for user in online.tolist():
                await self.visit(name, user)
            await self.close_step()
        return self


def stepwise_platform(results, run):
    scenario = agora.Scenario.model_validate(run.variant.scenario)
    return asyncio.run(Loop(scenario, run.start, run.seed).run())
