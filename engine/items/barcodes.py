"""A product's barcode, from a few webcam crops."""

from collections.abc import Sequence

import zxingcpp

from engine.vision.frames import Image


def read_barcode(crops: Sequence[Image]) -> str | None:
    """The digits of the first product code found in any of the crops. Blocks for up to some tenths of a second."""
    found = (code for crop in crops for code in zxingcpp.read_barcodes(crop, zxingcpp.BarcodeFormat.EANUPC))
    return next((code.text for code in found), None)
