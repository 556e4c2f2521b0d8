"""A stock Firefox for the tests, driven through its own Marionette port. Playwright drives only a patched build."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

# With no names resolved and no proxy, it reaches only the addresses that a test gives it as numbers.
PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes in its profile
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
}
PATIENCE = 90  # seconds


class Firefox:
    """One session. A message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self._receive()
        self.ask("NewSession")
        self.ask("SetTimeouts", implicit=PATIENCE * 1000 // 3)

    def ask(self, command, **parameters):
        """Sends a WebDriver command, and returns its value."""
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self._receive()
        assert error is None, error
        return (answer or {}).get("value")

    def text(self, selector):
        """The text that the first such element shows, once there is one."""
        (element,) = self.ask("FindElement", using="css selector", value=selector).values()
        return self.ask("GetElementText", id=element)

    def evaluate(self, expression):
        return self.ask("ExecuteScript", script=f"return {expression}", args=[])

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox closed the connection"
            length += byte
        return json.loads(self.stream.read(int(length)))


@contextmanager
def firefox(profile):
    """Starts Firefox with a new profile in the given folder, and ends it afterwards."""
    if not (path := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("there is no Firefox on PATH; install it to run this test")
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            address = ("127.0.0.1", _port(profile / "MarionetteActivePort", process))
            with socket.create_connection(address, PATIENCE) as connection, connection.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()


def _port(file, process):
    deadline = time.monotonic() + PATIENCE
    while not (file.exists() and file.read_text()):
        assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
        time.sleep(0.1)
    return int(file.read_text())
