"""What the routes are handed."""

from typing import Annotated

from fastapi import Depends
from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import HTTPConnection

from engine.station.proposal import MAX_TEXT_CHARS
from engine.station.station import Station


async def _station(connection: HTTPConnection) -> Station:
    station: Station = connection.app.state.station
    return station


# A station lives on the event loop, so every route that takes one is `async def`.
TheStation = Annotated[Station, Depends(_station)]
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]


class Body(BaseModel):
    """A misspelt field is refused: ignoring `txt` would make the robot say words that the caller meant to replace."""

    model_config = ConfigDict(extra="forbid")
