"""Tells a question for the pharmacist from one about where a medicine is shelved."""

import re
from collections.abc import Iterable
from enum import Enum, auto

from engine.shop.lexicon import patterns, says
from engine.shop.shop import Product
from engine.shop.words import plain


class Concern(Enum):
    EMERGENCY = auto()
    ADVICE = auto()  # a dose, an interaction, who may take it, or which to take
    SYMPTOM = auto()  # one is mentioned, other than in the name of a product


def concern(text: str, *, of_medicine: bool) -> Concern | None:
    """`text` is `plain`. `of_medicine`: the talk is of a medicine, though `text` need not name it."""
    found = patterns("medical")
    if found["emergency"].search(text):
        return Concern.EMERGENCY
    goods_hidden = found["named"].sub(lambda name: "medicine" if name[0].isascii() else "薬", text)
    if found["advice"].search(goods_hidden):
        return Concern.ADVICE
    if (of_medicine or found["drug"].search(text)) and found["weighing"].search(_without_shopping(goods_hidden)):
        return Concern.ADVICE
    if found["symptom"].search(goods_hidden) or found["complaint"].search(goods_hidden):
        return Concern.SYMPTOM
    return None


def names_medicine(text: str) -> bool:
    return bool(patterns("medical")["drug"].search(text))


def any_medicine(products: Iterable[Product]) -> bool:
    found = patterns("medical")
    texts = (plain(" ".join((product.name, *product.aliases, product.note))) for product in products)
    return any(found[pattern].search(text) for text in texts for pattern in ("drug", "symptom"))


def _without_shopping(text: str) -> str:
    """ "Where should I look" and "which is cheaper" weigh no medicine."""
    if says("place", text) or says("price", text):
        return re.sub(patterns("medical")["shopping"], " ", text)
    return text
