"""EQ fields, in which Word and WPS keep fractions, circled numbers and characters with a phonetic guide."""

import re

_LONGEST = 500
_INNERMOST = re.compile(r"((?:\\[a-z]+ ?-?\d* ?)+)\(([^()]*)\)", re.IGNORECASE)
_FONT_SWITCH = re.compile(r'\\\* ?(?:"[^"]*"|\w+)')


def equation_text(code: str) -> str:
    has_guide = "\\* jc" in code
    text = _FONT_SWITCH.sub("", code[:_LONGEST])

    def spell(command: re.Match[str]) -> str:
        switches, operands = command[1].lower(), command[2].split(",")
        if switches.startswith("\\f"):
            return f" {'/'.join(operands)} "  # after a whole number, 1 1/2 is not 11/2
        if switches.startswith("\\o") and has_guide:
            return operands[-1]
        if switches.startswith("\\o") and operands[0] in ("○", "□", "△", "◇"):
            return f"（{operands[-1]}）"
        return "".join(operands)

    while (shorter := _INNERMOST.sub(spell, text.strip())) != text.strip():
        text = shorter
    return text
