import os
import shutil

import pytest


def missing(what):
    """The test is skipped, except in CI, where it fails."""
    if os.environ.get("CI"):
        pytest.fail(f"{what}; .ci/run must see to it")
    pytest.skip(what)


def require_program(name):
    return shutil.which(name) or missing(f"{name} is not installed")
