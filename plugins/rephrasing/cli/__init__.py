"""`agora rephrase`. The commands parse and print; the work is in functions of the same names."""

from typer import Typer

from . import analysis, generate, restoring

app = Typer(
    help="What rephrasing by a model does to sentiment, and how to undo it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)
app.command()(generate.generate)
app.command()(analysis.compare)
app.command()(analysis.regress)
app.command()(analysis.correct)
app.command()(analysis.apply)
app.command()(restoring.train)
app.command()(restoring.export)
app.command()(restoring.restore)
app.command()(restoring.evaluate)
