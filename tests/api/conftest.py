from tests.support.identity import provider  # noqa: F401
