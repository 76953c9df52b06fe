"""The report's section on a platform: a feed as it was seen, the follow graph, and cascades."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from agora import (
    Block,
    Chart,
    Heading,
    Paragraph,
    Results,
    RunResult,
    Section,
    Table,
    stats,
    wording,
)

from ..tables import Frame

# Of the first seed, this many variants get a feed and a follow graph.
_VARIANTS = 14
# The visit that is shown is among this many last ones.
_LATEST = 200
_CASCADES = 3
_DONE = {"like": "liked", "repost": "reposted", "reply": "replied"}
_RATE = 0.05
# What such a study asks about, each with its measure and the sign of a change for the better.
_PROBLEMS = {
    "Echo chambers": ("ei_index", 1),
    "Inequality of followers": ("gini_followers", -1),
    "Inequality of reposts": ("gini_reposts", -1),
    "The advantage of extreme users": ("extremity_followers", -1),
}


class PlatformSection(Section):
    """One user's feed and what it did, the follow graph growing, and the largest cascades."""

    def findings(self, results: Results) -> Iterator[str]:
        if not (designs := _other_designs(results)) or len(results.seeds) < 2:
            return
        for problem, (measure, better) in _PROBLEMS.items():
            if signs := _clear_signs(results, measure):
                changes = [
                    f"clearly {verb} by {wording.listed(names)}"
                    for verb, sign in (("reduced", better), ("increased", -better))
                    if (names := [f"'{designs[one]}'" for one in designs if signs.get(one) == sign])
                ]
                found = ", and ".join(changes) or "no other design makes a clear difference"
                yield f"{problem} ({measure}): {found}."

    def blocks(self, results: Results) -> Iterator[Block]:
        from . import figures

        yield Heading("On the platform")
        runs = [run for run in results.runs if (run.path / "visits.parquet").exists()]
        if not (shown := [run for run in runs if run.seed == runs[0].seed][:_VARIANTS]):
            yield Paragraph("Nobody visited a platform in these runs.")
            return
        labels = [wording.label(run.variant) for run in shown]
        yield Paragraph(
            f"These are single runs, of seed {shown[0].seed}. They show what happened in them, "
            "and are no evidence of an effect."
        )
        yield Heading("A feed, as its user saw it", 3)
        for n, (run, label) in enumerate(zip(shown, labels, strict=True)):
            yield from _feed(run, label, folded=n > 0)
        yield Heading("The follow graph", 3)
        yield Paragraph(
            "Users stand on a circle in the order of their first opinions, with those against on "
            "the left. Colour is the opinion at that step, and size the number of followers. "
            "Orange ties join the two sides."
        )
        for n, (run, label) in enumerate(zip(shown[:2], labels, strict=False)):
            yield Chart(figures.growth(run), f"follow-graph-{n + 1}", label, folded=n > 0)
        yield Heading("The largest cascades", 3)
        yield from _cascades(shown, labels)


def _other_designs(results: Results) -> dict[str, str]:
    """The label of each variant whose platform differs from its baseline's, by its id."""
    channels = {one.id: one.scenario["channel"] for one in results.variants}
    names = wording.names(results)
    return {
        one.id: names[one.id]
        for one in results.variants
        if one.baseline and channels[one.id] != channels[one.baseline]
    }


def _clear_signs(results: Results, measure: str) -> dict[str, float]:
    """The sign of each variant's difference from its baseline, or 0 where that is not clear."""
    rows = results.paired[results.paired["metric"] == measure]
    tests = {
        str(name): stats.paired(own["value"].tolist(), own["baseline"].tolist())
        for name, own in rows.groupby("variant")
    }
    rates = stats.benjamini_hochberg(test.p for test in tests.values())
    return {
        name: np.sign(test.value or 0) if q is not None and q < _RATE else 0
        for (name, test), q in zip(tests.items(), rates, strict=True)
    }


def _reposts(run: RunResult) -> Frame:
    actions = run.table("actions", ["step", "agent", "action", "post", "via"])
    return actions.filter(pc.field("action") == "repost").to_pandas()


def _posts(run: RunResult, numbers: list[int]) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = run.table("posts").take(np.array(numbers, np.int64)).to_pylist()
    return found


def _words(post: dict[str, Any]) -> str:
    return str(post["text"] or "(wordless)")


def _name(run: RunResult, agent: int) -> str:
    return "outside" if agent < 0 else str(run.graph.ids[agent])


def _feed(run: RunResult, label: str, folded: bool) -> Iterator[Table]:
    visits, log = run.table("visits"), run.table("actions")
    latest = visits.slice(max(0, len(visits) - _LATEST)).to_pylist()
    recent = log.filter(pc.field("step") >= latest[0]["step"]).to_pylist()
    done = {visit["step"]: list[dict[str, Any]]() for visit in latest}
    online = {(visit["step"], visit["agent"]) for visit in latest}
    for one in recent:
        if (one["step"], one["agent"]) in online:
            done[one["step"]].append(one)
    visit = max(latest, key=lambda one: (bool(one["posts"]), len(done[one["step"]]), one["step"]))
    step, channel, actions = visit["step"], run.variant.scenario["channel"], done[visit["step"]]

    numbers = visit["posts"]
    earlier = log.filter(pc.field("step") <= step - channel["lag"])
    counted = {"likes": "like", "reposts": "repost", "replies": "reply"}
    counts = {
        title: earlier.filter(pc.field("action") == kind)["parent" if kind == "reply" else "post"]
        for title, kind in counted.items()
        if channel["counts"] and kind in channel["actions"]
    }
    rows: list[list[Any]] = []
    for post, via in zip(_posts(run, numbers), visit["via"], strict=True):
        totals = [np.count_nonzero(one.to_numpy() == post["post"]) for one in counts.values()]
        who = _name(run, post["author"]) + ("" if via is None else f", via {_name(run, via)}")
        did = [_did(run, one, post, via) for one in actions]
        rows.append([who, _words(post), post["stance"], *totals, "; ".join(filter(None, did))])
    for account in visit["suggested"]:
        followed = any(one["account"] == account and one["action"] == "follow" for one in actions)
        blanks = [None] * (1 + len(counts))
        rows.append([_name(run, account), "(suggested)", *blanks, "followed" * followed])
    for post in _posts(run, [one["post"] for one in actions if one["action"] == "post"]):
        blanks = [None] * len(counts)
        rows.append([_name(run, post["author"]), _words(post), post["stance"], *blanks, "wrote it"])
    caption = (
        f"{label}: user {_name(run, visit['agent'])} at step {step:,}, who then stood at "
        f"{visit['opinion']:.2f}"
    )
    yield Table(["author", "post", "stance", *counts, "the user"], rows, caption, folded)


def _did(run: RunResult, action: dict[str, Any], post: dict[str, Any], via: int | None) -> str:
    kind = action["action"]
    if kind == "reply" and action["parent"] == post["post"]:
        return f"replied: {_words(_posts(run, [action['post']])[0])}"
    if kind in _DONE and action["post"] == post["post"]:
        return _DONE[kind]
    if kind in ("follow", "unfollow") and action["account"] in (post["author"], via):
        return f"{kind}ed {_name(run, action['account'])}"
    return ""


def _cascades(runs: list[RunResult], labels: list[str]) -> Iterator[Block]:
    from . import figures

    rows: list[list[Any]] = []
    chart = None
    for run, label in zip(runs, labels, strict=True):
        reposts = _reposts(run)
        sizes = reposts.groupby("post").size().sort_values(ascending=False, kind="stable")
        posts = _posts(run, sizes.index[:_CASCADES].tolist())
        trees = [figures.tree(post, reposts[reposts["post"] == post["post"]]) for post in posts]
        if trees and chart is None:
            caption = f"{label}. Each repost hangs from the post or repost that its user saw."
            chart = Chart(figures.cascades(run, posts, trees), "cascades", caption)
        for post, tree in zip(posts[:1], trees, strict=False):
            depth = max(one.depth for one in tree.values())
            who = _name(run, post["author"])
            rows.append([label, who, _words(post), post["stance"], len(tree), depth])
    if chart is None:
        yield Paragraph("Nobody reposted anything.")
        return
    yield chart
    header = ["variant", "author", "post", "stance", "size", "depth"]
    yield Table(header, rows, "Each variant's most reposted post")
