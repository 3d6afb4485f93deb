"""Let in only the linguists' own browsers: other users of the machine and other web sites stay out."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xlal.project.members import Members
from xlal.project.store import StoreError

MOST_BYTES = 2_000_000
# Any port, as an SSH tunnel may use another. A name that merely resolves to this machine is refused.
_LOCAL = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors"
_NOTEBOOKS = "http://127.0.0.1:* http://localhost:* vscode-webview: vscode-file:"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """It leaves the link's session in the scope. If `framed`, a local notebook may show the page."""

    def __init__(self, app: ASGIApp, members: Members, framed: bool) -> None:
        self.app, self.members = app, members
        ancestors = _NOTEBOOKS if framed else "'none'"
        self.headers = _HEADERS | {"Content-Security-Policy": f"{_POLICY} {ancestors}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self.headers)
            await send(message)

        try:
            refusal = self._refusal(scope) if scope["type"] == "http" else None
        except StoreError:
            refusal = 507, "The project cannot be read. Its owner should run xlal status on it."
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self.app
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers, public = Headers(scope=scope), urlsplit(self.members.team().url)
        host = headers.get("host", "")
        origins = {f"http://{host}"} if _LOCAL.fullmatch(host) else set()
        if not origins and not (public.netloc and host.lower() in (public.netloc, public.hostname)):
            return (
                403,
                "Open this page at 127.0.0.1 or localhost, or at the address given to xlal team --url.",
            )
        if "origin" in headers and headers["origin"] not in (*origins, f"https://{public.netloc}"):
            return 403, "Requests from other sites are refused."
        if (session := self.members.admit(scope["path"][1:].partition("/")[0])) is None:
            return 403, "Open the whole link that you were given. If it was revoked, ask for a new one."
        if "transfer-encoding" in headers:
            return 411, "Give the request a Content-Length."
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return 413, f"The request is over the limit of {MOST_BYTES // 10**6} MB."
        scope["xlal.session"] = session
        return None
