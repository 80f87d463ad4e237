"""The event loop's side of the unanswered questions: noted, listed, answered into the shop's FAQ, and erased."""

import asyncio
import logging
import time
from collections.abc import Callable

from engine.dialogue.knowledge import Knowledge
from engine.errors import AizuError
from engine.settings import Settings
from engine.shop.desk import Desk
from engine.station.errors import ConflictError, UnknownQuestionError
from engine.station.faq import add_faq
from engine.station.proposal import checked_text
from engine.station.questions import Question, Questions

ERASE_EVERY_S = 600.0


class Teaching:
    def __init__(self, settings: Settings, knowledge: Knowledge, changed: Callable[[], None]) -> None:
        self._folder = settings.shop
        self._knowledge = knowledge
        self._changed = changed
        self._questions = Questions(settings.data_dir, settings.keep_words_days)
        self._turn = asyncio.Lock()  # first come, first served, so a list holds every question noted before it

    async def run(self) -> None:
        """Listing erases the old ones, and must happen even if nobody looks."""
        while True:
            try:
                await self.questions()
            except AizuError as error:
                logging.getLogger(__name__).warning("%s", error)
            await asyncio.sleep(ERASE_EVERY_S)

    async def note(self, text: str) -> None:
        """A fault reaches staff when their view of the list, told of the change, fails to load."""
        try:
            async with self._turn:
                await asyncio.to_thread(self._questions.add, text, time.time())
        except AizuError as error:
            logging.getLogger(__name__).warning("%s", error)
        self._changed()

    async def questions(self) -> list[Question]:
        async with self._turn:
            return await asyncio.to_thread(self._questions.current, time.time())

    async def answer(self, question_id: int, answer: str, question: str | None) -> None:
        answer, question = checked_text(answer), question and checked_text(question)
        async with self._turn:
            asked = await self._find(question_id)
            if (folder := self._folder) is None:
                raise ConflictError("There is no shop to teach. Start Aizu with --shop FOLDER.")
            self._knowledge.desk = await asyncio.to_thread(lambda: Desk(add_faq(folder, question or asked, answer)))
            await asyncio.to_thread(self._questions.remove, question_id)
        self._changed()

    async def dismiss(self, question_id: int) -> None:
        async with self._turn:
            await self._find(question_id)
            await asyncio.to_thread(self._questions.remove, question_id)
        self._changed()

    async def _find(self, question_id: int) -> str:
        for question in await asyncio.to_thread(self._questions.current, time.time()):
            if question.id == question_id:
                return question.text
        raise UnknownQuestionError(f"There is no question with the id {question_id}. Someone may have dealt with it.")
