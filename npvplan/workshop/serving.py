"""Runs the workshop's HTTP server, which listens on the loopback address only."""

import errno
import gc
import os
import socket
from contextlib import closing, suppress
from typing import Any

from werkzeug.serving import WSGIRequestHandler, make_server

from npvplan.errors import UserError
from npvplan.planning.plan import Plan
from npvplan.workshop.app import create_app
from npvplan.workshop.cases import CaseEvaluator

LOOPBACK = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    """A request handler that logs nothing, and sends small responses without delay."""

    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *args: Any) -> None:
        """Discards the message, so that requests do not fill the terminal."""
        pass


class Server:
    """A workshop for one plan, bound to a port. It answers at `url` once `http.serve_forever()` is called."""

    def __init__(self, plan: Plan, port: int) -> None:
        with _listen(port) as listener:
            port = listener.getsockname()[1]
            self.evaluator = CaseEvaluator(plan)
            app = create_app(self.evaluator, port)
            self.http = make_server(LOOPBACK, port, app, True, request_handler=_QuietHandler, fd=listener.fileno())
        self.url = f"http://{LOOPBACK}:{port}/"

    def close(self) -> None:
        """Releases the port, and cancels any fits under way."""
        self.http.server_close()
        self.evaluator.close()


def serve(plan: Plan, port: int) -> None:
    """Prints the workshop's address, and serves it until Ctrl-C. Port 0 picks any free port."""
    with closing(Server(plan, port)) as server, suppress(KeyboardInterrupt):
        gc.freeze()  # otherwise each full garbage collection scans the whole plan, and sliders stutter
        print(f"The workshop is open at {server.url}\nCtrl-C closes it.", flush=True)
        server.http.serve_forever()


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {os.strerror(error.errno or 0)}"
        raise UserError(f"Port {port} {cause}. Choose another with --port, or --port 0 for any free one.") from None
