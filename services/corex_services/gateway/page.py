"""The web page: its files and its sign-in, in front of the REST API that it calls."""

from importlib.resources import files

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from corex.errors import CorexError
from corex.images.folder import PICTURE_SUFFIX
from corex.verbalization.views.rendering import render
from corex_services.gateway.sessions import SESSION_SECONDS, Sessions
from corex_services.shell import logs
from corex_services.shell.http_server import refusal
from corex_services.shell.metrics import observed

PROOF = "corex-proof"
# Not from mimetypes, which takes a wrong one for scripts from the registry of some Windows systems.
_KINDS = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Page:
    """ASGI middleware. It hands a signed-in browser's request on with its user's token."""

    def __init__(self, app: ASGIApp, sessions: Sessions) -> None:
        self.app, self.sessions = app, sessions
        own = {
            f.name: f.read_text("utf-8") for f in files(__package__).joinpath("static").iterdir()
        }
        own |= {name: render(name) for name in ("views.css", "document.css")}
        index = own.pop("index.html").replace("PICTURE_SUFFIX", PICTURE_SUFFIX.pattern)
        self._files = {"/": (index, "text/html")} | {
            f"/page/{name}": (text, _KINDS.get(name.rpartition(".")[2], "text/plain"))
            for name, text in own.items()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, answer = Request(scope), self.app
        if scope["path"] in self._files and request.method in ("GET", "HEAD"):
            text, kind = self._files[scope["path"]]
            answer = Response(text, 200, _HEADERS, kind)
        elif scope["path"] == "/session" and request.method == "POST":
            answer = self._sign_in(request)
        elif scope["path"] == "/session" and request.method == "DELETE":
            answer = JSONResponse({})
            answer.delete_cookie(_cookie(request), httponly=True, samesite="strict")
        elif proof := request.headers.get(PROOF):
            token = self.sessions.token(request.cookies.get(_cookie(request), ""), proof)
            MutableHeaders(scope=scope)["authorization"] = f"Bearer {token or ''}"
        await answer(scope, receive, send)

    def _sign_in(self, request: Request) -> Response:
        """No other site can send this header, so none can sign a browser in."""
        secret = request.headers.get("authorization", "").partition(" ")[2].strip()
        try:
            with observed("gateway", "SignIn"):
                logs.current()["user"], cookie, proof = self.sessions.open(secret)
        except CorexError as error:
            return refusal(error)
        response = JSONResponse({"proof": proof}, headers={"Cache-Control": "no-store"})
        # By the browser's word, which also holds behind a proxy that ends TLS.
        secure = request.headers.get("origin", request.scope["scheme"]).startswith("https")
        response.set_cookie(
            _cookie(request),
            cookie,
            SESSION_SECONDS,
            secure=secure,
            httponly=True,
            samesite="strict",
        )
        return response


def _cookie(request: Request) -> str:
    """Browsers share cookies between ports, and two gateways must not sign each other out."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return f"corex-{port}" if port.isascii() and port.isdecimal() else "corex"
