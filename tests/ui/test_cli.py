import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from typer.testing import CliRunner

from engine.cues.clips import ClipCues
from engine.settings import Settings
from ui.cli import app
from ui.commands.options import OPTIONS
from ui.commands.tables import print_clip

ROOT = Path(__file__).parents[2]


def refusal(*arguments):
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (1, "")
    return result.stderr


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "app.py", "--help"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    loaded = set(re.findall(r"\| +(\w+)$", result.stderr, re.MULTILINE))
    assert "typer" in loaded
    assert not loaded & {"av", "cv2", "fastapi", "gradio", "numpy", "torch"}


def test_every_setting_but_the_keys_is_an_option():
    assert OPTIONS.keys() == {name for name in Settings.model_fields if not name.endswith("_key")}


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"Port {port} is in use" in refusal("serve", "--port", str(port))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["serve", "--mode", "wild"], "'supervised' or 'autonomous'"),
        (["serve", "--source", "missing.mp4"], "missing.mp4"),
        (["serve", "--port", "eighty"], "port"),
        (["serve", "--shop", "nowhere"], "no folder 'nowhere'"),
        (["serve", "--llm", "openai"], "server's address"),
        (["doctor", "--stt", "parrot"], "'whisper', 'google' or 'none'"),
        (["serve", "--password", ""], "password"),
        (["cues", "missing.mp4", "--json"], "missing.mp4"),
        (["cues", "a.mp4", "b.mp4", "--overlay", "out.mp4"], "one video"),
        (["cues", "a.mp4", "--overlay", "a.mp4"], "overwrite"),
        (["cues", "a.mp4", "--overlay", "nowhere/out.mp4"], "no folder nowhere"),
    ],
)
def test_a_bad_option_is_named(arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize("arguments", [["serve"], ["doctor"], ["cues", "visit.mp4"]])
def test_opencvs_system_libraries_are_named(arguments, monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    assert "libgl1 libglib2.0-0" in refusal(*arguments)


@pytest.mark.parametrize(("host", "generated"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_a_password_is_generated_beyond_loopback(host, generated, monkeypatch):
    given = []
    monkeypatch.setattr("ui.commands.serve.listen", lambda *_: socket.create_server(("127.0.0.1", 0)))
    monkeypatch.setattr("ui.server.run", lambda _settings, access, _listener: given.append(access.password))
    output = CliRunner().invoke(app, ["serve", "--host", host]).stdout
    assert given == (re.findall(r"password: (\S{16})", output) if generated else [None])


def test_app_py_serves_until_it_is_told_to_end(tmp_path):
    command = [sys.executable, "app.py", "--port", "0", "--mode", "autonomous", "--source", "none"]
    command += ["--data-dir", str(tmp_path)]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            url = next(found[0] for line in process.stdout if (found := re.search(r"http://127\S+", line)))
            assert httpx.get(f"{url}/mode", timeout=60, trust_env=False).json()["mode"] == "autonomous"
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[0]
    assert process.returncode == 0


def test_the_table_shows_each_cue_and_the_files_name_as_it_is(capsys):
    event = {"person": 2, "cue": "waved", "start": 1.2, "end": 2.9, "at": 1.8, "score": 0.93}
    people = [{"id": 2, "start": 0.1, "end": 6.2}]
    print_clip(ClipCues(file="[red]visit.mp4", duration=6.2, people=people, events=[event]))
    words = " ".join(capsys.readouterr().out.split())
    assert words.startswith("[red]visit.mp4: 6.2 s, 1 person, 1 cue")
    assert words.endswith("2 waved 1.2 2.9 1.8 0.93")
