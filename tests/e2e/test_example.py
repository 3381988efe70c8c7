"""The example, which people will copy."""

import pytest

from gpu_runs import validated, validation_ids
from harness import DRIVERS
from profiles import PARTICLES


@pytest.mark.parametrize("driver", DRIVERS)
def test_it_is_valid_and_synchronised_with_and_without_the_layer(driver, tmp_path):
    validated(tmp_path, PARTICLES, 4, env=driver)
    # That one is about the settings of the test.
    assert validation_ids(tmp_path / "bare") <= {"VALIDATION-SETTINGS"}
