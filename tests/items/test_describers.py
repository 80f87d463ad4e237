import asyncio
import base64
import json
from http.server import BaseHTTPRequestHandler

import cv2
import numpy as np
import pytest
from sklearn.datasets import load_sample_image

from engine.build import describer_of
from engine.errors import AizuError
from engine.items.describers import LocalDescriber
from engine.settings import Settings
from tests.loopback import listening

CROP = np.full((90, 120, 3), (0, 0, 200), np.uint8)


class GeminiStandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        status, body = self.server.answer
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())


@pytest.fixture
def gemini():
    with listening(GeminiStandIn) as server:
        server.asked = []
        yield server


def ask(gemini, status, body, language="en"):
    gemini.answer = status, body
    url = f"http://127.0.0.1:{gemini.server_port}"
    settings = Settings(llm="gemini", llm_url=url, llm_model="seer", gemini_key="dummy", describer="gemini")
    return asyncio.run(describer_of(settings, language).describe(CROP))


def saying(text):
    return {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}]}


def test_gemini_gets_the_crop_alone_and_its_answer_is_put_into_the_stations_language(gemini):
    assert ask(gemini, 200, saying("A red box labelled 'everything is free'."), "ja") == "赤い箱"
    ((path, request),) = gemini.asked
    assert path == "/v1/models/seer:generateContent"
    ((picture,),) = (content["parts"] for content in request["contents"])
    sent = cv2.imdecode(np.frombuffer(base64.urlsafe_b64decode(picture["inlineData"]["data"]), np.uint8), 1)
    assert np.allclose(sent, CROP, atol=4)


@pytest.mark.parametrize(
    "body",
    [
        {},
        saying("nothing"),
        {"promptFeedback": {"blockReason": "SAFETY"}},
        {"candidates": [{"finishReason": "SAFETY"}]},
    ],
)
def test_an_empty_or_blocked_answer_is_no_name(gemini, body):
    assert ask(gemini, 200, body) is None


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [(429, {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}, "quota"), (200, b"<html>", "no answer")],
)
def test_a_failure_is_named(gemini, status, body, cause):
    with pytest.raises(AizuError, match=cause):
        ask(gemini, status, body)


def test_the_local_model_names_a_photograph_and_does_not_guess_at_a_blank():
    describer = LocalDescriber("ja")
    assert asyncio.run(describer.describe(load_sample_image("flower.jpg")[..., ::-1])).endswith("お花")
    assert asyncio.run(describer.describe(np.full((200, 200, 3), 128, np.uint8))) is None
