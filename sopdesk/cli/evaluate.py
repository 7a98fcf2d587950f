"""`sopdesk eval`."""


def evaluate() -> None:
    raise NotImplementedError
