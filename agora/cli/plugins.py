"""`agora plugins`."""

from pathlib import Path
from typing import Annotated

import typer

import agora
from agora.cli.printing import plain_console

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def plugins(
    context: typer.Context,
    kind: Annotated[str | None, typer.Option(help="List just this kind: metric, say.")] = None,
) -> None:
    """List the installed plugins with their settings, or start a new one."""
    if context.invoked_subcommand:
        if kind is not None:
            raise agora.PluginError(f"Put --kind after `{context.invoked_subcommand}`.")
        return
    from rich.padding import Padding
    from rich.text import Text

    installed = agora.plugins()
    kinds = list(dict.fromkeys(plugin.kind for plugin in installed))
    if kind not in (None, *kinds):
        raise agora.PluginError(f"'{kind}' is not a kind of plugin. {agora.suggest(kind, kinds)}")
    console = plain_console()
    for plugin in (one for one in installed if kind in (None, one.kind)):
        console.print(
            Text.assemble((plugin.name, "bold"), f"  {plugin.kind}, from {plugin.package}")
        )
        lines = [f"BROKEN: {plugin.error}" if plugin.error else plugin.description]
        lines += [f"  {one.name}: {one.default}  # {one.description}" for one in plugin.settings]
        console.print(Padding("\n".join(lines), (0, 0, 1, 2), expand=False))


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="The plugin's name in studies: strong-views, say.")],
    kind: Annotated[str, typer.Option(help="metric, intervention, agent, updater, and so on.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default agora-NAME.")] = None,
) -> None:
    """Write an installable package with a working plugin and its test."""
    folder = agora.new_plugin(name, kind, out)
    typer.echo(f"Wrote {folder}. Next: pip install -e {folder} pytest && pytest {folder}")
