import os
import shutil

import pytest


def require_program(name):
    """The path of an outside program. Without it the test is skipped, except in CI, where it fails."""
    if path := shutil.which(name):
        return path
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed; .ci/run must install it")
    pytest.skip(f"{name} is not installed")
