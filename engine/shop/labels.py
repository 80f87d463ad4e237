"""A product's name or alias, taken apart."""

import re
from collections import defaultdict
from functools import cached_property

from engine.shop.lexicon import patterns
from engine.shop.meanings import SYNONYM, meanings
from engine.shop.words import keys, plain, runs, split


class Label:
    def __init__(self, text: str) -> None:
        self.text = plain(text)
        self.words = split(self.text)
        self.meanings = meanings(self.words)
        self.keys: dict[str, set[int]] = defaultdict(set)  # to the indices of the words that each stands for
        for run in {*runs(self.words), range(len(self.words))}:
            words = self.words[run.start : run.stop]
            if words and (len(words) == len(self.words) or not all(word.idle for word in words)):
                for key in self.meanings.widen(keys(words)):
                    self.keys[key].update(run)
        kinds = self.meanings.kinds
        self.kinds = {kind for key in self.keys if key in kinds and not self._is_part(key) for kind in kinds[key]}

    def in_compound(self, words: set[int]) -> bool:
        """Whether the words are only part of the name of something else: the "water" of "hot water bottle"."""
        return any(key[0] == SYNONYM and words < whole for key, whole in self.keys.items())

    def _is_part(self, key: str) -> bool:
        words = self.keys[key]
        return all(self.words[index].lemma in self.meanings.things for index in words) and self.in_compound(words)

    @cached_property
    def core(self) -> list[int]:
        """The words that say what it is, without its size or packing. The last of them is its head."""
        trailer = patterns("words")["trailer"].search(self.text, 1) or re.search(r"(?<=.)[(,]", self.text)
        named = [
            index
            for index, word in enumerate(self.words)
            if not word.idle and (not trailer or word.start < trailer.start())
        ]
        core = [i for i in named if not self.words[i].lemma[:1].isdigit()]
        return [i for i in core if self.words[i].lemma not in self.meanings.soft] or named or [len(self.words) - 1]
