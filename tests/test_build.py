import asyncio

import pytest

from engine import build
from engine.errors import AizuError
from engine.settings import Settings
from engine.shop.folder import EXAMPLE_SHOPS
from tests.station.rig import Beeper, Waver


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """The console's language, the robot's, and the shop's name while the sample plays."""
    monkeypatch.setattr(build, "Perception", lambda _: Waver())
    monkeypatch.setattr(build, "local_voice", lambda _: Beeper())

    async def opened(**settings):
        async with build.open_station(Settings(source="sample", stt="none", data_dir=tmp_path, **settings)) as station:
            return station.settings.language, station.shop.language, station.shop.name

    return lambda **settings: asyncio.run(opened(**settings))


def test_the_sample_brings_the_example_shop_only_when_no_shop_is_given(opened, tmp_path):
    (tmp_path / "shop.toml").write_text('name = "Corner"\nlanguage = "en"\n')
    assert opened()[2] == "Example Drugstore"
    assert opened(shop=tmp_path)[2] == "Corner"


def test_the_robot_speaks_the_shops_language_and_so_does_the_console_unless_told_otherwise(opened):
    assert opened(shop=EXAMPLE_SHOPS["ja"])[:2] == ("ja", "ja")
    assert opened(shop=EXAMPLE_SHOPS["ja"], language="en")[:2] == ("en", "ja")


def test_voicevox_is_refused_for_english():
    with pytest.raises(AizuError, match="only Japanese"):
        build.voice_of(Settings(voice="voicevox"), "en")
