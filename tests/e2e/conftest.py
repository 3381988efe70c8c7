"""Fixtures that every end-to-end test may use."""

import os
import subprocess

import pytest

from harness import LAVAPIPE


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked `extra`")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("extra")])
        items[:] = [i for i in items if not i.get_closest_marker("extra")]


@pytest.fixture(autouse=True)
def segments(tmp_path, monkeypatch):
    """Gives each test a segment folder of its own, Debian's lavapipe, and no other settings."""
    for name in list(os.environ):
        if name.startswith(("VKPULSE", "VK_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name, value in LAVAPIPE.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("VKPULSE_DIR", str(tmp_path / "segments"))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    return tmp_path / "segments"


@pytest.fixture(scope="session")
def xvfb():
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield ":" + server.stdout.readline().decode().strip()
        server.terminate()


@pytest.fixture
def display(xvfb, monkeypatch):
    """An X server for programs that open a window."""
    monkeypatch.setenv("DISPLAY", xvfb)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
