"""Sound into the running station, with the real voices, Whisper and the simulator."""

import asyncio
from contextlib import asynccontextmanager
from functools import cache

import numpy as np
import pytest

from engine.build import transcriber_of
from engine.settings import Settings
from engine.shop.desk import Desk
from engine.shop.folder import EXAMPLE_SHOPS, load_shop
from engine.speech.sound import RATE_HZ, from_wav, to_pcm
from engine.speech.voices import local_voice
from engine.station.errors import SoundError
from engine.station.events import Heard, StaffCalled
from tests.station.rig import on_a_loop, states, until

PIECE = RATE_HZ // 20
ECHO_DELAY_S = 0.2

voice = cache(local_voice)


@cache
def transcriber(language):
    return transcriber_of(Settings(), Desk(load_shop(EXAMPLE_SHOPS[language])))


class Room:
    """A microphone in real time. It picks up customers, a hum of noise, and whatever the simulator plays."""

    def __init__(self, rig, station, noise):
        self.played = []
        self._rig, self._station, self._noise = rig, station, noise
        self._sound = np.zeros(RATE_HZ * 180, np.float32)
        self._position = 0

    def add(self, wav, delay_s=0.0, gain=0.5):
        sound, start = from_wav(wav), self._position + round(delay_s * RATE_HZ)
        self._sound[start : start + len(sound)] += gain * sound

    async def run(self):
        random, began_at = np.random.default_rng(1), self._station.now()
        while True:
            for wav in [payload for name, payload in self._rig.simulator.received if name == "play_wav"][
                len(self.played) :
            ]:
                self.played.append(wav)
                self.add(wav, ECHO_DELAY_S, gain=0.2)
            piece = self._sound[self._position : self._position + PIECE] + random.normal(0, self._noise, PIECE)
            self._position += PIECE
            await asyncio.sleep(began_at + self._position / RATE_HZ - self._station.now())
            self._station.push_audio(to_pcm(piece).tobytes())


@asynccontextmanager
async def listening(rig, language, noise=0.001):
    rig.voice = Lazy(voice(language))
    settings = {"shop": EXAMPLE_SHOPS[language], "mode": "autonomous", "source": "none"}
    await asyncio.to_thread(transcriber(language).load)
    async with rig.running(transcriber(language), **settings) as station:
        await until(lambda: station.health().hearing.state == station.health().voice.state == "ok")
        room = Room(rig, station, noise)
        microphone = asyncio.create_task(room.run())
        yield station, room
        microphone.cancel()


class Lazy:
    """Synthesises nothing ahead, which would keep a core busy long after the test."""

    def __init__(self, voice):
        self.warm, self.speak = voice.warm, voice.speak

    def prepare(self, texts):
        pass


def heard(station):
    return [event.text for event in station.recent_events() if isinstance(event, Heard)]


@pytest.mark.parametrize(
    ("language", "noise", "talk"),
    [
        ("en", 0.001, {"Where can I find the shampoo?": "aisle 1", "How much is it?": "$5.49"}),
        ("en", 0.02, {"What are your opening hours?": "9 pm", "Which painkiller should I take?": "pharmacist"}),
        ("ja", 0.001, {"目薬はどこにありますか？": "4番通路", "それはいくらですか？": "548円"}),
        ("ja", 0.02, {"駐車場はありますか？": "お店の裏"}),
    ],
)
@on_a_loop
async def test_a_spoken_question_comes_out_of_the_simulator_as_its_answer_whose_echo_is_no_turn(
    rig, language, noise, talk
):
    async with listening(rig, language, noise) as (station, room):
        for turn, (question, fact) in enumerate(talk.items(), 1):
            room.add(await asyncio.to_thread(rig.voice.speak, question), delay_s=0.3)
            await until(lambda turn=turn: states(station).count("spoken") == turn)
            answer = station.proposals()[-1].text
            assert fact in answer.lower()
            assert room.played[-1] == rig.voice.speak(answer)
        await asyncio.sleep(1.5)
        assert len(heard(station)) == len(talk)
        assert any(isinstance(event, StaffCalled) for event in station.recent_events()) == (
            "pharmacist" in talk.values()
        )
        assert station.health().microphone.state == "ok"


@on_a_loop
async def test_okay_lets_the_robot_go_on_and_wait_stops_it(rig):
    async with listening(rig, "en") as (station, room):
        okay, wait = [await asyncio.to_thread(rig.voice.speak, text) for text in ("Okay.", "Wait a moment!")]
        station.say("Our shop has stood on this corner for many years, and we are glad to have you here. " * 4)
        await until(lambda: room.played)
        room.add(okay, delay_s=1.5)
        await asyncio.sleep(4)
        assert (states(station), heard(station)) == (["approved"], [])
        room.add(wait)
        await until(lambda: not rig.simulator.sounding())
        assert states(station)[0] == "interrupted"


@on_a_loop
async def test_sound_that_is_not_whole_samples_or_too_long_is_refused(rig):
    async with rig.running() as station:
        for pcm in (b"\0", bytes(2 * RATE_HZ + 2)):
            with pytest.raises(SoundError, match="16-bit"):
                station.push_audio(pcm)
        assert station.health().microphone.state == station.health().hearing.state == "off"
