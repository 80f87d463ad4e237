"""A product's name or alias, taken apart."""

import re
from collections import defaultdict
from functools import cached_property

from engine.shop.lexicon import patterns
from engine.shop.meanings import meanings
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
        self.kinds = {kind for key in self.keys if key in kinds for kind in kinds[key]}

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
