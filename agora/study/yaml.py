"""YAML as people expect it to read, within limits."""

import re
from typing import Any, ClassVar

import yaml

from agora.errors import StudyError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 32

_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9_]*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    """YAML 1.2's scalars: `1:5` is a scale and not 65, and `no` is a word."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"({p})$")) for tag, p in _SCALARS.items()]
    }

    def fetch_flow_collection_start(self, token: Any) -> None:
        """Refuses at once, since the scanner's time grows with the square of the depth."""
        if self.flow_level > MAX_DEPTH:
            raise RecursionError
        super().fetch_flow_collection_start(token)


def _check(root: yaml.Node) -> None:
    """Count values with aliases expanded, and catch a key that would silently replace another."""
    pending, count = [(root, 0)], 0
    while pending:
        node, depth = pending.pop()
        if (count := count + 1) > MAX_VALUES or depth > MAX_DEPTH:
            raise ValueError(f"it has over {MAX_VALUES:,} values or {MAX_DEPTH} levels")
        if isinstance(node, yaml.SequenceNode):
            pending += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                line = key.start_mark.line + 1
                if not isinstance(key, yaml.ScalarNode):
                    raise ValueError(f"line {line} has a key that is not a name; quote any {{{{")
                if key.value in seen:
                    raise ValueError(f"line {line} repeats the key '{key.value}'")
                seen.add(key.value)
                pending.append((value, depth + 1))


def parse(text: str | bytes, origin: str) -> Any:
    if len(text) > MAX_BYTES:
        raise StudyError(f"{origin} is over the limit of {MAX_BYTES:,} bytes.")
    try:
        loader = _Loader(text)
        if (root := loader.get_single_node()) is None:
            return None
        _check(root)
        return loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise StudyError(f"{origin}, line {line}: {error.problem}.") from error
    except RecursionError as error:
        raise StudyError(f"{origin} is nested over {MAX_DEPTH} levels deep.") from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise StudyError(f"{origin} cannot be read: {error}.") from error


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def dump(document: Any) -> str:
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
