"""The C API as a program sees it: the installed header and library, in real processes."""

import csv
import re
import shlex

import pytest

from harness import BUILT, PREFIX, ROOT, VKPULSE, Metrics, run

PROGRAMS = BUILT / "tests/programs/cpu"
EVERY_CALL = ROOT / "tests/programs/cpu/every_call.c"
CALLS = "vkpulse_cpu_section_duration_seconds_count"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
COMPILERS = ["gcc -std=c99", "clang -std=c11", "g++ -xc++ -std=c++11", "clang++ -xc++ -std=c++20"]


def pkg_config(*options):
    environment = {"PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig")}
    return shlex.split(run("pkg-config", *options, "vkpulse", env=environment).stdout)


def profiled(tmp_path, *command, **options):
    result = run(VKPULSE, "run", "--no-serve", "--report", tmp_path / "r.prom", "--", *command,
                 **options)
    return result.stdout, Metrics((tmp_path / "r.prom").read_text())


def test_the_sample_program_uses_every_function_of_the_header():
    declared = re.findall(r"^VKP_API .*?(vkp_\w+)\(", (PREFIX / "include/vkpulse/vkpulse.h")
                          .read_text(), re.MULTILINE)
    assert len(declared) > 20
    assert [name for name in declared if f"{name}(" not in EVERY_CALL.read_text()] == []


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_program_builds_with_pkg_config_and_reads_its_own_numbers(compiler, tmp_path):
    program = tmp_path / "program"
    run(*compiler.split(), *STRICT, "-O2", EVERY_CALL, *pkg_config("--cflags", "--libs"),
        "-o", program)
    assert run(program, tmp_path / "r.csv").stdout.splitlines() == [
        "sections", "sections/scope", "sections/scope/first", "sections/scope/second",
        "sections/scope/run-time (split 2)", "11111111"]
    with open(tmp_path / "r.csv", newline="") as report:
        assert {row["name"]: row["calls"] for row in csv.DictReader(report)} == {
            "sections": "1", "scope": "1", "first": "1", "second": "1", "run-time": "2"}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_vkp_disable_needs_no_library_and_leaves_no_code(compiler, tmp_path):
    build = [*compiler.split(), *STRICT, "-DVKP_DISABLE", *pkg_config("--cflags")]
    run(*build, "-O0", EVERY_CALL, "-o", tmp_path / "program")
    assert run(tmp_path / "program", tmp_path / "r.csv").stdout == "00000000\n"

    def assembly(body):
        source = f"#include <vkpulse/vkpulse.h>\nchar *name(void);\nvoid f(void) {{ {body} }}\n"
        language = [] if "++" in compiler else ["-xc"]
        text = run(*build, *language, "-O1", "-S", "-o-", "-", input=source).stdout
        return [line for line in text.splitlines() if re.match(r"\t[a-z]|\t\.(string|asci)", line)]

    assert assembly('VKP_FUNCTION(); VKP_SCOPE("a"); VKP_BEGIN("b"); VKP_NEXT("c"); VKP_END();'
                    "vkp_begin(name()); vkp_end(); vkp_frame(); vkp_set_window(1);") == assembly("")


def test_a_macro_refuses_a_name_that_could_change():
    source = "#include <vkpulse/vkpulse.h>\nvoid f(const char *name) { VKP_SCOPE(name); }"
    run("g++", "-xc++", "-fsyntax-only", *pkg_config("--cflags"), "-", input=source, status=1)


def test_the_library_needs_only_libc_and_exports_only_its_own_names():
    library = PREFIX / "lib/libvkpulse.so"
    needed = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", library).stdout)
    assert [name for name in needed if not name.startswith("ld-linux")] == ["libc.so.6"]
    names = run("nm", "-D", "--defined-only", "-gj", library).stdout.split()
    assert "vkp_begin" in names
    assert [name for name in names if not name.startswith("vkp_")] == []


def test_the_variable_turns_the_api_off(segments):
    result = run(PROGRAMS / "every_call", env={"VKPULSE_DISABLE": "1"})
    assert not result.stderr and result.stdout.startswith("01")
    assert not segments.exists()


def test_two_libraries_give_one_tree_which_survives_dlclose_and_exec(tmp_path):
    host = [PROGRAMS / "plugin_host", PROGRAMS / "libaudio.so", PROGRAMS / "libvideo.so"]
    _, once = profiled(tmp_path, *host)
    assert once.by("section", CALLS) == {"audio": 1, "audio/video": 1, "video": 1}
    assert len(list((tmp_path / "segments").glob("*/*/*.segment"))) == 1

    _, twice = profiled(tmp_path, *host, *host)
    assert twice.by("section", CALLS) == {"audio": 2, "audio/video": 2, "video": 2}


def test_a_program_that_starts_a_million_short_threads_stays_small(tmp_path, segments):
    peak_bytes, metrics = profiled(tmp_path, PROGRAMS / "many", "threads", 1_000_000, timeout=900)
    assert metrics.sum(CALLS, section="job") == 1_000_000
    assert int(peak_bytes) < 32 << 20
    assert sum(file.stat().st_size for file in segments.glob("*/*/*.segment")) < 2 << 20


@pytest.mark.parametrize("size, cause", [("4k", "cannot use the segment folder"),
                                         ("256k", "the segment cannot grow")])
def test_a_full_shared_memory_gives_one_warning_and_no_crash(size, cause, segments):
    segments.mkdir()
    script = f'mount -t tmpfs -o size={size} none "$VKPULSE_DIR" && exec "$@"'
    result = run("unshare", "-rm", "sh", "-c", script, "sh", PROGRAMS / "many", "sections", 5000)
    assert int(result.stdout) > 0
    [warning] = result.stderr.splitlines()
    assert cause in warning and "No space left on device" in warning


def test_a_greedy_program_leaves_half_of_shared_memory_and_room_for_its_archive(segments):
    segments.mkdir()
    script = """mount -t tmpfs -o size=16m none "$VKPULSE_DIR" &&
        "$@" 30000 && stat -fc '%a %b' "$VKPULSE_DIR" && "$@" 1 && ls "$VKPULSE_DIR"/*/*"""
    result = run("unshare", "-rm", "sh", "-c", script, "sh", PROGRAMS / "many", "sections")
    _, free, size, _, *files = result.stdout.split()
    assert int(size) / 2 <= int(free) < int(size) * 0.6
    assert len(files) == 2 and "archive" in files
    assert len(result.stderr.splitlines()) == 1


def test_a_refused_label_is_named_and_the_program_runs():
    result = run(PROGRAMS / "many", "sections", 1, env={"VKPULSE_LABELS": "job=x"})
    assert result.stdout == "10\n"
    assert "VKPULSE_LABELS" in result.stderr and "`job`" in result.stderr
