"""Sentence embeddings. Each text's is computed once, and kept in the user's cache directory."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from agora import Array, FolderError, ProviderError

from ..providers import weights
from ..training.extras import require
from ..training.progress import progress

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_AT_ONCE = 2048


class Embedder:
    def __init__(self, model: str = MODEL, *, quiet: bool = False) -> None:
        self._name, self._quiet = model, quiet
        # Two folders may bear one name, and a folder keeps its name when it is trained again.
        self._version = f"{model}@{weights.digest(model)}" if Path(model).is_dir() else model
        self._file = platformdirs.user_cache_path("agora") / "embeddings.sqlite"

    @cached_property
    def _model(self) -> Any:
        require("topics")
        import transformers
        from sentence_transformers import SentenceTransformer

        from ..training.hardware import fast_type

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            settings = {"use_safetensors": True, "dtype": fast_type()}
            return SentenceTransformer(self._name, model_kwargs=settings, trust_remote_code=False)
        except Exception as error:  # the hub's client and each library raise their own
            raise ProviderError(
                f"{self._name} cannot be loaded ({type(error).__name__}). Check its name and "
                "your connection."
            ) from None

    def encode(self, texts: list[str]) -> Array:
        """Override this to embed in another way, and give the embedder a name of its own."""
        return np.asarray(self._model.encode(texts, batch_size=64, show_progress_bar=False))

    def stream(self, texts: Sequence[str]) -> Iterator[Array]:
        """Unit vectors, a few thousand at a time."""
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with (
                closing(sqlite3.connect(self._file, timeout=60)) as store,
                progress("Embedding", len(texts), self._quiet) as reach,
            ):
                store.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                for start in range(0, len(texts), _AT_ONCE):
                    yield self._vectors(texts[start : start + _AT_ONCE], store)
                    reach(min(start + _AT_ONCE, len(texts)))
        except (OSError, sqlite3.Error) as error:
            raise FolderError(
                f"The embeddings in {self._file} cannot be used: {error}. Make room on its disk, "
                "or delete it if it is damaged."
            ) from None

    def __call__(self, texts: Sequence[str]) -> Array:
        return np.concatenate(list(self.stream(texts)))

    def _vectors(self, texts: Sequence[str], store: sqlite3.Connection) -> Array:
        named = (f"{self._version}\0{one}".encode() for one in texts)
        keys = [blake2b(one, digest_size=16).digest() for one in named]
        query = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
        known = dict(store.execute(query, keys))
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            vectors = _unit(self.encode(list(new.values()))).astype("<f2")
            rows = [(key, vector.tobytes()) for key, vector in zip(new, vectors, strict=True)]
            with store:
                store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            known.update(rows)
        stored = np.frombuffer(b"".join(known[key] for key in keys), "<f2")
        return _unit(stored.reshape(len(keys), -1))


def _unit(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))
