"""What the explorer adds to a report, and how fast it answers in a browser."""

import shutil
from pathlib import Path

from benchmarks import case, timed

SCRUB = """async (count) => {
    const slider = document.getElementById("explorer-step");
    for (let n = 0; n < count; n++) {
        slider.value = n % (Number(slider.max) + 1);
        slider.dispatchEvent(new Event("input"));
        for (const _ of "abc") await new Promise(requestAnimationFrame);
    }
}"""


def run(study, out, options):
    import agora

    agora.run(study, out=out, quiet=True, report=False, **options)


def report(folder, megabytes):
    import agora

    with timed():
        return agora.report(folder, explorer_mb=megabytes).stat().st_size / 1e6


def browse(folder, steps):
    """Milliseconds of the page's own thread: to open, for a step, and for another seed."""
    from playwright.sync_api import sync_playwright

    import agora

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tools, marks = page.context.new_cdp_session(page), []
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def mark():
            page.wait_for_selector("#explorer-app[aria-busy=false]", timeout=120_000)
            page.locator("#explorer-network-0").screenshot()
            found = tools.send("Performance.getMetrics")["metrics"]
            marks.append(
                1000 * next(one["value"] for one in found if one["name"] == "TaskDuration")
            )

        page.goto(Path(agora.report(folder)).resolve().as_uri())
        mark()
        page.evaluate(SCRUB, steps)
        mark()
        page.select_option("#explorer-seed", index=1)
        mark()
    return marks[0], (marks[1] - marks[0]) / steps, marks[2] - marks[1]


def like_reddit(b):
    """The demo for 2,000 steps, on --graph or on a network of the Reddit one's size."""
    network = {"type": "erdos-renyi", "agents": b.size(553, 20), "edges": b.size(8969, 40)}
    where = {"graph": b.options.graph} if b.options.graph else {"set": {"network": network}}
    return where | {"steps": b.size(2000, 4), "seeds": b.size(3, 2)}


@case
def explorer(b):
    """A report with the explorer, beside one without it."""
    studies = [("553 agents", "demo", like_reddit(b)), ("250 runs", "manipulation", {"steps": 200})]
    for name, study, options in studies[: b.size(2, 1)]:
        b.python(run, study, study, options)
        without, whole = (b.python(report, study, megabytes) for megabytes in (0, None))
        b.figure(f"{name}: time over no explorer", whole.cpu / without.cpu, ours=whole, at_most=1.5)
        b.figure(f"{name}: added to the page", whole.value - without.value, " MB", at_most=8.7)


@case(long=True, needs=["playwright"])
def explorer_browser(b):
    """The explorer in headless Chromium, with two runs side by side."""
    b.python(run, "demo", "out", like_reddit(b))
    opening, step, seed = b.python(browse, "out", b.size(50, 1)).value
    b.figure("Opening the page", opening, " ms", at_most=2000)
    b.figure("A step of the slider", step, " ms", at_most=50)
    b.figure("Another seed", seed, " ms", at_most=500)
