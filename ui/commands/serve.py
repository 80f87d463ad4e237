"""`aizu serve`: the console and the HTTP API."""

import errno
import secrets
import socket

import typer

from engine.errors import AizuError
from ui.commands.faults import exit_on_fault, require_opencv
from ui.commands.options import with_settings


@with_settings
def serve(**options: str | None) -> None:
    """Start the console and the HTTP API. Options can also be AIZU_* variables or keys of aizu.toml."""
    with exit_on_fault():
        require_opencv()
        from engine.settings import load_settings
        from ui.access import Access, is_loopback

        settings = load_settings(**options)
        password = settings.password.get_secret_value() if settings.password else None
        with listen(settings.host, settings.port) as listener:
            if password is None and not is_loopback(settings.host):
                password = secrets.token_urlsafe(12)
                typer.echo(f"Other devices can reach this address, so it has a password: {password}")
            typer.echo("Starting Aizu ...")
            from ui.server import run

            run(settings, Access(settings.host, listener.getsockname()[1], password), listener)


def listen(host: str, port: int) -> socket.socket:
    """Takes the port before the slow imports, so that a clash is reported at once."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AizuError(f"Port {port} is in use. Stop what runs there, or choose another with --port.") from error
        raise AizuError(f"Cannot listen on host {host}, port {port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does this only for sockets that it made
    return listener
