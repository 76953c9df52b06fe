"""`agora stance`. The commands parse and print; the work is in the functions of the same names."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer, echo

import agora
from agora import printable

from .. import stance
from ..options import Folder, Provider, Text, given, option

app = Typer(
    help="From a Reddit dump to a population.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)

File = Annotated[Path, Argument(metavar="FILE", help="A table.")]
Labels = Annotated[
    Path, Argument(metavar="FILE", help="The IBM corpus, or a table of text, claim and stance.")
]
Out = Annotated[Path, option("FILE", "Where to write: a .csv or .parquet file.")]
Column = Annotated[str, option("NAME", "The column of scores.")]
Claim = Annotated[str | None, option("TEXT", "The claim of every row.")]
Seed = Annotated[int, option("N", "Another seed gives another draw.")]
Model = Annotated[str | None, option("NAME", "Another embedding model than all-MiniLM-L6-v2.")]
Scorer = Annotated[str, option("NAME", "A scorer, a folder that `train` wrote, or nli:MODEL.")]
Cache = Annotated[Path | None, option("DIR", "Where scores are cached.")]
MaxCost = Annotated[float | None, option("USD", "A hard cap on spending; 5 unless given.")]
Record = Annotated[
    Path | None, option("DIR", "The run folder that records the replies; else one under runs/.")
]
Offline = Annotated[bool, Option("--offline", help="Ask no model; a missing score is an error.")]


def _notes(table: Any) -> None:
    """What the reader of a table passed over, such as other worksheets."""
    for note in table.attrs.get("notes", ()):
        echo(printable(note), err=True)


@app.command()
def ingest(
    dumps: Annotated[list[Path], Argument(metavar="DUMP...", help=".zst or plain NDJSON.")],
    out: Out,
    subreddit: Annotated[list[str] | None, option("NAME", "Keep only these. Repeatable.")] = None,
    longer_than: Annotated[int, option("N", "Drop comments of up to N characters.")] = 20,
    key: Annotated[Path | None, option("FILE", "The secret behind the pseudonyms.")] = None,
    skip_damaged: Annotated[bool, Option("--skip-damaged", help="Count bad lines; go on.")] = False,
) -> None:
    """Keep the top-level, undeleted comments of a PushShift dump."""
    counts = stance.ingest(
        dumps,
        out,
        subreddits=subreddit or (),
        longer_than=longer_than,
        key=key,
        skip_damaged=skip_damaged,
    )
    echo(f"Read {counts.read:,} comments and kept {counts.kept:,} in {out}.")
    for reason, count in counts.dropped.most_common():
        echo(f"{count:>13,}  {reason}")
    for name in sorted(counts.absent):
        echo(f"No comment of r/{name} was kept. Check its spelling.", err=True)


@app.command()
def topics(
    file: File,
    out: Folder,
    min_size: Annotated[int, option("N", "The smallest topic, in fitted comments.")] = 50,
    fit_on: Annotated[int, option("N", "Cluster this many, and assign the rest.")] = 50_000,
    model: Model = None,
    text: Text = "text",
    seed: Seed = 0,
) -> None:
    """Cluster comments, and write a table and a map of their topics."""
    embedder = stance.Embedder(**given(model=model))
    found = stance.topics(
        file, out, text=text, min_size=min_size, fit_on=fit_on, seed=seed, embedder=embedder
    )
    echo("topic  comments  terms")
    for row in found.table.head(30).itertuples():
        echo(f"{row.topic:>5}  {row.comments:>8,}  {row.terms}")
    echo(f"{len(found.table):,} topics; {found.unassigned:,} comments are in none.")
    echo(f"See {out / 'topics.csv'} and {out / 'map.svg'}, and then run:")
    echo(f"  agora stance pick {shlex.quote(str(out))} --topic N --out topic.csv")


@app.command()
def pick(
    file: Annotated[Path, Argument(help="A table of comments, or the folder that `topics` wrote.")],
    out: Out,
    topic: Annotated[list[int] | None, option("N", "A topic's number. Repeatable.")] = None,
    keywords: Annotated[list[str] | None, option("WORDS", "Any of: 'gun*, NRA'.")] = None,
    near: Annotated[str | None, option("PHRASE", "Comments close to this in meaning.")] = None,
    similarity: Annotated[float, option("COSINE", "How close, for --near.")] = 0.4,
    model: Model = None,
    text: Text = "text",
) -> None:
    """Keep each author's best comment on one topic."""
    if not near and (model or similarity != 0.4):
        raise agora.InputError("--similarity and --model have no effect without --near.")
    picked = stance.pick(
        file,
        out,
        topic=topic or (),
        keywords=keywords or None,
        near=near,
        similarity=similarity,
        text=text,
        embedder=stance.Embedder(**given(model=model)),
    )
    _notes(picked)
    echo(f"Wrote {len(picked):,} comments to {out}.")
    if near:
        echo("These are the furthest. If they are off the topic, raise --similarity.")
        for row in picked.nsmallest(5, "similarity").to_dict("records"):
            echo(f"{row['similarity']:>6.2f}  {printable(' '.join(row[text].split())[:110])}")


@app.command()
def score(
    file: File,
    claim: Annotated[str, option("TEXT", "What a score of 1 agrees with.")],
    out: Out,
    scorer: Scorer = "trained",
    text: Text = "text",
    column: Column = "score",
    provider: Provider = None,
    cache: Cache = None,
    max_cost: MaxCost = None,
    offline: Offline = False,
    record: Record = None,
    estimate: Annotated[
        bool, Option("--estimate", help="Give the calls, cost and time, and ask no model.")
    ] = False,
) -> None:
    """Add each text's stance on a claim, from -1 to 1."""
    options = given(provider=provider, cache=cache, max_cost=max_cost, offline=offline)
    options |= {"claim": claim, "scorer": scorer, "text": text}
    if estimate:
        agora.print_estimate(stance.estimate(file, **options))
        return
    table = stance.score(file, out, column=column, record=record or True, **options)
    _notes(table)
    scores = table[column]
    echo(f"Scored {scores.count():,} of {len(scores):,} texts in {out}; mean {scores.mean():.3f}.")


@app.command()
def sample(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="A scored table a topic.")],
    out: Out,
    size: Annotated[int, option("N", "How many agents.", "--size", "-n")] = 50,
    column: Column = "score",
    seed: Seed = 0,
) -> None:
    """Draw a population from scored comments, by five strata."""
    from ..coevolution.language import stance_keyword
    from .strata import STRATA

    population = stance.sample(files, out, size=size, column=column, seed=seed)
    opinions = population.iloc[:, 1::2]
    for name, values in opinions.items():
        counts = values.map(stance_keyword).value_counts()
        echo(f"{name}: " + ", ".join(f"{counts.get(one, 0)} {one}" for one in STRATA))
    # Opinions that are all positive could be on a scale from 0 to 1, and a run would ask.
    scale = " --scale=-1:1" if (opinions.min() >= 0).any() else ""
    echo(f"Wrote {size:,} agents. Next: agora run hcog --agents {shlex.quote(str(out))}{scale}")


@app.command()
def train(
    file: Labels,
    out: Folder,
    encoder: Annotated[str | None, option("NAME", "A model on the hub, or ./FOLDER.")] = None,
    examples: Annotated[int | None, option("N", "How many examples to train on.")] = None,
    batch_size: Annotated[int | None, option("N", "Examples in each step.")] = None,
    learning_rate: Annotated[float | None, option("RATE", "At its peak.")] = None,
    frozen: Annotated[float | None, option("SHARE", "Of the layers, left untrained.")] = None,
    rank: Annotated[int | None, option("N", "Train only LoRA adapters, of this rank.")] = None,
    layers: Annotated[int | None, option("N", "Keep only the encoder's lowest N layers.")] = None,
    informal: Annotated[float | None, option("SHARE", "Of examples, informal posts.")] = None,
    vary: Annotated[bool, Option(help="Put claims and texts in other words.")] = True,
    leave_out: Annotated[
        list[str] | None, option("WORDS", "Skip claims that hold these. Repeatable.")
    ] = None,
    claim: Claim = None,
    seed: Seed = 0,
) -> None:
    """Train a stance scorer. The same command resumes."""
    stance.train(
        file,
        out,
        claim=claim,
        leave_out=leave_out or (),
        encoder=encoder,
        examples=examples,
        batch_size=batch_size,
        learning_rate=learning_rate,
        frozen=frozen,
        rank=rank,
        layers=layers,
        informal=informal,
        vary=vary,
        seed=seed,
    )
    echo(f"The scorer is in {out}. Name it with --scorer {shlex.quote(str(out))}")


@app.command()
def evaluate(
    file: Labels,
    scorer: Scorer = "trained",
    claim: Claim = None,
    split: Annotated[str | None, option("NAME", "Only this `set` or `split`: test, say.")] = None,
    plot: Annotated[Path, option("FILE", "The calibration plot.")] = Path("calibration.svg"),
    out: Annotated[Path | None, option("FILE", "Where to write the scored rows.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures as JSON.")] = False,
    provider: Provider = None,
    cache: Cache = None,
    max_cost: MaxCost = None,
    offline: Offline = False,
    record: Record = None,
) -> None:
    """Compare a scorer's scores with labels."""
    options = given(provider=provider, cache=cache, max_cost=max_cost, offline=offline)
    result = stance.evaluate(
        file,
        out,
        scorer=scorer,
        claim=claim,
        split=split,
        plot=plot,
        record=record or True,
        **options,
    )
    _notes(result.table)
    figures, claims = result.figures(), result.by_claim().to_dict("records")
    if as_json:
        echo(json.dumps({key: None if one != one else one for key, one in figures.items()}))
        return
    echo("  texts       r  accuracy  balanced  mean error")
    line = (
        "{texts:>7,}  {r:>6.3f}  {accuracy:>8.3f}  {balanced_accuracy:>8.3f}  {mean_error:>10.3f}"
    )
    for row in claims + [figures | {"claim": "All"}] * (len(claims) > 1):
        echo(f"{line.format(**row)}  {printable(row['claim'])}")
    if figures["unscored"]:
        echo(f"{figures['unscored']:,} texts got no readable score, and are not counted.")
    echo(f"The calibration plot is in {plot}.")


@app.command()
def tuples(
    file: File,
    out: Out,
    claim: Claim = None,
    rounds: Annotated[int, option("N", "How many rows each text stands in.")] = 8,
    seed: Seed = 0,
) -> None:
    """Write rows of four texts, in which to mark the best and the worst."""
    sheet = stance.tuples(file, out, claim=claim, rounds=rounds, seed=seed)
    echo(f"Wrote {len(sheet):,} rows to {out}. In each, put the number of the text most in favour")
    echo("under `best` and of the one most against under `worst`. Then run `best-worst`.")


@app.command()
def best_worst(file: File, out: Out, claim: Claim = None) -> None:
    """Turn best and worst marks into graded labels for `train`."""
    labels = stance.best_worst(file, out, claim=claim)
    reliability = labels.attrs["reliability"]
    echo(f"Wrote {len(labels):,} labels to {out}. Split-half reliability: {reliability:.2f}.")
