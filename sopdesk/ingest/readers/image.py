"""Reads a photo or a scan by OCR."""

from sopdesk.ingest.blocks import Paragraph, Reading, ReadLimits


def read_image(data: bytes, limits: ReadLimits) -> Reading:
    from rapidocr import RapidOCR

    found = RapidOCR(params={"Global.use_cls": False})(data)
    return Reading(tuple(Paragraph(text) for text in getattr(found, "txts", None) or ()))
