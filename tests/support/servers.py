"""Real servers for tests: a process of its own, or a thread when a test must reach inside."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import uvicorn

from cardtable import create_app
from tests.support.needs import wait_for


def http_client(url):
    # There is no TLS here, and loading the certificates takes longer than most tests.
    return httpx.Client(base_url=url, trust_env=False, timeout=60, verify=False)


def clean_environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CARDTABLE_")}
    return inherited | {f"CARDTABLE_{name.upper()}": str(value) for name, value in settings.items()}


class ServerProcess:
    """`cardtable serve` on a free port, which it keeps across restarts. Settings go in as variables."""

    def __init__(self, database, log_path, command=(sys.executable, "-m", "cardtable"), **settings):
        self.database = str(database)
        self.log_path = log_path
        self.command = command
        self.settings = settings
        self.port = 0
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self.log_path.read_text() if self.log_path.exists() else ""

    def start(self, **popen_options):
        earlier = len(self.log)
        arguments = [*self.command, "serve", "--port", str(self.port), "--database", self.database]
        with self.log_path.open("a") as log:
            environment = clean_environment(**self.settings)
            self.process = subprocess.Popen(
                arguments, stdout=log, stderr=log, env=environment, cwd=self.log_path.parent, **popen_options
            )

        def announced():
            assert self.process.poll() is None, f"the server stopped:\n{self.log[earlier:]}"
            return re.search(r"on http://127\.0\.0\.1:(\d+) ", self.log[earlier:])

        self.port = int(wait_for(announced, "the server to start")[1])
        return self

    def stop(self, how=signal.SIGTERM):
        """Gives the exit code."""
        self.process.send_signal(how)
        return self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self, how=signal.SIGKILL):
        self.stop(how)
        return self.start()


@contextmanager
def server_thread(database, **settings):
    """Gives an HTTP client, whose `service` is the running `Service`. Patches in this process apply to it."""
    with serving(create_app(database=str(database), **settings)) as http:
        yield http


@contextmanager
def serving(cards, host=None):
    """Runs the application, or a host that has mounted it."""
    server = uvicorn.Server(
        uvicorn.Config(host or cards, log_config=None, access_log=False, ws="none", timeout_keep_alive=75)
    )
    wait_for_requests = server.shutdown

    async def shutdown(sockets=None):
        if cards.state.service:  # No signal reaches a thread.
            cards.state.service.wind_down()
        await wait_for_requests(sockets)

    server.shutdown = shutdown
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            wait_for(lambda: server.started, "the server to start")
            with http_client(url) as http:
                http.service = cards.state.service
                http.loop = server.servers[0].get_loop()
                yield http
        finally:
            server.should_exit = True
            thread.join(60)
