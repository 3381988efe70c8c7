"""
What the live page costs in headless Chromium: the time to its first paint with numbers, and the
main thread's time for one refresh. The floor is fetching and parsing the same profile. Run
tools/test first.

    python3 tests/bench/web/page_bench.py [SECTIONS]...
"""

import itertools
import os
import string
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))

from browser import chromium  # noqa: E402
from servers import scripted, serve  # noqa: E402

TURNS = 5
GROUP = 100

# A frame's callbacks run before it is painted, and a task that they post runs after.
FIRST_PAINT = """
    window.painted = new Promise(resolve => new MutationObserver((_, observer) => {
        if (!document.querySelector("#tree .row")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(document, {childList: true, subtree: true}));
"""
NEXT_REFRESH = """
    const done = arguments[0];
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(done));
    }).observe(document.getElementById("status"), {attributes: true});
"""
FLOOR = """
    const done = arguments[0];
    fetch("profile.json?brief=1").then(reply => reply.json()).then(() => done());
"""


def script(count):
    """Sections with names of letters, since those with digits have a lower limit."""
    names = ["".join(letters) for letters in itertools.product(string.ascii_lowercase, repeat=2)]
    leaves = [word for name in names[:GROUP - 1] for word in ("count", name, 3)]
    return [word for name in names[:count // GROUP] for word in ("begin", name, *leaves, "end")]


def busy_ms(page, step):
    """The least processor time that the main thread spends on a step."""
    def used():
        metrics = page.driver.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
        return 1e3 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    readings = []
    for _ in range(TURNS + 1):
        page.driver.execute_async_script(step)
        readings.append(used())
    return min(after - before for before, after in itertools.pairwise(readings))


def measure(page, count):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VKPULSE_DIR"] = f"{folder}/segments"
        with serve() as exporter, scripted(*script(count)):
            paints = []
            for _ in range(TURNS):
                page.driver.get("about:blank")
                page.driver.get(exporter.url)
                paints.append(page.driver.execute_async_script("painted.then(arguments[0])"))
            page.driver.execute_cdp_cmd("Performance.enable", {})
            refresh = busy_ms(page, NEXT_REFRESH)
            page.press("p")
            page.wait_for("#status", "Paused")
            floor = busy_ms(page, FLOOR)
            megabytes = len(exporter.get("/profile.json?brief=1")) / 1e6
    print(f"{count:8} {megabytes:7.2f} MB {min(paints):9.0f} ms {refresh:7.1f} ms {floor:7.1f} ms "
          f"{refresh / floor:7.2f}")


def main():
    print("sections    profile  first paint    refresh      floor   ratio")
    with chromium() as page:
        page.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument",
                                    {"source": FIRST_PAINT})
        for count in map(int, sys.argv[1:] or [100, 3000, 30000]):
            measure(page, count)


if __name__ == "__main__":
    main()
