"""The password page, and the cookie that it gives."""

from html import escape
from pathlib import Path
from string import Template
from typing import Annotated

from fastapi import APIRouter, Form, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from ui.access import Access
from ui.translations import strings


def login_page(language: str, *, wrong: bool = False) -> Response:
    words = {name: escape(strings(language)[f"login.{name}"]) for name in ("password", "hint", "enter", "wrong")}
    template = Template(Path(__file__).with_name("login.html").read_text(encoding="utf-8"))
    return HTMLResponse(template.substitute(words, language=language, hidden="" if wrong else "hidden"), 401)


def login_router(access: Access, language: str) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/login")
    async def show() -> Response:
        return RedirectResponse("/", 303)

    @router.post("/login")
    async def log_in(request: Request, password: Annotated[str, Form()] = "") -> Response:
        if not access.is_password(password):
            return login_page(language, wrong=True)
        response = RedirectResponse("/", 303)
        secure = request.url.scheme == "https"
        response.set_cookie(access.cookie, access.ticket, httponly=True, samesite="strict", secure=secure)
        return response

    return router
