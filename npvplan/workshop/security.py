"""Stops other websites that are open in the user's browser from reading the workshop or posting to it."""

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


def restrict_to_own_page(app: Flask, port: int) -> None:
    """Makes the app check each request's Host, Origin and size, and add security headers to each response.

    The Host check defeats DNS rebinding, and the Origin check defeats cross-site request forgery.
    """
    hosts = {name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")}
    app.config["MAX_CONTENT_LENGTH"] = MOST_BYTES

    @app.before_request
    def refuse_other_sites() -> None:
        host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
        is_read_only = request.method in ("GET", "HEAD")
        if host not in hosts or not (origin == f"http://{host}" or (origin is None and is_read_only)):
            abort(403, "The workshop answers only its own page.")

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
