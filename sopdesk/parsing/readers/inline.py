"""The two kinds of character formatting that change what plain text means."""

_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def raised(text: str) -> str:
    """A note's number after a figure must not become its last digit: 10² is not 102."""
    return text.translate(_RAISED) if text.strip(" )-").replace(",", "").isdigit() else text


def struck(text: str) -> str:
    """Struck-out text is still on the page, but must not read as if it held."""
    return f"~~{text}~~" if text.strip() else text
