"""SmolVLM, cut down to naming one thing on one core."""

import threading
from functools import cached_property
from typing import Any

import cv2

from engine.vision.frames import Image
from engine.vision.pretrained import load_pretrained, pick_device

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
FILES = ["config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
TOKEN_PX = 64  # the side of the square that becomes one token
SIDE_PX = 256
QUESTION = "What is the hand holding?"
LEAD = " The hand is holding"
MOST_TOKENS = 8


class SmolVlm:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    def caption(self, crop: Image) -> str:
        import torch

        with self._lock:
            tokenizer, model = self._loaded
            picture = "<image>" * (SIDE_PX // TOKEN_PX) ** 2
            prompt = tokenizer(
                f"<|im_start|>User:<fake_token_around_image><global-img>{picture}<fake_token_around_image>"
                f"{QUESTION}<end_of_utterance>\nAssistant:{LEAD}",
                return_tensors="pt",
            ).to(model.device)
            rgb = cv2.resize(crop[..., ::-1], (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA)
            pixels = torch.from_numpy(rgb).to(model.device).permute(2, 0, 1)[None, None] / 127.5 - 1
            tokens = model.generate(**prompt, pixel_values=pixels, max_new_tokens=MOST_TOKENS, do_sample=False)
        return str(tokenizer.decode(tokens[0, prompt.input_ids.shape[1] :], skip_special_tokens=True))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForImageTextToText, AutoTokenizer

        model = load_pretrained(AutoModelForImageTextToText, MODEL, FILES).float().to(pick_device())
        return load_pretrained(AutoTokenizer, MODEL, FILES), model
