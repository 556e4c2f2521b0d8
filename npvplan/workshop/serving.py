"""Listening, on loopback only."""

import errno
import gc
import os
import socket
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from werkzeug.serving import WSGIRequestHandler, make_server

from npvplan.errors import UserError
from npvplan.workshop.app import application
from npvplan.workshop.room import Room

if TYPE_CHECKING:
    from npvplan.planning import Plan

LOOPBACK = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    disable_nagle_algorithm = True

    def log(self, type: str, message: str, *args: Any) -> None:
        pass


class Server:
    def __init__(self, plan: "Plan", port: int) -> None:
        with _listening(port) as listener:
            port = listener.getsockname()[1]
            self.room = Room(plan)
            app = application(self.room, port)
            self.http = make_server(LOOPBACK, port, app, True, request_handler=_QuietHandler, fd=listener.fileno())
        self.url = f"http://{LOOPBACK}:{port}/"

    def close(self) -> None:
        self.http.server_close()
        self.room.close()


def serve(plan: "Plan", port: int) -> None:
    """Serves until Ctrl-C. Port 0 takes a free one."""
    with closing(Server(plan, port)) as server, suppress(KeyboardInterrupt):
        gc.freeze()  # or each full collection walks all that was imported and replayed, and a slider stutters
        print(f"The workshop is open at {server.url}\nCtrl-C closes it.", flush=True)
        server.http.serve_forever()


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {os.strerror(error.errno or 0)}"
        raise UserError(f"Port {port} {cause}. Choose another with --port, or --port 0 for any free one.") from None
