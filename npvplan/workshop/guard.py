"""Keeps other sites out: a page elsewhere can neither read the workshop nor drive it."""

from flask import Flask, Response, abort, request

MOST_BYTES = 256_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask, port: int) -> None:
    hosts = {name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")}
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES

    @app.before_request
    def ours_only() -> None:
        host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
        reads = request.method in ("GET", "HEAD")
        if host not in hosts or not (origin == f"http://{host}" or (origin is None and reads)):
            abort(403, "The workshop answers only its own page.")

    @app.after_request
    def locked_down(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
