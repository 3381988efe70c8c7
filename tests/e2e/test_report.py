"""`vkpulse report`, saved profiles, and the summary and warm-up of `vkpulse run`."""

import csv
import json
import os
import re
import resource
import signal
import subprocess

import pytest

from harness import VKPULSE, eventually, run, started
from profiles import GAME, MS, PARTICLES, VERSION_1, app, by_path, node, saved, timing, write
from servers import SCRIPTED, scripted, serve

RUN = [VKPULSE, "run", "--no-serve"]


def report(*words, **options):
    return run(VKPULSE, "report", *words, **options)


def table(*words):
    """Each row's cells by their heading, with `name` indented by its depth."""
    heading, *lines = report(*words).stdout.splitlines()[1:]
    ends = [(found[0], found.end()) for found in re.finditer(r"per frame|\S+", heading)][:-1]
    starts = [0] + [end for _, end in ends]
    return [{"name": line[starts[-1] + 4:],
             **{title: line[start:end].strip() for (title, end), start in zip(ends, starts)}}
            for line in lines if line[starts[-1]:].startswith("    ")]


@pytest.fixture
def small(tmp_path):
    inner = node("walk", [2 * MS] * 10)
    return write(tmp_path / "small.json", app(cpu_sections=[
        node("audio", [MS] * 100), node("walk", [50 * MS] * 10, inner, node("Sort", [40 * MS] * 9)),
        node("load", [300 * MS])]))


@pytest.mark.parametrize("flags, names", [
    ([], ["walk", "  Sort", "  walk", "load", "audio"]),
    (["--flat"], ["Sort", "load", "walk", "audio"]),
    (["--sort", "calls"], ["audio", "walk", "  walk", "  Sort", "load"]),
    (["--sort", "name", "--flat"], ["Sort", "audio", "load", "walk"]),
    (["--sort", "max", "--depth", 1], ["load", "walk", "audio"]),
    (["--filter", "sOR"], ["walk", "  Sort"]),
    (["--limit", 1], ["walk", "  Sort", "  ... and 1 more", "... and 2 more"])])
def test_rows_are_sorted_and_filtered(small, flags, names):
    assert [row["name"] for row in table(small, *flags)] == names


def test_a_flat_row_counts_recursion_once(small):
    assert table(small, "--flat", "--filter", "walk") == [{
        "name": "walk", "share": "14.0%", "calls": "20", "total": "500 ms", "self": "140 ms",
        "mean": "25.0 ms", "p99": "50.0 ms", "max": "50.0 ms"}]


def test_partly_timed_gpu_work_is_ranked_by_its_estimate(tmp_path):
    path = write(tmp_path / "p.json", app(gpu_sections=[node(
        "gpu", None, node("whole", [5 * MS]),
        node("sampled", [MS], untimed_calls=9, untimed_ns=9 * MS))]))
    assert [(row["name"], row["total"], row["estimate"]) for row in table(path)] == [
        ("sampled", "1.00 ms", "10.0 ms"), ("whole", "5.00 ms", "-")]


@pytest.mark.parametrize("flags, expected", [
    ([], [("blur", "100", "~40.0%", "400 ms", "~4.00 ms"),
          ("  blur", "100", "~30.0%", "300 ms", "~3.00 ms"),
          ("(untimed)", "90", "~9.0%", "90.0 ms", "~900 us")]),
    (["--flat"], [("blur", "200", "~40.0%", "400 ms", "~4.00 ms"),
                  ("(untimed)", "90", "~9.0%", "90.0 ms", "~900 us")])])
def test_estimates_cover_all_calls_and_count_nothing_twice(tmp_path, flags, expected):
    """One call in ten was timed. The rest lie in the remainder, with 90 ms of other work."""
    def sampled(ns, *children):
        return node("blur", [ns] * 10, *children, untimed_calls=90, untimed_ns=90 * ns)
    path = write(tmp_path / "p.json", app(frames=timing([10 * MS] * 100), gpu_sections=[
        node("gpu", None, sampled(4 * MS, sampled(3 * MS)), node("(untimed)", [5 * MS] * 90))]))
    assert [tuple(row[key] for key in ("name", "calls", "share", "estimate", "per frame"))
            for row in table(path, *flags)] == expected

    flat = csv.DictReader(report(path, "--format", "csv").stdout.splitlines())
    assert [(row["gpu_calls"], row["gpu_total_ns"], row["gpu_estimated_total_ns"])
            for row in flat] == [("200", "", str(400 * MS)), ("90", str(450 * MS), str(90 * MS))]
    assert re.findall(r"GPU +(\d+) +(~\S+ ms)", report(path, "--format", "txt").stdout) == [
        ("100", "~400 ms"), ("100", "~300 ms"), ("90", "~90.0 ms")]


def test_a_slow_frame_is_not_blamed_on_a_pass_for_having_been_timed(tmp_path):
    def passes(blur, shadows, **untimed):
        return [node("gpu", None, node("blur", blur, **untimed), node("shadows", shadows))]
    slow = {"number": 7, "end_unix_ns": 1, "duration_ns": 14 * MS, "complete": True,
            "gpu_sections": passes([8 * MS], [5 * MS])}
    path = write(tmp_path / "p.json", app(
        frames=timing([10 * MS] * 99 + [14 * MS]),
        gpu_sections=passes([8 * MS] * 10, [MS] * 99 + [5 * MS], untimed_calls=90,
                            untimed_ns=720 * MS),
        processes=[{"pid": 1, "running": False, "started_unix_ns": 1, "elapsed_ns": 10**9,
                    "threads": [], "slow_frames": [slow]}]))
    assert re.findall(r"(\S+ ms), usually (\S+ \w+) +GPU  (.*)", report(path).stdout) == [
        ("5.00 ms", "1.00 ms", "shadows")]


def test_compiles_at_start_up_do_not_make_one_in_a_frame_usual(tmp_path):
    def frame(number, ms, **more):
        return {"number": number, "end_unix_ns": 1, "duration_ns": ms * MS, "complete": True,
                "waits": [node("fence", [9 * MS])], **more}
    kept = [frame(7, 50, pipeline_compiles=timing([40 * MS])), *(frame(n, 11) for n in range(5))]
    path = write(tmp_path / "p.json", app(
        frames=timing([10 * MS] * 99 + [50 * MS]), waits=[node("fence", [9 * MS] * 100)],
        pipeline_compiles=timing([40 * MS] * 200),
        processes=[{"pid": 1, "running": False, "started_unix_ns": 1, "elapsed_ns": 10**9,
                    "threads": [], "slow_frames": kept}]))
    assert re.findall(r"(\S+ ms), usually (\S+ \w+) +(.*)", report(path).stdout) == [
        ("40.0 ms", "0 ns", "compiling pipelines")]


def test_a_saved_profile_converts_to_the_very_reports_of_its_run(tmp_path):
    files = [tmp_path / f"run.{ending}" for ending in "json prom txt csv folded pb.gz".split()]
    run(*RUN, *(f"--report={file}" for file in files), "--", PARTICLES, 3,
        env={"VKPULSE_LABELS": "build=412"})
    assert {"gpu_sections", "shaders", "frames"} <= saved(files[0])["apps"][0].keys()
    for file in files:
        ending = file.name.partition(".")[2]
        report(files[0], "--output", tmp_path / f"again.{ending}")
        assert (tmp_path / f"again.{ending}").read_bytes() == file.read_bytes(), ending
        assert report(files[0], "--format", ending, text=False).stdout == file.read_bytes()
    assert "CPU sections on thread " in report(files[0], "--threads").stdout


def test_a_version_1_file_opens_and_loses_nothing():
    def assert_holds(later, original, place):
        if isinstance(original, dict):
            for key in original.keys() - {"vkpulse_version", "bound", "causes"}:
                assert_holds(later[key], original[key], f"{place}.{key}")
        elif isinstance(original, list):
            for pair in zip(later, original, strict=True):
                assert_holds(*pair, place)
        else:
            assert later == original, place
    assert_holds(json.loads(report(VERSION_1, "--format", "json").stdout), saved(VERSION_1), "")
    assert {"particles", "scene", "update"} <= {row["name"] for row in table(VERSION_1)}
    assert "vkpulse_spirv_static_instructions{" in report(VERSION_1, "--format", "prom").stdout


def test_another_spelling_of_the_json_reads_the_same(tmp_path):
    original = saved(VERSION_1)
    expected = report(VERSION_1, "--format", "json").stdout
    indented = json.dumps(original, indent="\t")
    for text in ("\ufeff" + indented.replace("\n", "\r\n"), json.dumps(original, sort_keys=True),
                 re.sub(r'("calls": \d+)', r"\1.0", indented),
                 indented.replace('"name":', '"from_the_future": [{"a": null}], "name":')):
        assert report("-", "--format", "json", input=text).stdout == expected


def changed(old, new):
    return VERSION_1.read_text().replace(old, new, 1).encode()


@pytest.mark.parametrize("make, said", [
    (lambda: b"", "is empty"),
    (lambda: VERSION_1.read_bytes()[:5000], "is truncated"),
    (lambda: b'{"traceEvents": []}', "is JSON, but not a vkpulse profile"),
    (lambda: b"# HELP vkpulse_processes", "only the .json format"),
    (lambda: VERSION_1.read_text().encode("utf-16"), "in UTF-8"),
    (lambda: b'{\n"format":\noops}', "is not valid JSON: on line 3"),
    (lambda: VERSION_1.read_bytes() * 2, "trailing garbage"),
    (lambda: b'{"a":' * 100000, "nests more deeply"),
    (lambda: changed('"version":1', '"version":2'), "version 2, which is newer"),
    (lambda: changed('"calls":', '"calls":-'), "`calls` must be a whole number"),
    (lambda: changed('"calls":', '"calls":9'), "`histogram` does not add up"),
    (lambda: changed('"self_ns"', '"own_ns"'), "`self_ns` is missing"),
    (lambda: changed('"physics"', '"\\u001b[2J"'), "in `update`, `name` of an item"),
    (lambda: changed('"physics"', '"cull"'), "is also that of a sibling")])
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, make, said):
    (tmp_path / "bad.json").write_bytes(make())
    result = report(tmp_path / "bad.json", status=2)
    assert said in result.stderr and "bad.json" in result.stderr and not result.stdout
    assert result.stderr.strip().isprintable()


@pytest.mark.parametrize("words, said", [
    ([], "no profile"), (["/"], "Is a directory"), (["/dev/zero"], "not a vkpulse profile"),
    ([VERSION_1, VERSION_1], "is a second"), ([VERSION_1, "--app", "x"], "no app named `x`"),
    ([VERSION_1, "--format", "xml"], "prom json txt csv folded pb.gz, not `xml`"),
    ([VERSION_1, "--format", "csv", "--flat"], "only --app narrows it"),
    ([VERSION_1, "--output", "a.trace.json"], "no single events"),
    ([VERSION_1, "--sort", "size"], "--sort takes total|self")])
def test_misuse_names_the_cause(words, said):
    assert said in report(*words, status=2).stderr


def test_a_failed_write_leaves_the_old_report_whole(tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    old = tmp_path / "out/old.json"
    old.parent.mkdir()
    old.write_text("the old report")
    result = report(VERSION_1, "--output", old, preexec_fn=limit_files, status=2)
    assert "File too large" in result.stderr
    assert [file.read_text() for file in old.parent.iterdir()] == ["the old report"]
    full = run("sh", "-c", '"$@" >/dev/full', "-", VKPULSE, "report", VERSION_1, status=2)
    assert "No space left" in full.stderr


def test_a_url_gives_the_live_profile_and_no_message_shows_its_password():
    with scripted("count", "live", 7), serve() as server:
        for path in ("", "/", "/profile.json", "/?app=scripted"):
            [row] = table(server.url + path)
            assert (row["name"], row["calls"]) == ("live", "7")
        said = report(server.url + "/x", status=2).stderr
        assert "HTTP status 404: there is nothing at /x" in said
        said = report(f"http://me:secret@{server.address}/metrics", status=2).stderr
        assert f"{server.url}/metrics is not a vkpulse profile" in said and "secret" not in said


def test_one_stall_in_ten_thousand_frames_is_found_and_blamed(tmp_path):
    run(*RUN, "--report", tmp_path / "p.json", "--", GAME, 10000, 100, 0, 3210)
    [process] = saved(tmp_path / "p.json")["apps"][0]["processes"]
    assert process["frame_count"] == 10000 and len(process["recent_frames_ns"]) > 1000
    [stalled] = [frame for frame in process["slow_frames"] if frame["number"] == 3210]
    assert by_path(stalled["cpu_sections"])["update", "audio"]["self_ns"] >= 50 * MS
    assert ["update", "audio"] in [cause["path"] for cause in stalled["causes"]]
    text = report(tmp_path / "p.json", "--slow-frames", 16).stdout
    assert re.search(r"slow frame 3210: .*\n(     .*\n)*? .* usually .* CPU  update/audio\n", text)


def test_run_ends_with_a_summary_unless_it_is_quiet():
    said = run(*RUN, "--", PARTICLES, 3).stderr
    assert re.match(r"vkpulse: particles: .* frames/s, "
                    r"(bound by (the [CG]PU|presentation)|mostly idle) \(", said)
    assert "GPU sections on llvmpipe" in said and "scene/render pass" in said
    assert len(said.splitlines()) < 30
    assert run(*RUN, "--quiet", "--", PARTICLES, 3).stderr == ""


def test_the_frame_rate_includes_the_time_between_frames(tmp_path):
    capped = write(tmp_path / "p.json", app(elapsed_ns=2000 * MS, frames=timing([4 * MS] * 120)))
    assert run(VKPULSE, "report", capped).stdout.startswith("game: 2.00 s, 60 frames/s")


def test_warm_up_is_left_out_of_reports_and_the_summary(tmp_path):
    """The warm-up's thread ends with its reading. If the program was late, it gets longer."""
    for seconds in (0.5, 5, 50):
        with started(*RUN, "--warmup", seconds, "--report", tmp_path / "p.json", "--", SCRIPTED,
                     "count", "early", 5, "frames", 40, "say", "ready", "wait", "frames", 7,
                     stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                     env={"VKPULSE_APP": "late"}) as process:
            process.stdout.readline()
            eventually(lambda: len(os.listdir(f"/proc/{process.pid}/task")) == 1)
            said = process.communicate("\n")[1]
        [late] = saved(tmp_path / "p.json")["apps"]
        if late["frames"]["calls"] == 7:
            break
    [process] = late["processes"]
    for tree in (late, process["threads"][0]):
        assert {s["name"]: s["calls"] for s in tree["cpu_sections"]} == {"early": 0, "work": 7}
    assert sum(late["frames"]["histogram"].values()) == len(process["recent_frames_ns"]) == 7
    assert all(frame["number"] >= 40 for frame in process["slow_frames"])
    assert "work" in said and "early" not in said


def test_a_program_that_ends_within_its_warm_up_reports_no_time(tmp_path):
    result = run(*RUN, "--warmup", 3600, "--report", tmp_path / "p.json", SCRIPTED, "count", "a", 5)
    assert "ended within its --warmup" in result.stderr
    assert saved(tmp_path / "p.json")["apps"][0]["cpu_sections"][0]["calls"] == 0
