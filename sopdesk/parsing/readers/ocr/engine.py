"""RapidOCR's two steps, kept apart so that one line can be read again without searching the whole page."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from sopdesk.parsing.readers.ocr import LONGEST_SIDE, Box

LEAST_SCORE = 0.5
SURE = 0.85  # upright print scores well above this on average, and upside-down print below

Pixels = NDArray[Any]
Corners = NDArray[Any]  # four points, clockwise from the top left


@dataclass(frozen=True, eq=False)
class Found:
    """A line as the engine read it. Its text is empty where it saw a line and could read none of it."""

    text: str
    corners: Corners
    scores: list[float]  # of each character but spaces
    places: list[float]  # of the same, from 0 to 1 along the line

    @cached_property
    def score(self) -> float:
        return sum(self.scores) / max(1, len(self.scores))

    @cached_property
    def box(self) -> Box:
        return *self.corners.min(0).tolist(), *self.corners.max(0).tolist()

    @cached_property
    def across(self) -> complex:
        return complex(*(self.corners[1] - self.corners[0]))

    @cached_property
    def down(self) -> complex:
        return complex(*(self.corners[3] - self.corners[0]))

    @cached_property
    def is_tall(self) -> bool:
        return len(self.text) > 1 and abs(self.down) >= 1.5 * abs(self.across)

    @cached_property
    def thickness(self) -> float:
        return max(1, abs(self.across if self.is_tall else self.down))

    @cached_property
    def slant(self) -> float:
        """In degrees clockwise from level."""
        return float(np.angle(self.across, deg=True))

    @cached_property
    def is_level(self) -> bool:
        return abs(self.slant) < 10


def pixels_of(picture: Image) -> Pixels:
    return np.array(picture.convert("RGB"))[..., ::-1].copy()


def detect(pixels: Pixels) -> list[Corners]:
    boxes = _engine()(pixels).boxes
    return [] if boxes is None else [from_top_left(corners) for corners in boxes]


def from_top_left(corners: Corners) -> Corners:
    """The engine starts a long, tall and skewed box at another corner, and would take it for a level line."""
    sides = np.roll(corners, -1, axis=0) - corners
    return np.roll(corners, -np.argmax(sides[:, 0] / np.hypot(*sides.T).clip(1)), axis=0)


def read(pixels: Pixels, boxes: list[Corners]) -> list[Found]:
    if not boxes:
        return []
    result = _engine().recognize_txt(_engine().crop_text_regions(pixels, np.array(boxes, np.float32)))
    return [
        Found(
            text.strip(),
            corners,
            [score for character, score in zip(text, words.confs or [], strict=False) if not character.isspace()],
            [(column + 0.5) / words.line_txt_len for word in words.word_cols for column in word],
        )
        for text, corners, words in zip(result.txts, boxes, result.word_results, strict=True)
    ]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    settings = {
        "use_cls": False,  # the direction classifier turns good lines upside down, and they are then dropped
        "use_rec": False,
        "return_word_box": True,
        "log_level": "critical",
        "max_side_len": 2 * LONGEST_SIDE,
    }
    return RapidOCR(params={f"Global.{name}": value for name, value in settings.items()})
