"""The libraries that a plain install lacks."""

from importlib.util import find_spec

from agora import PluginError

_MODULES = {
    "local": ["torch", "transformers"],
    "topics": ["sklearn", "umap", "sentence_transformers"],
}


def require(extra: str) -> None:
    if missing := [name for name in _MODULES[extra] if not find_spec(name)]:
        raise PluginError(
            f"This step needs {' and '.join(missing)}. In Agora's source folder, run: "
            f'pip install ".[{extra}]"'
        )
