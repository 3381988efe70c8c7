"""`vkpulse diff`, on profiles that are made up or were recorded, so that no verdict is luck."""

import re

import pytest

from harness import VKPULSE, run
from profiles import MS, RECORDED, US, VERSION_1, app, node, timing, write


def around(ns, calls=200):
    return [ns + ns * (i % 11 - 5) // 100 for i in range(calls)]


def game(collide=100 * US, frames=200, **more):
    def section(name, ns, *children):
        return node(name, around(ns, frames), *children, frames=frames)
    physics = section("physics", collide + 50 * US, section("collide", collide))
    return app(cpu_sections=[section("update", collide + 100 * US, physics),
                             section("render", 300 * US), node("load", [20 * MS])],
               frames=timing(around(collide + 400 * US, frames), frames=frames), **more)


@pytest.fixture
def diff(tmp_path):
    """Compares an app, or a list of runs of one, with another."""
    def compare(old, new, *flags, status):
        old, new = ([write(tmp_path / f"{name}{i}.json", one)
                     for i, one in enumerate(side if isinstance(side, list) else [side])]
                    for name, side in (("old", old), ("new", new)))
        return run(VKPULSE, "diff", *old, "--vs", *new, *flags, status=status)
    return compare


def rows(result):
    """The verdict, change and basis of each name, in their order."""
    found = re.findall(r"^(\w+) +([-+]\S*) .* ((?:per|in) \w+) +(\w+) +(.*)$", result.stdout, re.M)
    return {name: (verdict, change, basis) for verdict, change, basis, _, name in found}


def test_a_nested_slowdown_fails_and_is_blamed_on_the_innermost_section(diff):
    result = diff(game(), game(collide=200 * US, frames=700), status=1)
    assert {name: (verdict, round(float(change[:-1]), -1), basis)
            for name, (verdict, change, basis) in rows(result).items()} == {
        "update/physics/collide": ("REGRESSED", 100, "per frame"),
        "update/physics": ("REGRESSED", 70, "per frame"), "update": ("REGRESSED", 50, "per frame"),
        "frame time": ("REGRESSED", 20, "per frame")}
    assert re.search(r"Look first at update/physics/collide \(\S+\)\.\n$", result.stdout)


def test_length_alone_changes_nothing_and_the_threshold_decides(diff):
    assert not rows(diff(game(frames=50), game(frames=5000), status=0))
    diff(game(), game(collide=120 * US), "--fail-above", "15%", status=1)
    diff(game(), game(collide=120 * US), "--fail-above=25", status=0)


def test_twice_the_calls_in_a_frame_is_twice_the_cost(diff):
    def drawing(calls):
        return app(cpu_sections=[node("draw", [50 * US] * 200 * calls, frames=200)],
                   frames=timing(around(MS), frames=200))
    assert rows(diff(drawing(3), drawing(6), status=1)) == {
        "draw": ("REGRESSED", "+100.0%", "per frame")}


def test_every_kind_of_change_is_listed_with_the_largest_effect_first(diff):
    def costs(**ms):
        return app(cpu_sections=[node(name, around(int(ms[name] * MS))) for name in ms])
    result = diff(costs(tiny=0.01, same=50, quick=40, gone=5),
                  costs(tiny=0.1, same=50, quick=10, come=1), status=0)
    assert [(name, row[0]) for name, row in rows(result).items()] == [
        ("quick", "faster"), ("gone", "vanished"), ("come", "appeared"), ("tiny", "slower")]
    result = diff(costs(tiny=0.01, quick=40), costs(tiny=0.1, quick=10), "--min-share", "0.5%",
                  "--limit", 1, status=1)
    assert list(rows(result)) == ["quick", "tiny"]


def test_a_difference_within_the_spread_of_few_calls_is_noise(diff):
    def scattered(factor, repeats):
        durations = [int(ms * MS * factor) for ms in (1, 2, 3, 4)]
        return app(cpu_sections=[node("a", durations * repeats)])
    diff(scattered(1, 2), scattered(1.3, 2), status=0)
    diff(scattered(1, 200), scattered(1.3, 200), status=1)


def test_several_runs_show_the_noise_between_runs(diff):
    def runs(*microseconds):
        return [game(collide=us * US) for us in microseconds]
    diff(runs(100), runs(130), status=1)
    diff(runs(100, 140, 90), runs(130, 100, 150), status=0)
    diff(runs(100, 104, 97), runs(130, 126, 133), status=1)


def test_a_slower_tail_fails_only_when_it_repeats_or_means_are_asked_for(diff):
    steady = app(cpu_sections=[node("a", around(MS, 1000))])
    stuttering = app(cpu_sections=[node("a", around(MS, 950) + around(20 * MS, 50))])
    assert rows(diff(steady, stuttering, status=0))["a"][0] == "unsure"
    diff(steady, stuttering, "--mean", status=1)
    diff([steady] * 3, [stuttering] * 3, status=1)


def compute(shader, ns, submits=100, device="gpu", **families):
    return app(gpu_sections=[node(device, None, node(shader, around(ns, submits)))],
               commands=[node("submit", count=submits)],
               device_info=[node(device, None, node(device.upper(), None, node("driver 1")))],
               **families)


def test_an_edited_shader_is_caught_by_gpu_time_for_each_submit(diff):
    found = rows(diff(compute("1a", MS), compute("2b", 2 * MS, submits=300), status=1))
    assert (found["1a"][0], found["2b"][0]) == ("vanished", "appeared")
    assert found["all GPU work"][::2] == ("REGRESSED", "per submit")
    diff(compute("1a", MS), compute("2b", MS, submits=300), status=0)


def test_a_section_that_ran_untimed_has_neither_appeared_nor_vanished(diff):
    def sampled(section):
        return game(gpu_sections=[node("gpu", None, node("pass", around(MS)), section)])
    timed, untimed = sampled(node("small", around(US))), sampled(node("small", untimed_calls=200))
    assert not rows(diff(timed, untimed, status=0)) and not rows(diff(untimed, timed, status=0))


def test_all_gpu_work_does_not_depend_on_how_often_an_outer_label_was_timed(diff):
    def sampled(timed):
        label = node("label", [MS] * timed, node("pass", [MS] * 200), untimed_calls=200 - timed)
        return game(gpu_sections=[node("gpu", None, {**label, "self_ns": 0})])
    assert not rows(diff(sampled(50), sampled(200), status=0))


def test_opcodes_are_listed_and_only_the_executed_total_fails(diff):
    def counted(submits, static, executed):
        return compute("a", MS, submits, static_opcodes=[node("OpFMul", instructions=static)],
                       executed_opcodes=[node("OpFAdd", instructions=executed * submits)])
    assert rows(diff(counted(100, 10, 500), counted(300, 15, 500), status=0)) == {
        "OpFMul": ("more", "+50.0%", "in all")}
    assert rows(diff(counted(100, 10, 500), counted(300, 10, 600), status=1)) == {
        "OpFAdd": ("more", "+20.0%", "per submit"),
        "all instructions": ("REGRESSED", "+20.0%", "per submit")}


def test_other_devices_and_modes_are_compared_with_a_warning(diff):
    old = compute("a", MS, labels={"build": "1"}, detail_modes=[node("draw", count=1)])
    new = compute("a", 2 * MS, device="other", labels={"build": "2"},
                  shader_modes=[node("exact", count=1)],
                  executed_opcodes=[node("OpLoad", instructions=9)])
    result = diff(old, new, status=1)
    assert rows(result)["a"][0] == "REGRESSED" and "OpLoad" not in result.stdout
    assert sorted(result.stderr.splitlines()) == [f"vkpulse: warning: only the {text}" for text in (
        "new side has --shaders exact", "new side has the device OTHER",
        "old side has --detail draw", "old side has the device GPU")]
    assert not diff(old, old, status=0).stderr


def test_markdown_keeps_names_as_text(diff):
    name = "`|<img src=x> @someone **b**"
    old, new = (app(cpu_sections=[node(name, around(ns))]) for ns in (MS, 2 * MS))
    text = diff(old, new, "--markdown", status=1).stdout
    assert text.startswith("**1 regression above 5%**")
    assert [line.count("|") for line in text.splitlines() if line.startswith("|")] == [9, 9, 9]
    assert re.findall("`([^`]*)`", text) == ["\\x60\\x7c<img src=x> @someone **b**"] * 2


def test_nothing_comparable_is_an_error(diff):
    one = app(cpu_sections=[node("a", around(MS))])
    for other, flags, said in ((app(cpu_sections=[node("b", around(MS))]), [], "of one name"),
                               (app(), [], "of one name"),
                               ({**one, "name": "another"}, [], "run --app NAME"),
                               (one, ["--app", "another"], "no such app")):
        assert re.search(f"nothing is comparable: .*{said}",
                         diff(one, other, *flags, status=2).stderr)


def test_runs_keep_their_sides_whatever_their_number_and_source(diff, tmp_path):
    for olds, news in ((1, 2), (2, 1), (3, 2)):
        result = diff([game()] * olds, [game(collide=200 * US)] * news, status=1)
        assert f"from {olds} old and {news} new" in result.stdout
    old, new = tmp_path / "old0.json", tmp_path / "new0.json"
    run(VKPULSE, "diff", "-", new, input=old.read_text(), status=1)
    run(VKPULSE, "diff", old, "-", input=new.read_text(), status=1)


def test_only_the_first_bad_file_is_named(tmp_path):
    (tmp_path / "empty").touch()
    for files, said in ((["absent", "empty"], "absent cannot be read: No such file or directory"),
                        ([VERSION_1, "empty"], "empty is empty")):
        assert run(VKPULSE, "diff", *files, cwd=tmp_path, status=2).stderr == f"vkpulse: {said}\n"


@pytest.mark.parametrize("words, said", [
    ([VERSION_1], "OLD NEW"), ([VERSION_1] * 3, "--vs"), ([VERSION_1, "--vs"], "--vs"),
    ([VERSION_1, "absent.json"], "absent.json cannot be read: No such file"),
    ([VERSION_1, VERSION_1, "--fail-above", "0.05"], "ambiguous: write 0.05% or 5%"),
    ([VERSION_1, VERSION_1, "--fail-above", "-5%"], "takes a percentage"),
    ([VERSION_1, VERSION_1, "--fail-above", "2,5%"], "takes a percentage")])
def test_misuse_gives_status_2_and_names_the_cause(words, said):
    assert said in run(VKPULSE, "diff", *words, status=2).stderr


def test_recorded_runs_on_a_busy_machine_get_the_right_verdict(tmp_path):
    """Consecutive runs of `game`, without their processes, with 15% more in one section or not."""
    def runs(name):
        for index, line in enumerate((RECORDED / f"game-{name}.jsonl").read_text().splitlines()):
            (tmp_path / f"{name}{index}").write_text(line)
            yield tmp_path / f"{name}{index}"
    base, slower = list(runs("base")), list(runs("slower"))
    assert (len(base), len(slower)) == (8, 4)
    for old in base:
        for new in base:
            run(VKPULSE, "diff", old, new, "--fail-above", "5%", status=0)
        for new in slower:
            result = run(VKPULSE, "diff", old, new, "--fail-above", "5%", status=1)
            assert "Look first at update/physics/collide (" in result.stdout
    run(VKPULSE, "diff", *base[:4], "--vs", *base[4:], status=0)
    run(VKPULSE, "diff", *base, "--vs", *slower, status=1)
