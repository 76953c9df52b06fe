"""`agora rephrase generate`."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from agora import StudyError, with_call_options

from ...options import given, option


def _provider(written: str) -> Any:
    """A name, or settings as JSON: with several providers, each may need its own."""
    try:
        return json.loads(written) if written.lstrip().startswith("{") else written
    except ValueError as error:
        raise StudyError(f"--provider {written} is not valid JSON: {error}.") from None


@with_call_options
def generate(
    corpus: Annotated[Path, Argument(help="A table of texts: CSV, Excel, Parquet or JSON lines.")],
    provider: Annotated[list[str] | None, option("NAME", "A model. Repeatable.")] = None,
    prompt: Annotated[
        list[str] | None,
        option(
            "NAME", "plain (the default), keep-sentiment, grammar, review or a file. Repeatable."
        ),
    ] = None,
    samples: Annotated[int, option("N", "Rephrasings of each text by each model and prompt.")] = 1,
    out: Annotated[
        Path | None, option("DIR", "The run folder. The same command resumes there.")
    ] = None,
    text: Annotated[str | None, option("COLUMN", "The column of texts, if not 'text'.")] = None,
    limit: Annotated[int | None, option("N", "Only this many rows, at random.")] = None,
    seed: Annotated[int, option("N", "Another seed gives --limit other rows.")] = 0,
    longer_than: Annotated[int, option("WORDS", "Only texts of more words than this.")] = 0,
    temperature: Annotated[float, option("T", "Of each rephrasing.")] = 1.0,
    max_tokens: Annotated[
        int | None, option("N", "The longest reply. By default it fits each text.")
    ] = None,
    verbatim: Annotated[
        bool, Option("--verbatim", help="Keep a model's prefaces and quotation marks.")
    ] = False,
    estimate: Annotated[
        bool, Option("--estimate", help="Give the calls, cost and time, and ask no model.")
    ] = False,
    **options: Any,
) -> None:
    """Have models rephrase a corpus, and write the pairs."""
    from agora import print_estimate

    from ..generating import batch
    from ..generating.report import account

    settings = given(
        providers=list(map(_provider, provider or [])),
        prompts=prompt,
        samples=samples,
        text=text,
        limit=limit,
        seed=seed,
        longer_than=longer_than,
        temperature=temperature,
        max_tokens=max_tokens,
        tidy=not verbatim,
        **options,
    )
    if estimate:
        print_estimate(batch.estimate(corpus, out, **settings))
        return
    generated = batch.generate(corpus, out, **settings)
    for line in account(generated):
        echo(line)
    pairs = shlex.quote(str(generated.path / "pairs.csv"))
    echo(f"Report: {generated.path / 'report.html'}")
    echo(f"Next: agora rephrase compare {pairs} --out DIR")
