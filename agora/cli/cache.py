"""`agora cache`."""

import typer

app = typer.Typer()
