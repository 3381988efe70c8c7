"""The guide to containers, with namespaces of the kind that a container has."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from harness import PREFIX, ROOT, eventually, run, started
from servers import CALLS, SCRIPTED, announced, prometheus, serve


def contained(folder, mode, *command, namespaces="-n"):
    """Its own users, process ids, network, /run and /dev/shm, with `folder` as /run/vkpulse."""
    # Only a remount of its own keeps flags such as nosuid, which a user namespace may not drop.
    script = f"""mount -t tmpfs none /run && mount -t tmpfs none /dev/shm && mkdir /run/vkpulse &&
        mount --bind {shlex.quote(str(folder))} /run/vkpulse &&
        mount -o remount,bind,{mode} /run/vkpulse && exec "$@" """
    return ["env", "-u", "VKPULSE_DIR", "unshare", "-rmip", *namespaces.split(), "--kill-child",
            "--mount-proc", "sh", "-c", script, "sh", *command]


@pytest.fixture
def node():
    """A folder as tmpfiles.d makes it, beside a program that any user can run."""
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        top.chmod(0o755)
        (top / "vkpulse").mkdir()
        (top / "vkpulse").chmod(0o1777)
        for file in (SCRIPTED, PREFIX / "lib/libvkpulse.so.0"):
            shutil.copy(file, top)
        yield top / "vkpulse"


def workload(node, *words):
    return ["env", f"LD_LIBRARY_PATH={node.parent}", "VKPULSE_APP=transcoder",
            *contained(node, "rw", node.parent / "scripted", *words)]


def test_an_exporter_with_a_read_only_mount_sums_containers_that_all_have_process_1(node):
    exporter = contained(node, "ro", PREFIX / "bin/vkpulse", "serve", "--listen", "127.0.0.1:0",
                         namespaces="")
    with started(*exporter, stderr=subprocess.PIPE) as process:
        server = announced(process)
        run(*workload(node, "count", "s", 1))
        with started(*workload(node, "count", "s", 20, "say", "ready", "wait"),
                     stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
            assert running.stdout.readline() == "ready\n"
            metrics = server.metrics()
            assert metrics.sum(CALLS, app="transcoder") == 21
            assert metrics.sum("vkpulse_processes", app="transcoder") == 1
            [app] = server.json("/profile.json")["apps"]
            assert [one["pid"] for one in app["processes"]] == [1, 1]
            running.kill()
        eventually(lambda: server.metrics().sum("vkpulse_processes", app="transcoder") == 0)
        assert server.metrics().sum(CALLS, app="transcoder") == 21
        process.kill()


def test_a_read_only_system_folder_gives_way_even_if_the_user_has_a_subfolder_there(node):
    run(*workload(node, "count", "earlier", 1))
    result = run(*contained(node, "ro", "sh", "-c", '"$0" count later 1 && "$1" top', SCRIPTED,
                            PREFIX / "bin/vkpulse"))
    assert "later" in result.stdout
    [warning] = result.stderr.splitlines()
    assert "/run/vkpulse: Read-only file system" in warning and "/dev/shm/vkpulse-0" in warning


def test_run_says_that_it_passes_over_a_read_only_system_folder(node):
    result = run(*contained(node, "ro", PREFIX / "bin/vkpulse", "run", "--no-serve", SCRIPTED,
                            "count", "s", 1))
    assert result.stderr.count("/run/vkpulse: Read-only file system") == 1


def test_a_container_that_may_write_only_its_users_subfolder_uses_it(node):
    run(*workload(node, "count", "s", 1))
    [own] = node.iterdir()
    script = 'mount --bind "$1" /run/vkpulse/"${1##*/}" && "$0" count s 20'
    assert not run(*contained(node, "ro", "sh", "-c", script, SCRIPTED, own),
                   env={"VKPULSE_APP": "transcoder"}).stderr
    with serve("--dir", node) as server:
        assert server.metrics().sum(CALLS, app="transcoder") == 21


def test_programs_that_would_fill_a_small_folder_leave_the_room_to_fold_them():
    # All six run at once, so none is folded before the last has taken its room.
    script = """mount -t tmpfs -o size=16m none /dev/shm && mkfifo /dev/shm/hold || exit
        export VKPULSE_DIR=/dev/shm/segments
        for name in a b c d e f; do
            mkfifo /dev/shm/$name
            "$0" names $name 5000 say ready wait </dev/shm/hold >/dev/shm/$name 3>&- &
            exec 3>/dev/shm/hold
            read line </dev/shm/$name
        done
        exec 3>&-
        wait
        "$0" count after 1 && ls /dev/shm/segments/*/*"""
    files = run("unshare", "-rm", "sh", "-c", script, SCRIPTED).stdout.split()
    assert sorted(Path(file).suffix for file in files) == ["", ".segment"]


@pytest.mark.skipif(os.geteuid() != 0, reason="acting as other users needs root")
def test_rootless_containers_of_two_users_are_both_served(node):
    """Each is root inside, and neither is outside."""
    for user, calls in ((61001, 1), (61002, 20)):
        result = run(*workload(node, "count", "s", calls), user=user, group=user, cwd=node)
        assert not result.stderr
    with serve("--dir", node) as server:
        assert server.metrics().sum(CALLS, app="transcoder") == 21


def test_the_guides_setting_keeps_our_app_label_from_a_pods(tmp_path):
    guide = (ROOT / "docs/installing.md").read_text()
    setting = yaml.safe_load(guide.split("```yaml\n")[1].split("```")[0])
    run(SCRIPTED, "count", "s", 1, env={"VKPULSE_APP": "transcoder"})
    with serve() as server:
        def job(name, **more):
            pod = {"targets": [server.address],
                   "labels": {"__meta_kubernetes_pod_label_app": "exporter"}}
            return {"job_name": name, "static_configs": [pod], **more, "relabel_configs": [
                {"action": "labelmap", "regex": "__meta_kubernetes_pod_label_(.+)"}]}

        jobs = {"scrape_configs": [job("usual"), job("guided", **setting)]}
        with prometheus(tmp_path / "prometheus", config=jobs) as database:
            def labels(name):
                [series] = eventually(lambda: database.query(f'{CALLS}{{job="{name}"}}'))
                return series["metric"]["app"], series["metric"].get("exported_app")

            assert labels("usual") == ("exporter", "transcoder")
            assert labels("guided") == ("transcoder", None)
