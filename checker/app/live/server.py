"""The live page's socket, and who may talk to it."""

import re
import socket
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from checker.app.live.routes import Site
from checker.app.workspace import Workspace
from checker.findings import FindingError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8606  # the same every time, so that an open page finds a restarted server

# Any port, since an SSH tunnel may use another.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
    ("X-Content-Type-Options", "nosniff"),
]


def listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(FindingError):
            return listen(USUAL_PORT)
    try:
        listener = socket.create_server((LOOPBACK, port or 0))
    except OSError:
        raise FindingError("live_port_taken", port=port) from None
    # asyncio sets this only on its own sockets, and without it a reply can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(workspace: Workspace, listener: socket.socket, lang: str) -> None:
    site = Site(workspace, lang, is_stopping=lambda: server.should_exit)
    app = _guarded(Starlette(routes=site.routes()))
    server: uvicorn.Server = uvicorn.Server(
        uvicorn.Config(app, log_level="error", lifespan="off", ws="none", headers=_HEADERS)
    )
    server.run([listener])


def _guarded(app: ASGIApp) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = PlainTextResponse("stepcheck answers only its own pages, on this computer.", 403)
        await (app if _is_own(Headers(scope=scope), scope["method"]) else refusal)(scope, receive, send)

    return guard


def _is_own(headers: Headers, method: str) -> bool:
    """Any site open in the browser can send requests to loopback, or give it a host name of its own."""
    host = headers.get("host", "")
    follows_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    return (
        _OWN_HOST.fullmatch(host) is not None
        and headers.get("origin") in (None, f"http://{host}")
        and (headers.get("sec-fetch-site") in (None, "none", "same-origin") or follows_link)
    )
