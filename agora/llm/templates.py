"""Prompt templates. They come from strangers too, so they can format text and do no more."""

import operator
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, TemplateSyntaxError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from agora import registry
from agora.errors import StudyError, suggest
from agora.llm.paraphrases import ORIGINAL, Paraphrase, is_original, paraphrased, passages
from agora.llm.posts import request_for_marks
from agora.llm.quoting import escaped, quoted

ENGLISH = "en"
MAX_SOURCE = 20_000
MAX_PROMPT = 1_000_000
_MAX_NODES = 2_000
_MAX_VARIABLE = 20_000

_FILTERS = (
    *("abs", "float", "format", "int", "round"),
    *("capitalize", "lower", "title", "trim", "upper"),
    *("default", "first", "join", "last", "length"),
)
# No calls, macros, includes or imports: the sandbox stops code, but not time and memory.
_NODES = (
    *(nodes.Template, nodes.Output, nodes.TemplateData, nodes.Const, nodes.Name, nodes.Assign),
    *(nodes.If, nodes.For, nodes.CondExpr, nodes.Compare, nodes.Operand, nodes.Test, nodes.Filter),
    *(nodes.Getattr, nodes.Getitem, nodes.Slice, nodes.List, nodes.Tuple, nodes.Concat),
    *(nodes.And, nodes.Or, nodes.Not, nodes.Neg, nodes.Keyword, nodes.Dict, nodes.Pair),
    *(nodes.Add, nodes.Sub, nodes.Mul, nodes.Div, nodes.FloorDiv, nodes.Mod),
)


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset("*%")

    def call_binop(self, context: Any, symbol: str, left: Any, right: Any) -> Any:
        if not all(isinstance(side, int | float) and abs(side) < 1e18 for side in (left, right)):
            raise TemplateError(f"'{symbol}' works on ordinary numbers only")
        return (operator.mul if symbol == "*" else operator.mod)(left, right)


def _bounded(value: Any) -> Any:
    if len(str(value)) > _MAX_VARIABLE:
        raise TemplateError(f"a value that it builds is over {_MAX_VARIABLE:,} characters")
    return value


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        raise TemplateError("it loops over a text")
    return value


class _Guard(NodeTransformer):
    """Puts a check, as a filter, around whatever could grow without bound."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = nodes.Filter(node.iter, "_listed", [], [], None, None)
        if isinstance(node, nodes.Concat | nodes.Add | nodes.List | nodes.Tuple | nodes.Dict):
            grows = getattr(node, "ctx", "load") == "load"
            return nodes.Filter(node, "_bounded", [], [], None, None) if grows else node
        return node


_ENVIRONMENT = _Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_ENVIRONMENT.globals.clear()
_ENVIRONMENT.filters = {name: _ENVIRONMENT.filters[name] for name in _FILTERS}
_ENVIRONMENT.filters |= {"_bounded": _bounded, "_listed": _listed}
_ENVIRONMENT.filters |= {"quoted": quoted, "escaped": escaped}


def _objection(node: nodes.Node) -> str | None:
    if not isinstance(node, _NODES):
        return f"it uses {type(node).__name__}, which a prompt cannot"
    if isinstance(node, nodes.For) and (node.recursive or node.find(nodes.For)):
        return "its loops are nested"
    if isinstance(node, nodes.Filter | nodes.Test) and (node.dyn_args or node.dyn_kwargs):
        return "it unpacks arguments"
    if isinstance(node, nodes.Filter):
        if node.name == "format":
            fixed = isinstance(node.node, nodes.Const)
            if not fixed or re.search(r"\d{3}|\*", str(node.node.as_const())):  # type: ignore[union-attr]
                return "format needs a fixed pattern with small widths"
        elif node.name in ("join", "round"):
            values = [*node.args, *(keyword.value for keyword in node.kwargs)]
            short = (isinstance(v, nodes.Const) and len(repr(v.value)) <= 12 for v in values)
            large = (isinstance(v.as_const(), int) and v.as_const() > 20 for v in values)
            inner = (one.name == "join" for one in node.find_all(nodes.Filter))
            if not all(short) or any(large) or any(inner):
                return f"{node.name} needs short, fixed arguments"
    return None


@lru_cache(maxsize=256)
def compiled(source: str) -> Template:
    if len(source) > MAX_SOURCE:
        raise StudyError(f"The template is over the limit of {MAX_SOURCE:,} characters.")
    try:
        tree = _ENVIRONMENT.parse(source)
        found = list(tree.find_all(nodes.Node))
        if len(found) > _MAX_NODES:
            raise StudyError(f"The template is over the limit of {_MAX_NODES:,} parts.")
        for node in found:
            if objection := _objection(node):
                raise StudyError(f"The template is refused at line {node.lineno}: {objection}.")
        assigned = {name.name for name in tree.find_all(nodes.Name) if name.ctx == "store"}
        for loop in tree.find_all(nodes.For):
            if not isinstance(loop.iter, nodes.Name) or loop.iter.name in assigned:
                raise StudyError(
                    f"The template is refused at line {loop.lineno}: a loop must go over a list "
                    "that the template is given."
                )
        _Guard().visit(tree).set_lineno(1).set_environment(_ENVIRONMENT)
        template = _ENVIRONMENT.from_string(tree)
        template.globals = {}  # Jinja would copy its empty ChainMap for every prompt
        return template
    except TemplateSyntaxError as error:
        raise StudyError(f"The template is wrong at line {error.lineno}: {error}") from error
    except (RecursionError, SyntaxError, ValueError) as error:
        raise StudyError("The template is nested too deeply, or has too long a number.") from error


@lru_cache(maxsize=256)
def names_in(source: str) -> frozenset[str]:
    """The variables that a template speaks of."""
    return frozenset(name.name for name in _ENVIRONMENT.parse(source).find_all(nodes.Name))


@cache
def installed(language: str = ENGLISH) -> dict[str, Path]:
    """English templates lie in a package's folder of prompts, and others in its subfolders."""
    return registry.files("prompts", ".jinja", "" if language == ENGLISH else language)


def languages() -> list[str]:
    folders = {path.parent for path in installed().values()}
    found = {path.parent.name for folder in folders for path in folder.glob("*/*.jinja")}
    return sorted({ENGLISH, *found})


class Templates:
    """One run's templates: the given ones, and otherwise those installed for its language."""

    def __init__(
        self, given: Mapping[str, str], language: str = ENGLISH, paraphrase: Paraphrase = ORIGINAL
    ) -> None:
        self._given, self.language, self._paraphrase = given, language, paraphrase
        self._compiled: dict[str, Template] = {}
        self._requests: dict[str, str | None] = {}
        #: The text of each template that the run has rendered.
        self.used: dict[str, str] = {}

    def source(self, name: str) -> str:
        if name in self._given:
            return self._given[name]
        if name in installed(self.language):
            text = installed(self.language)[name].read_text(encoding="utf-8")
            return paraphrased(name, text, self._paraphrase)
        if self.language != ENGLISH:
            raise StudyError(
                f"There is no prompt '{name}' in the language '{self.language}'. Translate it, and "
                f"save it as {self.language}/{name}.jinja beside the study file."
            )
        raise StudyError(f"No prompt named '{name}' is installed. {suggest(name, installed())}")

    def check_paraphrase(self) -> None:
        """A wording that stayed as it was would pass for one that changes nothing."""
        if is_original(self._paraphrase):
            return
        if self.language != ENGLISH:
            raise StudyError(
                f"The prompts have paraphrases only in English, and not in '{self.language}'. "
                "Compare wordings of your own on a grid."
            )
        # An empty template, which leaves a part out of the prompts, has no wording.
        for name in sorted(name for name in passages() if self._given.get(name)):
            if self._given[name] != Templates({}, ENGLISH, self._paraphrase).source(name):
                raise StudyError(
                    f"prompts.{name} is the study's own wording, which has no paraphrase "
                    f"'{self._paraphrase}'. Leave it out, or put your own wordings on a grid."
                )

    def asks_for_marks(self, name: str, prompt: str) -> bool:
        """Whether a prompt, as `render` filled it, asks for a post between marks."""
        return (request := self._requests[name]) is not None and request in prompt

    def prompt(self, name: str, preamble: Sequence[str], variables: dict[str, Any]) -> str:
        """A filled template, after each part of its `preamble` that it does not show itself."""
        text = self.render(name, variables)
        for one in reversed(preamble):
            due = variables[one] and one not in names_in(self.used[name])
            if due and (part := self.render(one, variables)):
                text = f"{part}\n\n{text}"
        return text

    def render(self, name: str, variables: dict[str, Any]) -> str:
        if (template := self._compiled.get(name)) is None:
            self.used[name] = self.source(name)
            template = self._compiled[name] = compiled(self.used[name])
            self._requests[name] = request_for_marks(self.used[name])
        try:
            text = ""
            for piece in template.generate(variables):
                text += piece
                if len(text) > MAX_PROMPT:
                    raise TemplateError(f"it comes to over {MAX_PROMPT:,} characters")
        except (TemplateError, ArithmeticError, TypeError, ValueError) as error:
            raise StudyError(
                f"The prompt '{name}' cannot be filled in: {error}. "
                f"Its variables are: {', '.join(sorted(variables))}."
            ) from error
        return text.strip()
