"""The Gradio page. A panel is panels/NAME.html, brought to life by static/NAME.js and styled by static/NAME.css."""

from pathlib import Path

import gradio as gr
from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from engine.station.proposal import MAX_TEXT_CHARS
from engine.station.station import Station
from robot.gestures import Gesture
from ui.console import alerts, cameras, microphones, views
from ui.limits import MAX_VIDEO_BYTES
from ui.translations import strings

HERE = Path(__file__).parent
STATIC = HERE / "static"
STATIC_URL = "/console/static"


class FreshFiles(StaticFiles):
    """Without the header, a browser would go on running yesterday's scripts after an upgrade."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def mount_console(app: FastAPI, station: Station) -> None:
    """Gradio takes every path that is left, so this comes after the other routes."""
    settings = station.settings

    @app.get("/console/setup", include_in_schema=False)
    async def setup() -> dict[str, object]:
        return {
            "language": settings.language,
            "strings": strings(settings.language),
            "gestures": list(Gesture),
            "simulated": station.simulator is not None,
            "browser_microphone": settings.microphone == "browser" and settings.stt != "none",
            "teachable": settings.shop is not None,
            "keep_words_days": settings.keep_words_days,
            "max_text_chars": MAX_TEXT_CHARS,
            "max_video_bytes": MAX_VIDEO_BYTES,
        }

    app.state.supply = cameras.Supply(station)
    app.state.alerts_taken_until = 0.0
    for group in (alerts, cameras, microphones, views):
        app.include_router(group.router)
    app.mount(STATIC_URL, FreshFiles(directory=STATIC))
    gr.mount_gradio_app(
        app,
        _layout(),
        "/",
        theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
        head="".join(f'<link rel="stylesheet" href="{STATIC_URL}/{css.name}">' for css in sorted(STATIC.glob("*.css"))),
        favicon_path=str(STATIC / "icon.svg"),
        footer_links=[],
        run_history=False,
        show_error=False,
        ssr_mode=False,
        mcp_server=False,
        enable_monitoring=False,
        max_file_size=1,  # uploads go to POST /cues: Gradio would keep them in its cache
    )


def _layout() -> gr.Blocks:
    blocks = gr.Blocks(title="Aizu", analytics_enabled=False, fill_width=True)
    with blocks, gr.Column(elem_id="console"):
        _panel("header")
        with gr.Column(elem_id="live"):
            for name in ("picture", "alert", "questions", "proposal", "conversation", "sources", "health", "robot"):
                _panel(name)
    return blocks


def _panel(name: str) -> None:
    """A panel is never a Gradio output: a new value would undo what its script has built, the caret included."""
    gr.HTML(
        (HERE / "panels" / f"{name}.html").read_text(encoding="utf-8"),
        js_on_load=f"import('{STATIC_URL}/panels.js').then((panels) => panels.mount('{name}', element))",
        apply_default_css=False,
        elem_id=f"{name}-panel",
        elem_classes="aizu-panel",
    )
