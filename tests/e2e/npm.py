"""The npm libraries of package.json, for tests marked `extra`."""

from harness import ROOT, run


def installed():
    """The folder that holds them."""
    run(ROOT / "tools/npm-setup")
    return ROOT / "node_modules"
