"""The platform's own findings say what the table of comparisons says."""

import html
import re

import pandas as pd

import agora


def test_the_findings_name_the_designs_that_clearly_change_each_problem():
    only, sizes = ["baseline", "chronological", "hide biography"], {"steps": 300}
    results = agora.run("platform", preset="small", only=only, set=sizes, quiet=True, workers=1)
    page = html.unescape((results.path / "report.html").read_text(encoding="utf-8"))
    _, *findings = re.findall("<li>(.*?)</li>", page)
    table, named = pd.read_csv(results.path / "comparisons.csv"), 0
    better = {"ei_index": 1, "gini_followers": -1, "gini_reposts": -1, "extremity_followers": -1}
    for (metric, sign), text in zip(better.items(), findings, strict=False):
        assert f"({metric}):" in text
        reduced, _, increased = text.partition("increased")
        for row in table[table["metric"] == metric].itertuples():
            change = sign * row.difference * (row.q < 0.05)
            said = f"'{row.condition}'" in reduced, f"'{row.condition}'" in increased
            assert said == (change > 0, change < 0)
            named += any(said)
    assert named >= 2
