"""Direct control of the robot, and how the station is doing."""

from fastapi import APIRouter

from engine.settings import Mode
from engine.station.health import Health
from engine.station.proposal import Proposal
from robot.gestures import Gesture
from ui.api.inputs import Body, Text, TheStation

router = APIRouter(tags=["control"])


class Say(Body):
    text: Text | None = None
    gesture: Gesture | None = None


class ModeChoice(Body):
    mode: Mode


class ModeNow(ModeChoice):
    stopped: bool


@router.post("/say")
async def say(station: TheStation, body: Say) -> Proposal:
    """Queue a line, a gesture or both, with no approval. 409 after Stop."""
    return station.say(body.text, body.gesture)


@router.get("/mode")
async def get_mode(station: TheStation) -> ModeNow:
    return ModeNow(mode=station.mode, stopped=station.stopped)


@router.put("/mode")
async def set_mode(station: TheStation, body: ModeChoice) -> ModeNow:
    """Also resumes after Stop."""
    station.set_mode(body.mode)
    return await get_mode(station)


@router.post("/stop")
async def stop(station: TheStation) -> ModeNow:
    """Halt the robot and expire what is pending. Nothing is said until `PUT /mode`."""
    station.stop()
    return await get_mode(station)


@router.get("/health")
async def health(station: TheStation) -> Health:
    """Each part's state, the frame rate and the delays. 200 whatever those are, and needs no password."""
    return station.health()
