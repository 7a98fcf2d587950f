from tests.support.outside import rooms, tickets  # noqa: F401
