"""The table that closes a run."""

from agora.results.results import Results


def print_results(results: Results) -> None:
    print(results.summary)
