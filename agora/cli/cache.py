"""`agora cache`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from agora.cli.printing import plain_console

app = typer.Typer(rich_markup_mode=None)

_Directory = Annotated[
    Path | None,
    typer.Option("--cache", metavar="DIR", help="The cache's directory.", show_default=False),
]


@app.callback(invoke_without_command=True)
def _cache(context: typer.Context, cache: _Directory = None) -> None:
    """Show, fill or prune the cache of replies that studies share."""
    context.obj = cache
    if context.invoked_subcommand is None:
        show(context)


@app.command()
def show(context: typer.Context, cache: _Directory = None) -> None:
    """List the cached replies, by model and address."""
    from rich.filesize import decimal
    from rich.table import Column, Table

    from agora.llm.cache_contents import cache_contents

    contents = cache_contents(cache or context.obj)
    replies = sum(holding.replies for holding in contents.holdings)
    typer.echo(f"{contents.directory}: {replies:,} replies, {decimal(contents.bytes)}")
    figures = (Column(name, justify="right") for name in ("replies", "cost", "newest"))
    table = Table("model", "endpoint", *figures, box=None, pad_edge=False)
    for one in contents.holdings:
        # Imported names are a stranger's text.
        names = (repr(name)[1:-1] for name in (one.model, one.endpoint))
        newest = str(date.fromtimestamp(one.newest))
        table.add_row(*names, f"{one.replies:,}", f"${one.cost:,.4f}", newest)
    if replies:
        plain_console(width=400).print(table)
    if contents.damaged:
        typer.echo(f"{contents.damaged:,} are damaged; `agora cache prune --damaged` drops them.")


@app.command("import")
def import_(
    context: typer.Context,
    run: Annotated[
        str, typer.Argument(help="A run folder, a packed file, or a shipped recording's name.")
    ],
    cache: _Directory = None,
) -> None:
    """Add a run's replies, so that studies need not pay for them again."""
    from agora.sharing.replies import cache_import

    typer.echo(f"Added {cache_import(run, cache or context.obj):,} replies.")


@app.command()
def prune(
    context: typer.Context,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="As `agora cache` lists it.")
    ] = None,
    endpoint: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="As `agora cache` lists it.")
    ] = None,
    older_than: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Stored longer ago than this.")
    ] = None,
    damaged: Annotated[bool, typer.Option("--damaged", help="What cannot be read.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and delete nothing.")] = False,
    cache: _Directory = None,
) -> None:
    """Delete the replies that meet every condition given. Run folders keep their own."""
    from agora.llm.cache_contents import cache_prune

    count = cache_prune(
        cache or context.obj,
        model=model,
        endpoint=endpoint,
        older_than=older_than,
        damaged=damaged,
        dry_run=dry_run,
    )
    typer.echo(f"{'Would delete' if dry_run else 'Deleted'} {count:,} replies.")
