"""Predictors of the original scores, or their change, `y` from the rephrased scores `x`."""

import warnings
from math import ceil, sqrt
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from agora import Floats

from .plain import Indices, Matrix, Plain, Vector

TREES = 500
_HIDDEN_UNITS, _STARTS = 2, 3
# With these a forest's size and its time to fit level off, however many pairs there are.
_ROWS_A_TREE, _DEPTH = 10_000, 24


def _spread(values: Floats) -> Floats:
    return np.where(np.ptp(values, axis=0), values.std(axis=0), 1)


class Linear(Plain):
    """The paper's equation 1."""

    intercept: Vector
    #: A row for each rephrased score, and a column for each original one.
    slopes: Matrix

    @model_validator(mode="after")
    def _has_each_intercept(self) -> Self:
        if len(self.intercept) != self.slopes.shape[1]:
            raise ValueError("its intercepts do not match its slopes")
        return self

    @classmethod
    def fit(cls, x: Floats, y: Floats) -> Self:
        slopes = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean(axis=0))[0]
        return cls(intercept=y.mean(axis=0) - x.mean(axis=0) @ slopes, slopes=slopes)

    def predict(self, x: Floats) -> Floats:
        return self.intercept + x @ self.slopes


class Network(Plain):
    """For each measure, one hidden layer of two tanh units. They stand side by side here."""

    hidden: Linear
    output: Linear

    @classmethod
    def fit(cls, x: Floats, y: Floats, seed: int) -> Self:
        from scipy.linalg import block_diag
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPRegressor

        inputs, targets = ((one - one.mean(axis=0)) / _spread(one) for one in (x, y))
        # The penalty is that of a standard normal prior on each weight.
        shape = {
            "hidden_layer_sizes": [_HIDDEN_UNITS],
            "activation": "tanh",
            "solver": "lbfgs",
            "alpha": 1.0,
        }
        nets = []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            for target in targets.T:
                tries = (
                    MLPRegressor(**shape, random_state=start).fit(inputs, target)
                    for start in np.random.SeedSequence(seed).generate_state(_STARTS)
                )
                nets.append(min(tries, key=lambda net: net.loss_))
        # The scaling goes into the weights, so that they apply to scores as they are.
        first = np.hstack([net.coefs_[0] for net in nets]) / _spread(x)[:, None]
        second = block_diag(*(net.coefs_[1] for net in nets)) * _spread(y)
        inner, outer = (np.hstack([net.intercepts_[layer] for net in nets]) for layer in (0, 1))
        return cls(
            hidden=Linear(intercept=inner - x.mean(axis=0) @ first, slopes=first),
            output=Linear(intercept=outer * _spread(y) + y.mean(axis=0), slopes=second),
        )

    def predict(self, x: Floats) -> Floats:
        return self.output.predict(np.tanh(self.hidden.predict(x)))


class Forest(Plain):
    """The nodes of all trees in one list. Both children of a leaf are the leaf itself."""

    roots: Indices
    depth: int = Field(ge=0, le=_DEPTH)
    feature: Indices
    threshold: Vector
    #: Node n goes on to 2n if its feature is at most its threshold, and otherwise to 2n + 1.
    children: Indices
    value: Matrix

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        nodes, measures = self.value.shape
        sizes = {len(self.feature), len(self.threshold), len(self.children) / 2}
        limits = (self.roots, nodes), (self.children, nodes), (self.feature, measures)
        inside = all(one.min() >= 0 and one.max() < limit for one, limit in limits)
        if sizes != {nodes} or not inside or len(self.roots) > TREES:
            raise ValueError("its nodes do not make a forest")
        return self

    @classmethod
    def fit(cls, x: Floats, y: Floats, seed: int) -> Self:
        from sklearn.ensemble import RandomForestRegressor

        forest = RandomForestRegressor(
            TREES,
            # Leaves of single texts would learn the noise, which is most of the variance.
            min_samples_leaf=max(5, ceil(sqrt(min(len(x), _ROWS_A_TREE)) / 2)),
            max_samples=min(len(x), _ROWS_A_TREE),
            max_depth=_DEPTH,
            random_state=np.random.SeedSequence(seed).generate_state(1)[0],
            n_jobs=-1 if len(x) > 2000 else 1,
        ).fit(x, np.squeeze(y / _spread(y)))
        trees = [one.tree_ for one in forest.estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = []
        for tree, root in zip(trees, roots, strict=True):
            both = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(both < 0, np.arange(len(both))[:, None], both))
        return cls(
            roots=roots,
            depth=max(tree.max_depth for tree in trees),
            feature=np.concatenate([tree.feature for tree in trees]).clip(0),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            children=np.concatenate(children).ravel(),
            value=(np.concatenate([tree.value[:, :, 0] for tree in trees]) * _spread(y)).round(6),
        )

    def predict(self, x: Floats) -> Floats:
        # Thresholds were chosen among numbers of single precision.
        distinct, row = np.unique(x.astype(np.float32), axis=0, return_inverse=True)
        parts = np.array_split(distinct.astype(float), len(distinct) // 64 + 1)
        return np.concatenate([self._descend(part) for part in parts])[row.ravel()]

    def _descend(self, x: Floats) -> Floats:
        node, start = np.tile(self.roots[:, None], len(x)), np.arange(len(x)) * x.shape[1]
        for _ in range(self.depth):
            right = x.take(start + self.feature.take(node)) > self.threshold.take(node)
            node = self.children.take(2 * node + right)
        return np.asarray(self.value.take(node, axis=0).mean(axis=0))


class Quantiles(Plain):
    """Sends each prediction to the original score of the same rank, which restores the spread."""

    predicted: list[Vector]
    original: list[Vector]

    @classmethod
    def fit(cls, predicted: Floats, y: Floats) -> Self:
        knots, values = [], []
        for ours, theirs in zip(np.sort(predicted.T), np.sort(y.T), strict=True):
            # Equal predictions cannot be told apart, and get the mean of their ranks' scores.
            distinct, first, count = np.unique(ours.round(9), return_index=True, return_counts=True)
            knots.append(distinct)
            values.append(np.add.reduceat(theirs, first) / count)
        return cls(predicted=knots, original=values)

    def restore(self, predicted: Floats) -> Floats:
        columns = zip(predicted.T, self.predicted, self.original, strict=True)
        return np.column_stack([np.interp(*column) for column in columns])
