"""The libraries that a plain install lacks."""

from importlib.util import find_spec

from agora import PluginError

# For each kind of work, the extra that it needs and the modules of it that it uses.
_NEEDS = {
    "local": ("local", ["torch", "transformers"]),
    "lora": ("local", ["torch", "transformers", "peft"]),
    "topics": ("topics", ["umap", "sentence_transformers"]),
}


def require(work: str) -> None:
    extra, modules = _NEEDS[work]
    if missing := [name for name in modules if not find_spec(name)]:
        raise PluginError(
            f"This step needs {' and '.join(missing)}. In Agora's source folder, run: "
            f'pip install ".[{extra}]"'
        )
