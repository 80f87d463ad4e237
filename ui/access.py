"""Who may come in: one check in front of the console, the API and the WebSockets."""

import secrets
import socket
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

OPEN_PATHS = frozenset({"/health", "/login"})


def is_loopback(host: str) -> bool:
    return ip_address(host).is_loopback if _is_address(host) else host == "localhost"


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


@dataclass(frozen=True, slots=True)
class Access:
    host: str
    port: int
    password: str | None = field(repr=False)
    ticket: str = field(default_factory=secrets.token_urlsafe, repr=False)  # the cookie's value, until the next start

    @property
    def url(self) -> str:
        """Where a browser on this machine finds the console."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    @property
    def cookie(self) -> str:
        """Browsers share cookies between ports, and a machine may run several stations."""
        return f"aizu_{self.port}"

    def is_password(self, given: str) -> bool:
        return self.password is not None and _same(given, self.password)

    def admits(self, connection: HTTPConnection) -> bool:
        scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
        return (
            self.password is None
            or _same(connection.cookies.get(self.cookie, ""), self.ticket)
            or (scheme.lower() == "bearer" and self.is_password(secret))
        )

    def is_own_host(self, header: str) -> bool:
        """Another site can point a name of its own at this machine, so only this machine's names are served."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        if is_loopback(self.host):
            return is_loopback(name)
        machine = socket.gethostname().lower()
        return _is_address(name) or name in {"localhost", self.host.lower(), machine, f"{machine}.local"}


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


class Guard:
    """Middleware that answers 403 to other sites and 401 to whoever lacks the password."""

    def __init__(self, app: ASGIApp, access: Access, login_page: Response) -> None:
        self._app = app
        self._access = access
        self._login_page = login_page

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unframed(message: Message) -> None:
            # In another site's frame, the operator could be tricked into a click on Approve.
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["X-Frame-Options"] = "SAMEORIGIN"
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(HTTPConnection(scope))
        await (refusal or self._app)(scope, receive, send_unframed)

    def _refusal(self, connection: HTTPConnection) -> Response | None:
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        if not self._access.is_own_host(host):
            detail = f"The Host {host} is not this server's. Use its address, or start Aizu with that name as --host."
            return JSONResponse({"detail": detail}, 403)
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return JSONResponse({"detail": f"The Origin {origin} is another site's, and is not served."}, 403)
        path = connection.scope["path"]
        if path in OPEN_PATHS or self._access.admits(connection):
            return None
        if path == "/":
            return self._login_page
        detail = "This needs the password: log in to the console, or send it as Authorization: Bearer SECRET."
        return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
