"""The paper's clustering: UMAP to 50 dimensions, HDBSCAN, and TF-IDF terms (section 4.2)."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from agora import Array, Ints

DIMENSIONS, NEIGHBOURS, TERMS = 50, 15, 8
_ROWS_AT_ONCE = 512
# What is left of links and contractions, and words that any comment may hold.
_FILLER = "http https www com org html don doesn didn isn wasn aren won just like really"


def _cosines(vectors: Array, others: Array) -> Iterator[Array]:
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        yield vectors[start : start + _ROWS_AT_ONCE] @ others.T


def nearest(vectors: Array, others: Array) -> Ints:
    return np.concatenate([block.argmax(axis=1) for block in _cosines(vectors, others)])


def _neighbours(vectors: Array) -> tuple[Array, Array]:
    """Exact, and by matrix products faster than UMAP's approximate search at these sizes."""
    found, distances = [], []
    for block in _cosines(vectors, vectors):
        best = np.argpartition(block, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(block, best, 1)), 1)
        found.append(best.astype(np.int32))
        distances.append((1 - np.take_along_axis(block, best, 1)).clip(0))
    far = np.concatenate(distances)
    far[:, 0] = 0  # itself, but for rounding
    return np.concatenate(found), far


def cluster(vectors: Array, min_size: int, seed: int) -> Ints:
    """Each unit vector's cluster, or -1 for none."""
    from sklearn.cluster import HDBSCAN

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of features that go unused here
        from umap import UMAP

        reduced = UMAP(
            n_components=DIMENSIONS,
            n_neighbors=NEIGHBOURS,
            metric="cosine",
            precomputed_knn=_neighbours(vectors),
            force_approximation_algorithm=True,
            compatibility_layout=True,  # the optimizer of the paper's time
            random_state=seed,
        ).fit_transform(vectors)
    # The paper's min_samples is 5; scikit-learn counts the point itself, and so needs 6.
    finder = HDBSCAN(min_size, min_samples=6, cluster_selection_method="eom", copy=False)
    return np.asarray(finder.fit_predict(reduced), np.int64)


def terms(texts: Sequence[str], labels: Ints) -> list[list[str]]:
    """Each cluster's weightiest terms, with all of its texts taken as one document."""
    from scipy import sparse
    from sklearn.feature_extraction import text

    words = text.CountVectorizer(
        stop_words=[*text.ENGLISH_STOP_WORDS, *_FILLER.split()], token_pattern=r"\b[^\W\d_]{3,30}\b"
    )
    try:
        counts = words.fit_transform(texts)
    except ValueError:  # no text has a word
        return [[] for _ in range(labels.max() + 1)]
    members = sparse.csr_array((np.ones(len(labels)), (labels + 1, np.arange(len(labels)))))
    weights = text.TfidfTransformer().fit_transform(members @ counts).tocsr()
    names, rows = (
        words.get_feature_names_out(),
        (weights[[at]] for at in range(1, members.shape[0])),
    )
    return [list(names[row.indices[np.lexsort((row.indices, -row.data))[:TERMS]]]) for row in rows]


def layout(centres: Array, seed: int) -> Array:
    """A place on the map for each cluster, with like ones near each other."""
    from sklearn.manifold import TSNE

    perplexity = min(15, len(centres) / 2)
    return np.asarray(TSNE(perplexity=perplexity, random_state=seed).fit_transform(centres))
