"""Makes the parts that the settings name."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from engine.cues.perception import Perception
from engine.dialogue.phrases import Phrasebook
from engine.settings import Settings
from engine.speech.voices import local_voice
from engine.station.station import Station
from robot.simulator import Simulator
from robot.sota import Sota


@asynccontextmanager
async def open_station(settings: Settings) -> AsyncIterator[Station]:
    """A running station. It serves at once; `health` tells when its models have loaded."""
    async with AsyncExitStack() as stack:
        simulator, address = None, settings.robot_address
        if address is None:
            simulator = await stack.enter_async_context(Simulator())
            address = ("127.0.0.1", simulator.port)
        station = Station(
            settings,
            Phrasebook.built_in(settings.language),
            Perception(settings.detector),
            local_voice(settings.language),
            Sota(*address),
            simulator,
        )
        await stack.enter_async_context(station.running())
        yield station
