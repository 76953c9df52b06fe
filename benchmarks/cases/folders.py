"""What users do before and after a paid run: estimate, report, pack and replay."""

from benchmarks import case
from benchmarks.running import answer_here, call, words


def record(out, **size):
    import agora

    return agora.run("demo", out=out, report=False, **size, **answer_here()).manifest.replies


@case
def folders(b):
    """The report, `pack` and a verified replay, of a small and a large recorded study."""
    for seeds in b.sizes(1, 10, toy=1):
        out = f"seeds-{seeds}"
        replies = b.python(record, out, steps=b.size(2_000, 3), seeds=seeds).value
        size = f"{3 * seeds} runs, {replies:,} replies"
        b.row(f"`agora report`, {size}", b.cli("report", out))
        b.row(f"`agora.report`, {size}", b.python(call, "report", out))
        b.row(f"`agora pack`, {size}", b.cli("pack", out, f"{out}-a"))
        b.row(f"`agora.pack`, {size}", b.python(call, "pack", out, f"{out}-b"))
        for name, ours in {
            "agora replay": b.cli("replay", out),
            "agora.replay": b.python(call, "replay", out, quiet=True),
        }.items():
            b.figure(f"`{name}`, {size}", replies / ours.seconds, "/s", ours, at_least=20_000)


@case
def estimate(b):
    """The time that an estimate takes, for the smallest study and the largest."""
    for study in b.sizes("demo", "mitigation", toy="demo"):
        settings = {"provider": "deepseek"} | b.size({}, {"steps": 5})
        b.row(f"`agora estimate {study}`", b.cli("estimate", study, *words(settings)))
        ours = b.python(call, "estimate", study, quiet=True, **settings)
        b.row(f"`agora.estimate('{study}')`", ours)
