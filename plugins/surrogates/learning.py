"""From replies to a `Response`, and its error on replies that it has not seen."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit
from threadpoolctl import threadpool_limits

from agora import Bools, Floats, Random

from .fitted import Accuracy
from .replies import Replies
from .response import STILL, UNIT, Grid, Response, Sampler, nodes_of, rounded, to_unit
from .smoothing import Smoother, predict

#: By the number of posts: nodes along an opinion and along stubbornness, and the same for cells.
_SIZES = {1: (51, 11, 11, 5), 2: (17, 6, 7, 3), 3: (9, 5, 5, 3)}
_LEVELS = 32
_NEIGHBOURS = 8 * _LEVELS
#: A cell is seen if this many replies lie within a cell's width of its centre.
_FEWEST_NEAR = 3
#: How far beyond the replies it answers, as a share of each input's scale.
_MARGIN = 0.05
_HELD_OUT = 0.2
_DRAWS = 200
#: A liking for round numbers is learned from this many moves, and from this share of them up.
_FEWEST_MOVES, _LEAST_ROUNDING = 50, 0.15


# On a busy machine, BLAS threads that wait for each other make a fit over ten times slower.
@threadpool_limits.wrap(limits=1, user_api="blas")  # type: ignore[untyped-decorator]
def learn(replies: Replies, *, designed: bool = False) -> Response:
    """A `designed` probe samples all inputs alike, so a gap in it is no blind spot."""
    inputs, posts = replies.inputs, len(replies.inputs) - 2
    fine, fine_stubborn, coarse, coarse_stubborn = _SIZES[posts]
    nodes, cells = (
        (fine, fine_stubborn, *[fine] * posts),
        (coarse, coarse_stubborn, *[coarse] * posts),
    )
    at_nodes, unit = nodes_of(nodes), to_unit(inputs)

    move = replies.opinions - inputs[0]
    moved = np.abs(move) > STILL
    stay, drift, spread = np.ones(len(at_nodes[0])), *np.zeros((2, len(at_nodes[0])))
    residuals = np.zeros((np.prod(cells), _LEVELS))
    rounding, steps = _rounding(replies.opinions[moved])
    if moved.any():
        staying, moved = _staying(inputs, moved, _is_round(inputs[0], steps) if rounding else None)
        movers, move = Smoother(inputs[:, moved]), move[moved]
        size = movers.mean(missed := np.abs(move - movers.at_data(movers.mean(move))))
        least = missed.mean() / 3 + 1 / UNIT
        sizes = np.maximum(movers.at_data(size), least)
        # Quiet regions count for more. Weights of 1 / sizes**2 would bias a skewed response.
        centre = movers.mean(move, 1 / sizes)
        residuals = _residuals(unit[:, moved], (move - movers.at_data(centre)) / sizes, cells)
        odds, centre, spread = predict(at_nodes, staying, centre, size)
        stay, spread = expit(odds), np.maximum(spread, least)
        noise = spread[:, None] * residuals[Grid(cells).nearest(to_unit(at_nodes))]
        drift = (1 - stay) * _allowing_for_the_ends(at_nodes[0], centre, noise)

    widths = np.array(cells) - 1
    near = KDTree(unit.T * widths).query(
        to_unit(nodes_of(cells)).T * widths, [_FEWEST_NEAR], p=np.inf
    )
    margin = (1 if designed else _MARGIN) * np.array([2, 1, *[2] * posts])
    return Response(
        nodes=nodes,
        stay=_in_units(stay),
        drift=_in_units(drift),
        spread=_in_units(spread),
        cells=cells,
        residuals=_in_units(residuals),
        seen=tuple(((near[0][:, 0] <= 1) | designed).tolist()),
        low=tuple((inputs.min(axis=1) - margin).round(4).tolist()),
        high=tuple((inputs.max(axis=1) + margin).round(4).tolist()),
        rounding=rounding,
        steps=steps,
    )


def _is_round(opinions: Floats, steps: int) -> Bools:
    found: Bools = np.abs(rounded(opinions, steps) - opinions) < 1e-6
    return found


def _rounding(answers: Floats) -> tuple[float, int]:
    """The share of answers, beyond chance, in tens or else in fives of 100; and their steps."""
    answers = answers[np.abs(answers) < 1]  # the ends are round because the scale stops there
    if len(answers) < _FEWEST_MOVES:
        return 0, 20
    shares = {n: (100 * _is_round(answers, n).mean() - n) / (100 - n) for n in (10, 20)}
    steps = 10 if shares[10] > 0.8 * shares[20] else 20
    return (round(float(shares[steps]), 3) if shares[steps] > _LEAST_ROUNDING else 0), steps


def _staying(inputs: Floats, moved: Bools, round_prior: Bools | None) -> tuple[Floats, Bools]:
    """Coefficients for the log odds of staying by choice, and the replies that count as moves.

    A reader at a round number also stays when a small move is rounded away, and most priors are
    the model's own round answers. Drawing rounds again, so those replies count as moves of 0.
    """
    smoother = Smoother(inputs, round_prior)
    odds = smoother.log_odds(~moved)
    if round_prior is None:
        return odds, moved
    by_choice = expit(predict(inputs, odds)[0]) / expit(smoother.at_data(odds))
    return odds, moved | (Random("rounded away").uniform(np.arange(len(moved))) > by_choice)


def _in_units(values: Floats) -> tuple[int, ...]:
    return tuple(np.rint(np.clip(values, -100, 100) * UNIT).astype(int).ravel().tolist())


def _residuals(unit: Floats, scaled: Floats, cells: tuple[int, ...]) -> Floats:
    """For each cell, the means of equally likely slices of its nearest residuals, centred."""
    count = min(_NEIGHBOURS, len(scaled))
    nearest = KDTree(unit.T).query(to_unit(nodes_of(cells)).T, range(1, count + 1))[1]
    ordered = np.sort(scaled[nearest], axis=1)[:, np.arange(_NEIGHBOURS) * count // _NEIGHBOURS]
    slices = ordered.reshape(len(ordered), _LEVELS, -1).mean(axis=2)
    centred: Floats = slices - slices.mean(axis=1, keepdims=True)
    return centred


def _allowing_for_the_ends(prior: Floats, wanted: Floats, noise: Floats) -> Floats:
    """The centre that gives the wanted mean move, although draws are cut off at -1 and 1."""
    centre = wanted = np.clip(wanted, -1 - prior, 1 - prior)
    for _ in range(8):
        mean = np.clip((prior + centre)[:, None] + noise, -1, 1).mean(axis=1)
        centre = centre + wanted - (mean - prior)
    return centre


def held_out_error(replies: Replies) -> Accuracy:
    """Of a fit to four fifths of the posts, on the readers of the rest."""
    _, post = np.unique(replies.posts, return_inverse=True)
    rank = Random("held out").shuffled(np.arange(post.max() + 1)).argsort()
    held = rank[post] < _HELD_OUT * len(rank)
    return error_of(learn(replies.where(~held)), replies.where(held))


def error_of(response: Response, replies: Replies) -> Accuracy:
    coins = (np.arange(_DRAWS)[:, None] + 0.5) / _DRAWS
    draws, real = Sampler(response).draw(replies.inputs, coins), replies.opinions
    missed = draws.mean(axis=0) - real
    # Where a reply ties with some of the draws, its rank is anywhere among them.
    below, up_to = (draws < real - STILL).mean(axis=0), (draws <= real + STILL).mean(axis=0)
    rank = below + coins * (up_to - below)
    return Accuracy(
        posts=response.posts,
        replies=len(real),
        rmse=round(float(np.sqrt(np.mean(missed**2))), 5),
        noise=round(float(np.sqrt(draws.var(axis=0).mean())), 5),
        unmoved=round(float(np.sqrt(np.mean((replies.inputs[0] - real) ** 2))), 5),
        bias=round(float(missed.mean()), 5),
        coverage=round(float(np.mean(np.abs(rank - 0.5) <= 0.4)), 5),
    )
