"""What a user waits for before any work is done."""

from benchmarks import case


def first_run():
    import agora

    agora.run("demo", steps=1, seeds=1, out="python", quiet=True, report=False)


@case
def start_up(b):
    """Commands that have next to nothing to do."""
    b.row("`agora --help`", b.best(5, lambda _: b.cli("--help")), seconds=0.3)
    b.row("`agora.run`, one step, no report", b.python(first_run))
