"""The live page in headless Chromium, against a live exporter. No test may log an error."""

import contextlib
import re
import subprocess
import urllib.parse

import pytest
from selenium.webdriver.common.keys import Keys

from browser import chromium
from harness import BUILT, ROOT, VKPULSE, eventually, run, started
from servers import SCRIPTED, scripted, serve
from shader_tools import RUN_SHADERS, compiled

PARTICLES = BUILT / "examples/particles/particles"
SELECTED = '[aria-selected="true"] .name'
NAMES = "#tree .row .name"


@pytest.fixture(scope="module")
def browser():
    with chromium() as page:
        yield page


@pytest.fixture
def exporter():
    with serve() as server:
        yield server


@pytest.fixture
def page(browser, exporter):
    browser.console()
    yield browser
    browser.driver.get("about:blank")
    assert browser.console() == []


@contextlib.contextmanager
def stepped(*words):
    """A scripted program. Each call of what this gives lets it run to its next `wait`."""
    words = [part for word in words for part in {"wait": ["say", "done", word]}.get(word, [word])]
    with started(SCRIPTED, *words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        def step(line="\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == "done\n"
        step("")
        yield step


def nanoseconds(text):
    number, unit = text.split()
    return float(number) * {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}[unit]


def test_without_a_program_it_says_how_to_start_one_and_then_shows_it(page, exporter):
    page.open(exporter)
    assert "vkpulse run" in page.texts("#welcome")[0]
    with scripted("count", "first", 1):
        page.wait_for(NAMES, "first")
    assert not page.texts("#welcome")
    eventually(lambda: "vkpulse run" in page.texts("#notices")[0])
    with scripted("count", "second", 1, env={"VKPULSE_APP": "next"}):
        page.wait_for(NAMES, "second")


def test_names_stay_text_and_nothing_comes_from_elsewhere(page, exporter):
    names = ["<script>", "<img src=x onerror=console.error(1)>", '"&amp;', "__proto__"]
    app = "<b>a&b#c?"
    env = {"VKPULSE_APP": app, "VKPULSE_LABELS": "model=<i>"}
    with scripted(*(word for name in names for word in ("spin", name, 1, 1000)), env=env):
        page.open(exporter)
        page.click("#spans button", "Whole run")
        assert sorted(page.rows()) == sorted(names)
        assert page.texts("#apps b, #apps small") == [app, "model=<i>"]
        titles = page.script("return [...document.querySelectorAll('.block')].map(b => b.title)")
        assert titles and {title.split("\n")[0] for title in titles} <= set(names)
    assert not page.script("return document.body.querySelector('script, main img, nav i')")
    loaded = page.script("return performance.getEntriesByType('resource').map(one => one.name)")
    assert loaded and all(url.startswith(f"{exporter.url}/") for url in loaded)
    policy = exporter.request("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert exporter.request("/web/nothing.js").status == 404


def test_cpu_and_gpu_stand_side_by_side_as_amounts_for_each_frame(page, exporter):
    run(SCRIPTED, "device", "step", "count", "often", 12, "frames", 4,
        input="6000000\n" * 2 + "\n")
    page.open(exporter)
    rows = page.rows()
    assert (rows["step"]["GPU time"], rows["step"]["GPU calls"]) == ("3.00 ms", "0.500")
    assert rows["step"]["CPU calls"] == "0.500"
    assert (rows["often"]["CPU calls"], rows["often"]["GPU time"]) == ("3", "")
    assert page.texts("#timeline-title") == ["Frame time"]
    assert page.texts("#timeline-note")[0].startswith("Last 4 frames")


def test_the_recent_past_forgets_a_section_that_stopped_and_the_whole_run_does_not(page, exporter):
    with scripted("spin", "loading", 1, 1000):
        page.open(exporter)
        eventually(lambda: page.rows()["loading"]["CPU time"] == "–")
        page.click("#spans button", "Whole run")
        assert nanoseconds(page.rows()["loading"]["CPU time"]) > 0
        assert page.texts("#timeline-title") == ["Load"]


def test_the_keyboard_alone_sorts_searches_folds_and_zooms(page, exporter):
    run(SCRIPTED, "begin", "outer", "count", "b", 3, "count", "a", 2, "count", "c", 1, "end")
    page.open(exporter)

    def tab_to(text):
        for _ in range(30):
            page.press(Keys.TAB)
            if page.script("return document.activeElement.textContent") == text:
                return
        raise AssertionError(f"Tab never reaches {text}")

    tab_to("Section")
    page.press(Keys.ENTER)
    assert page.texts(NAMES) == ["outer", "a", "b", "c"]
    tab_to("CPU calls")
    page.press(Keys.ENTER)
    assert page.texts(NAMES) == ["outer", "b", "a", "c"]
    page.press(Keys.ENTER)
    assert page.texts(NAMES) == ["outer", "c", "a", "b"]

    page.press("/", "B")
    assert page.texts(NAMES) == ["outer", "b"]
    page.press(Keys.ESCAPE, Keys.TAB)
    assert page.script("return document.activeElement.id") == "tree"
    page.press(Keys.END, Keys.UP, Keys.ENTER)
    assert page.texts(SELECTED) == ["a"]
    assert page.texts(".trail button") == ["All", "outer", "a"]
    assert page.texts(".block span") == ["a"]
    page.press(Keys.ESCAPE, Keys.LEFT, Keys.LEFT)
    assert (page.texts(NAMES), page.texts(".trail button")) == (["outer"], [])
    page.press(Keys.RIGHT, Keys.RIGHT)
    assert page.texts(SELECTED) == ["c"]
    page.press("2")
    assert "--detail draw" in page.texts("#pipelines .empty")[0]


def test_updates_keep_the_place_among_10000_sections_with_few_elements(page, exporter):
    groups = [word for group in range(100)
              for word in ("begin", f"group{chr(97 + group // 10)}{chr(97 + group % 10)}",
                           "names", "leaf", 99, "end")]
    with stepped(*groups, "wait", "count", "zzz", 1, "wait") as step:
        page.open(exporter)
        page.click("#spans button", "Whole run")
        page.click("#tree .head button", "Section")

        def state():
            return page.script("const tree = document.getElementById('tree');"
                               "return [+tree.ariaRowCount - 1, tree.scrollTop,"
                               "        document.activeElement.id]")

        page.focus("#tree")
        page.press(*[Keys.PAGE_DOWN] * 20)
        (count, scrolled, _), selected, shown = state(), page.texts(SELECTED), page.texts(NAMES)
        assert count == 10000 and scrolled > 0 and selected
        step()
        eventually(lambda: state()[0] == 10001)
        assert state()[1:] == [scrolled, "tree"]
        assert (page.texts(SELECTED), page.texts(NAMES)) == (selected, shown)
        assert len(shown) < 60 and len(page.texts(".block")) <= 800
        page.press(Keys.END)
        assert page.texts(SELECTED) == ["zzz"]


def test_a_paused_page_asks_for_nothing_until_it_resumes(page, exporter):
    def requests():
        return page.script("return performance.getEntriesByType('resource').length")

    with stepped("count", "before", 1, "wait", "count", "after", 1, "wait") as step:
        page.open(exporter)
        page.click("#pause")
        page.wait_for("#status", "Paused")
        asked = requests()
        step()
        # The page's own timers, which are due sooner, have all run by the time that this one does.
        page.driver.execute_async_script("setTimeout(arguments[0], 2100)")
        assert (requests(), page.texts(NAMES)) == (asked, ["before"])
        page.press("p")
        eventually(lambda: "after" in page.rows())


def test_an_app_that_has_ended_is_read_again_only_after_another_run(page, exporter):
    def requests(word):
        return page.script("return performance.getEntriesByType('resource')"
                           ".filter(one => one.name.includes(arguments[0])).length", word)

    run(SCRIPTED, "count", "first", 1)
    page.open(exporter)
    eventually(lambda: requests("section=") >= 3)
    assert requests("app=") == 1
    run(SCRIPTED, "count", "second", 1)
    eventually(lambda: "second" in page.rows())


def test_apps_of_one_name_are_told_apart_and_a_link_leads_back_to_one(page, exporter):
    for model in ("small", "large"):
        run(SCRIPTED, "count", model, 1, env={"VKPULSE_LABELS": f"model={model}"})
    page.open(exporter)
    assert page.texts(NAMES) == ["large"]
    page.click("#apps button:last-child")
    page.wait_for(NAMES, "small")
    link = page.driver.current_url.removeprefix(exporter.url)
    page.driver.get("about:blank")
    page.open(exporter, link)
    assert page.texts(NAMES) == ["small"]


def test_it_says_when_the_exporter_goes_and_keeps_the_last_numbers(browser):
    run(SCRIPTED, "count", "kept", 1)
    with serve() as exporter:
        browser.open(exporter)
    browser.wait_for("#status", "Offline")
    assert "does not answer" in browser.texts("#notices")[0] and browser.texts(NAMES) == ["kept"]
    browser.driver.get("about:blank")
    assert all("net::ERR_" in message for message in browser.console())


def test_it_links_to_every_download(page, exporter):
    run(SCRIPTED, "count", "some", 1, env={"VKPULSE_APP": "a&b"})
    page.open(exporter)
    page.click("#downloads summary")
    links = [urllib.parse.urlsplit(url) for url in page.script(
        "return [...document.querySelectorAll('#downloads a')].map(link => link.href)")]
    described = (ROOT / "api/http/openapi.yaml").read_text()
    assert {link.path for link in links} == set(re.findall(r"^  (/\w[\w.]*):", described, re.M))
    for link in links:
        assert link.query == ("" if link.path == "/metrics" else "app=a%26b")
        assert exporter.get(f"{link.path}?{link.query}")


@pytest.mark.parametrize("pixels", [320, 375, 600, 1440])
def test_the_downloads_stay_inside_the_window(page, exporter, pixels):
    with page.as_wide_as(pixels):
        page.open(exporter)
        page.click("#downloads summary")
        edges = page.script("return [...document.querySelectorAll('#downloads :is(a, small)')]"
                            ".map(one => one.getBoundingClientRect())"
                            ".flatMap(box => [box.left, box.right])")
    assert 0 <= min(edges) < max(edges) <= pixels


def test_lost_samples_and_misuse_are_announced(page, exporter):
    with scripted("count", "fine", 1, "end", "end"):
        page.open(exporter)
        assert page.texts("#notices li") == ["Timing errors: unmatched_end 2."]


def test_a_submit_that_stays_pending_is_announced(page, exporter):
    queues = [{"name": "0.0", "submitted_ns": 0}, {"name": "1.0", "submitted_ns": 8e9}]
    app = {"running_processes": 1, "gpu_pending": [{"name": "gpu", "children": queues}]}
    said = computed(page, exporter, "summary.js", "(it.showNotices('', data, data.apps[0]), "
                    "document.getElementById('notices').textContent)",
                    {"taken_ns": 20e9, "apps": [app]})
    assert said.startswith("A submit has been pending for 12 s.")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_can_be_read_in_light_and_dark(page, exporter, scheme):
    """WCAG 2 asks for a contrast of 4.5."""
    def luminance(name):
        colour = page.script(f"return getComputedStyle(document.body).getPropertyValue('--{name}')")
        parts = [int(colour[at:at + 2], 16) / 255 for at in (1, 3, 5)]
        parts = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2] + 0.05

    page.open(exporter)
    page.prefer(scheme)
    card = luminance("card")
    assert (card > 0.5) == (scheme == "light")
    for name in ("text", "muted", "accent", "cpu", "gpu", "waits", "good"):
        assert max(card / luminance(name), luminance(name) / card) >= 4.5, name


def test_the_example_shows_its_passes_pipelines_and_shaders(page, exporter):
    run(VKPULSE, "run", "--no-serve", "--", PARTICLES, 5)
    page.open(exporter)
    assert page.texts("#verdict h2")[0].startswith(("Bound by", "Mostly idle"))
    assert page.texts(".lane b") == ["CPU", "GPU", "Waits"]
    page.press("/", "minimap")
    assert page.rows()["minimap"]["GPU calls"] == "1"
    page.press(Keys.ESCAPE)
    page.click("#views button", "Pipelines")
    assert page.rows("#pipelines")["simulate"]["Dispatches"] == "1"

    page.click("#views button", "Shaders")
    [app] = exporter.json("/shaders.json")["apps"]
    smallest = min(app["shaders"], key=lambda shader: shader["instructions"])
    page.click("#shader-list .name", smallest["name"])
    page.wait_for("#mix-title", f"Static instructions: {smallest['instructions']}")
    commonest = max(smallest["opcodes"].values())
    assert re.match(rf"Op\w+ {commonest},", page.element("#opcodes").get_attribute("aria-label"))
    assert "--shaders" in page.texts("#lines-note")[0]


def test_a_shader_shows_its_hottest_source_line(page, exporter, tmp_path):
    source = """#version 450
        layout(binding = 0) buffer Out { float values[]; };
        void main() {
            float x = float(gl_GlobalInvocationID.x);
            for (int i = 0; i < 100; i++)
                x = x * x * 0.25 + x * 0.5 + x * x * x * 0.125 + 0.1;
            values[0] = x;
        }"""
    run(RUN_SHADERS, "count=subgroups", compiled(tmp_path, "hot.comp", "-g", source=source))
    page.open(exporter, "/#view=shaders")
    assert eventually(lambda: page.texts("#lines code"))[:2] == ["hot.comp:6", "hot.comp:5"]
    assert page.texts("#mix-title")[0].startswith("Executed instructions")


def test_a_stalled_frame_is_listed_blamed_and_opened(page, exporter):
    run(BUILT / "tests/programs/cli/game", 12, 100, 0, 7)
    page.open(exporter)
    page.click('#slow-frames [title^="Frame 7."] .culprit', "update/audio")
    assert page.texts("#spans [aria-pressed=true]") == ["Frame 7"]
    assert page.texts(SELECTED) == ["audio"]
    assert nanoseconds(page.rows()["audio"]["CPU self"]) >= 49.9e6
    page.press(Keys.ESCAPE)
    assert page.texts("#spans [aria-pressed=true]") == ["Whole run"]


def computed(page, exporter, module, expression, data):
    """For numbers that no driver gives on demand: what a module of the page makes of them."""
    page.open(exporter)
    return page.driver.execute_async_script(
        f"const [data, done] = arguments; import('/web/{module}').then(it => done({expression}))",
        data)


def test_the_verdict_says_of_which_time_its_shares_are(page, exporter):
    bound = {"by": "gpu", "elapsed_ns": 10e9, "gpu_busy_ns": 9e9,
             "gpu_wait_ns": 0, "present_wait_ns": 0}
    said = computed(page, exporter, "summary.js",
                    "(it.showSummary(data, {work: data, elapsedNs: 1}), "
                    "document.querySelector('#verdict p').textContent)",
                    {"elapsed_ns": 10e9, "bound": bound})
    assert said.startswith("Over the whole run the GPU had work 90%")


def test_an_hour_in_a_hidden_tab_does_not_squeeze_the_graph_of_the_load(page, exporter):
    app = {"first_seen_unix_ns": 1}
    assert computed(
        page, exporter, "history.js",
        "data.reduce((all, one) => (all.add(one), all), new it.History()).loads"
        ".map(load => load.takenNs / 1e9)",
        [{"app": app, "takenNs": second * 1e9} for second in (1, 2, 3, 3600, 3601)]) == [3600, 3601]


def node(name, total, *children, **more):
    own = total - sum(child["total_ns"] for child in children)
    return {"name": name, "calls": 1, "total_ns": total, "self_ns": own, "children": children,
            **more}


def test_work_inside_a_section_that_is_still_open_counts(page, exporter):
    def reading(second):
        """An earlier process spent a second in `main` itself, and this one has not left it."""
        main = {**node("main", 1e9), "children": [node("physics", second * 0.25e9)]}
        return {"app": {"cpu_sections": [main], "bound": {"by": "unknown"},
                        "first_seen_unix_ns": 1},
                "takenNs": second * 1e9}

    assert computed(page, exporter, "history.js", "data.reduce((all, one) => (all.add(one), all), "
                    "new it.History()).loads[0].cpu", [reading(7), reading(8)]) == 0.25
    app = reading(8)["app"]
    assert computed(page, exporter, "summary.js",
                    "(it.showSummary(data, {work: data, elapsedNs: 10e9}), "
                    "document.querySelector('#figures .value').textContent)", app) == "30%"
    assert computed(page, exporter, "tree.js", "it.sectionsOf(data).roots[0].cpu.total",
                    {"work": app, "divisor": 1}) >= 2e9


def test_estimates_do_not_count_the_untimed_remainder_twice(page, exporter):
    layer = node("layer", 1000, node("matmul", 200, untimed_calls=3, untimed_ns=600),
                 node("norm", 100), node("(untimed)", 700))
    devices = [{"name": "a", "children": [layer]}, {"name": "b", "children": [node("layer", 5)]}]
    assert dict(computed(
        page, exporter, "tree.js", "[...it.sectionsOf(data).byKey].map("
        "([key, {gpu}]) => [key, [gpu.total, gpu.estimated]])",
        {"work": {"gpu_sections": devices}, "divisor": 1})) == {
            "a": [1000, False], "a/layer": [1000, False], "a/layer/matmul": [800, True],
            "a/layer/norm": [100, False], "a/layer/(untimed)": [100, True],
            "b": [5, False], "b/layer": [5, False]}


@pytest.mark.parametrize("family, path, extra_ms, blamed", [
    ("gpu_sections", ["device", "scene", "pass"], 30, "scene/pass"),
    ("gpu_sections", ["device", "scene", "pass"], 5, "render/wait"),
    ("pipeline_compiles", [], 30, "/Pipeline compiles"),
    ("waits", ["fence"], 39, "render/wait"),
])
def test_a_section_that_only_waits_leaves_the_blame_to_what_it_waits_for(
        page, exporter, family, path, extra_ms, blamed):
    causes = [{"family": "cpu_sections", "path": ["render", "wait"], "self_ns": 40e6},
              {"family": family, "path": path, "self_ns": extra_ms * 1e6}]
    frame = {"gpu_sections": [{"name": "device"}],
             "causes": [{**cause, "usual_ns": 0} for cause in causes]}
    assert computed(page, exporter, "stutter.js", "it.stuttersOf(data)[0].culprit.key",
                    {"processes": [{"slow_frames": [frame]}]}) == blamed
