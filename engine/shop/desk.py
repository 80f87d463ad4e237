"""Answers a customer from the shop's facts."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from engine.cues.vocabulary import Cue
from engine.dialogue.history import Line, Role, Turn
from engine.dialogue.intents import Intent
from engine.dialogue.remarks import Remark, classify
from engine.shop.answers import Answer, Kind
from engine.shop.catalogue import Catalogue, Match
from engine.shop.faq import FaqIndex, Found, topics
from engine.shop.lexicon import patterns, says
from engine.shop.medical import Concern, any_medicine, concern, names_medicine
from engine.shop.question import Question
from engine.shop.sentence import Sentence
from engine.shop.shop import Fact, Notice, Product, Shop
from engine.shop.wording import Wanted, Wording, speakable_note
from engine.shop.words import plain
from robot.gestures import Gesture

REMEMBERED_TURNS = 12
MAX_NAMED = 3  # products or notices in one answer

_GESTURES = {Kind.UNKNOWN: Gesture.SHAKE_HEAD, Kind.PRODUCT: Gesture.EXTEND_HAND, Kind.MEDICAL: Gesture.BOW}


class Desk:
    """Keeps no state between calls: equal arguments give equal answers. It speaks the shop's language."""

    def __init__(self, shop: Shop) -> None:
        self.shop = shop
        self.catalogue = Catalogue(shop.products)
        self.faq = FaqIndex(shop.faq)
        self._wording = Wording(shop)
        self._barcodes = {code.lstrip("0"): product for product in shop.products for code in product.barcodes}
        self.answer([Turn(Role.CUSTOMER, self._wording.say("unknown"))], date.min)  # loads the word lists now

    def answer(self, history: Sequence[Turn], today: date) -> Answer:
        """To the customer's last words. A yes takes up a product that the desk has just asked about."""
        history = history[-REMEMBERED_TURNS:]
        spoken = [index for index, turn in enumerate(history) if turn.role is Role.CUSTOMER and turn.words]
        if not spoken:
            return self._say(Kind.CLARIFY, "invite")
        question = Question(history[: spoken[-1] + 1], self.catalogue, lambda earlier: self._subject(earlier, today))
        found = self.faq.find(question.sentence, question.goods)
        answer = (
            self._refer(question, found)
            or self._converse(question, found)
            or self._offers(question, found, today)
            or self._from_faq(question, found)
            or self._from_products(question)
        )
        return answer or self._say(Kind.UNKNOWN, "unknown")

    def by_barcode(self, code: str) -> Answer | None:
        """Names the product, with its price. None when the shop does not list the code."""
        if not (product := self._barcodes.get(code.lstrip("0"))):
            return None
        price = self._wording.facts([product], Wanted.PRICE) if product.price else ""
        return _answer(Kind.PRODUCT, price or self._wording.say("shown", [product]), [product])

    def hints(self) -> list[str]:
        """Words that a transcriber should expect: the products' names, then their aliases."""
        products = self.shop.products
        return list(dict.fromkeys([*(each.name for each in products), *(a for each in products for a in each.aliases)]))

    def concerns(self, fact: Fact, products: Sequence[Product]) -> bool:
        """Whether a notice or an FAQ row names one of the products."""
        matches = self.catalogue.find(Sentence(plain(str(fact))), products, slips=False) if products else []
        return any(match.whole or match.head for match in matches)

    def _subject(self, history: Sequence[Turn], today: date) -> tuple[Answer, Wanted | None] | None:
        """What was last talked about, and what the customer wanted to know of it."""
        shown: Answer | None = None
        for index in reversed(range(len(history))):
            turn = history[index]
            if turn.role is Role.ROBOT:
                matches = self.catalogue.find(Sentence(plain(turn.text[:300])), slips=False)
                named = [each for match in matches for each in match.products if plain(each.name) in plain(turn.text)]
                shown = shown or (_answer(Kind.PRODUCT, turn.text, named) if named else None)
            elif turn.words and (classify(turn.words) is Remark.UNKNOWN or says("agrees", plain(turn.words))):
                answer = self.answer(history[: index + 1], today)
                if answer.kind is not Kind.SMALL_TALK:
                    fresh = shown and set(shown.products).isdisjoint(answer.products)
                    return shown if shown and fresh else answer, Question.asks(plain(turn.words))
            elif Cue.SHOWED_ITEM in turn.cues:
                break
        return (shown, None) if shown else None

    def _refer(self, question: Question, found: Found | None) -> Answer | None:
        products = question.products or (question.earlier_products if not found else [])
        of_medicine = any_medicine(products)
        level = concern(question.text, of_medicine=of_medicine)
        if level is Concern.SYMPTOM and not concern(question.rest(found), of_medicine=False):
            level = None
        if (
            level is Concern.ADVICE
            and found
            and topics(question.text)
            and not concern(question.rest(found), of_medicine=False)
        ):
            level = None if not (of_medicine or names_medicine(question.text)) or found.same else level
        if not level and not found:
            puzzling = question.stray and not (question.shopping or question.noted or says("offers", question.text))
            about_one = (of_medicine and (question.products or question.refers_back)) or names_medicine(question.text)
            named_only = len(question.sentence.phrases) == 1 and len(question.sentence.words) <= 3
            if says("pharmacist", question.text) or (
                puzzling and about_one and not named_only and not topics(question.text)
            ):
                level = Concern.ADVICE
        if not level:
            return None
        sentences = [self.shop.referral or self._wording.say("referral")]
        if level is Concern.EMERGENCY:
            sentences.insert(0, self._wording.say("emergency"))
        elif level is Concern.SYMPTOM and says("place", question.text) and question.names_goods:
            shelved = self._tell(question.matches, Wanted.PLACE)
            return _answer(Kind.MEDICAL, self._wording.join([shelved.line.text or "", *sentences]), shelved.facts)
        return _answer(Kind.MEDICAL, self._wording.join(sentences))

    def _converse(self, question: Question, found: Found | None) -> Answer | None:
        if found and found.same:
            return None
        said = [turn.text for turn in question.history if turn.role is Role.ROBOT]
        if says("again", question.text) and said and not question.products:
            earlier = question.earlier
            return earlier or self._say(Kind.CLARIFY, "invite")
        if says("dictates", question.text):
            return self._say(Kind.SMALL_TALK, "dictated")
        if says("staff", question.text) and not found:
            return self._say(Kind.STAFF, "staff")
        if question.products or (found and topics(question.text)) or (question.shopping and len(question.stray) > 1):
            return None
        line = self._wording.small_talk(question.text, said)
        return line and Answer(Kind.SMALL_TALK, line)

    def _offers(self, question: Question, found: Found | None, today: date) -> Answer | None:
        offers = patterns("words")["offers"]
        notices = self.shop.current_notices(today)
        if not (asked := offers.search(question.text)):
            unexplained = not found and not question.products and question.stray
            notices = [each for each in notices if unexplained and question.is_about(each.text)]
            return self._read_out(notices) if notices else None
        if found and (found.same or offers.search(plain(str(found.row)))):
            return None
        products = question.products or (question.earlier_products if question.refers_back else [])
        topic = question.stray - question.sentence.within(*asked.span())
        topic = {
            index for index in topic if question.sentence.words[index].lemma not in question.sentence.meanings.times
        }
        if products:
            if fitting := [each for each in notices if self.concerns(each, products)]:
                return self._read_out(fitting)
            noted = [each for each in products if patterns("guard")["offer"].search(plain(each.note))]
            return self._facts(noted, Wanted.NOTE) if noted else self._say(Kind.UNKNOWN, "no_offer", products)
        if (topic or topics(question.text)) and (
            fitting := [each for each in notices if question.is_about(each.text, topic)]
        ):
            return self._read_out(fitting)
        bargains = [each for each in notices if patterns("guard")["offer"].search(plain(each.text))]
        if topic and any(question.sentence.words[index].noun for index in topic):
            return self._from_faq(question, found) or self._say(Kind.UNKNOWN, "no_offer")
        return self._read_out(bargains or notices) if notices else self._say(Kind.UNKNOWN, "no_offers")

    def _from_faq(self, question: Question, found: Found | None) -> Answer | None:
        if not found:
            return None
        if question.products and not found.words - question.goods:
            asks_product = question.wanted or any(match.whole for match in question.matches)
            if asks_product and not (found.same and not question.wanted):
                return None
        return _answer(Kind.FAQ, found.text, [found.row])

    def _from_products(self, question: Question) -> Answer | None:
        if chosen := question.chosen():
            return self._facts(chosen, question.wanted or question.wanted_before or Wanted.PLACE | Wanted.PRICE)
        matches, wanted = question.matches, question.wanted
        if matches and not question.products:
            return replace(self._say(Kind.UNKNOWN, "guess", matches[0].products[:2], joint="or"), is_guess=True)
        if not matches:
            if question.stray and not (question.refers_back and question.earlier_products and not question.shopping):
                return None
            if not (question.shopping or question.refers_back or question.noted or says("detail", question.text)):
                return None
            if question.earlier and question.earlier.kind is Kind.FAQ and wanted:
                return question.earlier
            if not question.earlier_products:
                lost = question.earlier and question.earlier.kind is Kind.UNKNOWN
                return self._say(Kind.CLARIFY, "clarify") if question.shopping and not lost else None
            matches = [Match(tuple(question.earlier_products), frozenset(), True, True, True, more=False)]
        products = [product for match in matches for product in match.products]
        if question.noted or (says("detail", question.text) and not wanted):
            noted = [product for product in products if speakable_note(product)]
            if noted and (question.noted or not question.stray):
                return self._facts(noted, Wanted.NOTE if question.noted else ~Wanted(0))
        if question.stray and not question.shopping:
            return self._say(Kind.UNKNOWN, "no_detail", products[:MAX_NAMED])
        follows_on = not question.shopping and question.wanted_before
        return self._tell(matches, wanted or follows_on or Wanted.PLACE | Wanted.PRICE)

    def _tell(self, matches: Sequence[Match], wanted: Wanted) -> Answer:
        products = list(dict.fromkeys(product for match in matches for product in match.products))
        if len(products) <= max(MAX_NAMED, len(matches)):
            return self._facts(products, wanted)
        locations = list(dict.fromkeys(product.location for product in products))
        if (
            Wanted.PLACE in wanted
            and len(matches) == 1
            and not matches[0].more
            and len(locations) <= 2
            and all(locations)
        ):
            return _answer(Kind.PRODUCT, self._wording.places(locations), products)
        return _answer(Kind.CHOICE, self._wording.say("choice", products[:MAX_NAMED], "or"), products)

    def _facts(self, products: Sequence[Product], wanted: Wanted) -> Answer:
        products = products[: MAX_NAMED + 1]
        field = {Wanted.PLACE: "location", Wanted.PRICE: "price"}.get(wanted, "name")
        known = any(getattr(product, field) for product in products)
        return _answer(Kind.PRODUCT if known else Kind.UNKNOWN, self._wording.facts(products, wanted), products)

    def _read_out(self, notices: list[Notice]) -> Answer:
        return _answer(Kind.OFFERS, self._wording.join(each.text for each in notices[:MAX_NAMED]), notices[:MAX_NAMED])

    def _say(self, kind: Kind, key: str, products: Sequence[Product] = (), joint: str = "and") -> Answer:
        return _answer(kind, self._wording.say(key, products, joint), products)


def _answer(kind: Kind, text: str, facts: Sequence[Fact] = ()) -> Answer:
    intent = Intent.SOCIAL if kind is Kind.SMALL_TALK else Intent.TASK
    return Answer(kind, Line(intent, text, _GESTURES.get(kind, Gesture.TALK)), tuple(facts))
