"""The web page in Chromium, from a click to its answer: python -m benchmarks.page

The server uses COREX_STORE if that is set, which spares it the concepts of an earlier run.
"""

import os
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import corex
from benchmarks.common import median_seconds, photos, stock_task, timed
from corex.induction.theories import concepts_of
from tests import tools
from tests.services import cluster

TABS = ("rules", "concepts", "images", "clusters", "disagreements", "tests", "settings", "summary")
# Timed in the page, from the click to the frame that has the view's pictures.
CLICK = """async ([control, view]) => {
    const start = performance.now();
    document.querySelector(control).click();
    while (!document.querySelector(`#view #${view}`)) await new Promise(requestAnimationFrame);
    await Promise.all([...document.images].map((image) => image.decode()));
    return (performance.now() - start) / 1000;
}"""


def main(scratch):
    task, store = stock_task("ants_bees"), os.environ.get("COREX_STORE") or scratch / "store"
    run = task.explain(out=scratch / "run", store=store)
    print(f"report.html: {len(run.report.encode()) / 1e6:.2f} MB")
    print(f"figures: {median_seconds(3, corex.save_figures, run, scratch / 'figures'):.1f} s")
    with (
        cluster.Corex("serve", cluster.settings_for(store), scratch / "log") as server,
        corex.Client(server.ready().url, cluster.TOKEN) as client,
        sync_playwright() as playwright,
    ):
        ids = client.upload_model(scratch / "run").id, client.upload_dataset(task.images).id
        job = client.create_job(*ids, target=task.target, contrast=task.contrast).id
        client.finish(job)
        page = playwright.chromium.launch(executable_path=tools.browser()).new_page()
        page.goto(f"{server.url}/#job={job}")
        page.get_by_label("Token").fill(cluster.TOKEN)
        page.keyboard.press("Enter")
        page.wait_for_selector("#summary")

        rounds = [[page.evaluate(CLICK, [f"#tabs [href$={v}]", v]) for v in TABS] for _ in range(3)]
        for view, seconds in zip(TABS, zip(*rounds, strict=True), strict=True):
            print(f"{view}: {statistics.median(seconds):.2f} s")

        def ask(file):
            page.get_by_label("A new image").set_input_files(file)
            page.wait_for_selector(f"figcaption:text-is('{file.name}'), bdi:text-is('{file.name}')")

        page.get_by_text("Try an image").click()
        asked = [timed(ask, file)[0] for file in sorted(photos("ewer_cup").glob("*/*.jpg"))[:6]]
        print(f"a new image: {statistics.median(asked[1:]):.2f} s, and {asked[0]:.2f} s at first")

        forbidding = []
        for concept in concepts_of(run.theory):
            _forget(store)
            page.goto(f"{server.url}/#job={job}&view=concepts")
            page.wait_for_selector(f"#{concept}")
            forbidding.append(page.evaluate(CLICK, [f"#{concept} [data-wishes*=forbid]", "now"]))
            assert concept not in page.locator("#now").inner_text().split()
        print("forbidding each concept:", *(f"{seconds:.2f}" for seconds in forbidding))
        print(f"median {statistics.median(forbidding):.2f} s, longest {max(forbidding):.2f} s")


def _forget(store):
    """All that learning again could take from an earlier time."""
    for stage in ("induce", "evaluate", "plan_verification", "judge", "verbalize"):
        for file in Path(store, "results").glob(f"{stage}-*"):
            file.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
