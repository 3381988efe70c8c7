"""Several users on one segment folder. Only root can act as them."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import PREFIX, run
from servers import CALLS, SCRIPTED, serve

ANN, BOB = 61001, 61002

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="acting as other users needs root")


@pytest.fixture
def shared(monkeypatch):
    """A sticky folder, in which Ann and Bob have each run a program."""
    with tempfile.TemporaryDirectory() as name:
        top, folder = Path(name), Path(name) / "segments"
        top.chmod(0o755)
        folder.mkdir()
        folder.chmod(0o1777)
        for file in (SCRIPTED, PREFIX / "lib/libvkpulse.so.0"):
            shutil.copy(file, top)
        monkeypatch.setenv("VKPULSE_DIR", str(folder))
        for user, calls in ((ANN, 1), (BOB, 20)):
            run(top / "scripted", "count", "s", calls, user=user, group=ANN, umask=0,
                env={"LD_LIBRARY_PATH": name}, cwd=name)
        yield folder


def test_none_can_read_or_alter_anothers_segment_and_the_exporter_sums_both(shared):
    [segment] = shared.glob(f"{ANN}/*/*.segment")
    for attempt in (["cat", segment], ["truncate", "-s0", segment], ["rm", segment],
                    ["ls", segment.parents[1]], ["mv", segment.parents[1], shared / "taken"]):
        said = run(*attempt, user=BOB, group=ANN, status=None, env={"LC_ALL": "C"}).stderr
        assert "Permission denied" in said or "not permitted" in said
    run("cat", segment, user=ANN, text=False)
    with serve() as server:
        assert server.metrics().sum(CALLS) == 21


def test_a_file_of_the_wrong_owner_and_a_folder_open_to_all_are_rejected(shared):
    os.chown(next(shared.glob(f"{ANN}/*/*.segment")), BOB, BOB)
    (shared / str(BOB)).chmod(0o777)
    with serve() as server:
        metrics = server.metrics()
    assert not metrics.select(CALLS)
    assert metrics.sum("vkpulse_exporter_rejected_segments", reason="wrong_owner") == 2
