"""The check that a real program must pass while its shaders are counted."""

from gpu_runs import Measured, validation, validation_ids
from harness import run

MODES = ["exact", "sampled"]


def unharmed(folder, command, driver, mode, output=lambda text: text, reasons=()):
    """
    Checks that a program keeps its status and what `output` takes from its standard output, gains
    no validation message, and has its shaders counted, apart from those with one of `reasons`.
    """
    bare = run(*command, env={**driver, **validation(folder / "bare")})
    measured = Measured(folder, *command, env={**driver, **validation(folder / "measured")},
                        options=["--shaders", mode])
    gained = validation_ids(folder / "measured") - validation_ids(folder / "bare")
    assert not gained, (folder / "measured/log").read_text()[:6000]
    # The validation layer announces its log's path there.
    said = measured.result.stdout.replace(f"{folder}/measured", f"{folder}/bare")
    assert output(said) == output(bare.stdout)

    uncounted = measured.metrics.by("reason", "vkpulse_spirv_uncounted_shaders_total")
    assert {reason for reason, count in uncounted.items() if count} <= set(reasons)
    assert reasons or instructions(measured, mode)
    return measured


def instructions(measured, mode):
    """By opcode."""
    kind = "executed" if mode == "exact" else "estimated"
    return measured.metrics.by("opcode", f"vkpulse_spirv_{kind}_instructions_total")
