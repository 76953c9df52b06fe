"""`agora rephrase`. The commands parse and print; the work is in functions of the same names."""

from typer import Typer

app = Typer(
    help="What rephrasing by a model does to sentiment, and how to undo it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)


@app.callback()
def _group() -> None:
    pass
