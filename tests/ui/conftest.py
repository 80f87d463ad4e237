import asyncio
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import pytest
from websockets.sync.client import connect

from engine.build import open_station
from engine.settings import Settings
from engine.station.station import Station
from ui.access import Access
from ui.commands.serve import listen
from ui.server import create_server


def wait_until(condition, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


@dataclass
class Served:
    url: str
    station: Station
    http: httpx.Client

    def socket(self, path, **options):
        return connect(self.url.replace("http", "ws") + path, proxy=None, **options)

    def received(self, command):
        return [payload for name, payload in self.station.simulator.received.copy() if name == command]

    def propose(self, person=1, cue="waved"):
        return self.http.post("/simulate/cue", json={"person": person, "cue": cue}).json()["proposal"]

    def proposals(self, state):
        return [proposal for proposal in self.http.get("/proposals").json() if proposal["state"] == state]

    def state_of(self, part):
        return self.http.get("/health").json()[part]["state"]


@contextmanager
def serving(access_host="127.0.0.1", password=None, **settings):
    """The real server on loopback, on a thread of its own. `access_host` is the address that it believes it has."""
    started = Future()

    async def serve():
        try:
            async with open_station(Settings(seed=1, **settings)) as station:
                server = create_server(station, Access(access_host, port, password))
                started.set_result((station, server))
                await server.serve([listener])
        except Exception as error:
            started.set_exception(error)
            raise

    with listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        thread = threading.Thread(target=asyncio.run, args=(serve(),), daemon=True)
        thread.start()
        station, server = started.result(60)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as http:
            yield Served(f"http://127.0.0.1:{port}", station, http)
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def shared_server():
    with serving() as served:
        wait_until(lambda: "loading" not in (served.state_of("vision"), served.state_of("voice")), 600)
        yield served


@pytest.fixture
def served(shared_server):
    """The shared server, supervised, with no visitor and a silent robot."""
    http = shared_server.http
    http.post("/stop")
    http.delete("/console/sample")
    http.post("/simulate/reset")
    http.put("/mode", json={"mode": "supervised"})
    wait_until(lambda: not shared_server.station.simulator.sounding())
    shared_server.station.simulator.received.clear()
    return shared_server


@pytest.fixture(scope="session")
def locked(tmp_path_factory):
    """A Japanese station with a password, as on a shop's network, whose detector is an empty folder."""
    with serving("0.0.0.0", "open sesame", language="ja", detector=str(tmp_path_factory.mktemp("detector"))) as served:
        yield served


@pytest.fixture(scope="session")
def until():
    return wait_until


@pytest.fixture(scope="session")
def waving_clip(clips):
    return clips / "waved" / "mediapipe_two_wave.mp4"
