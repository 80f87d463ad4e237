"""Answers a customer from the shop's facts."""

from collections.abc import Sequence
from datetime import date

from engine.dialogue.history import Line, Turn
from engine.dialogue.intents import Intent
from engine.shop.answers import Answer, Kind
from engine.shop.shop import Product, Shop
from robot.gestures import Gesture

_UNKNOWN = {
    "en": "Sorry, I don't know about that. Our staff can help you.",
    "ja": "申し訳ございません、ぼくには分かりません。スタッフにお尋ねください。",
}


class Desk:
    """Keeps no state between calls: equal arguments give equal answers. It speaks the shop's language."""

    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self._barcodes = {code.lstrip("0"): product for product in shop.products for code in product.barcodes}

    def answer(self, history: Sequence[Turn], today: date) -> Answer:
        """To the customer's last words, when they are more than set phrases (`Remark.UNKNOWN`)."""
        return Answer(Kind.UNKNOWN, Line(Intent.TASK, _UNKNOWN[self.shop.language], Gesture.SHAKE_HEAD))

    def by_barcode(self, code: str) -> Answer | None:
        """Names the product, with its price. None when the shop does not list the code."""
        product: Product | None = self._barcodes.get(code.lstrip("0"))
        return product and Answer(Kind.PRODUCT, Line(Intent.TASK, product.name, Gesture.NOD), (product,))

    def hints(self) -> list[str]:
        """Words that a transcriber should expect, the most useful first."""
        return [product.name for product in self.shop.products]
