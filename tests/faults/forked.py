"""`cardtable` in a process of its own, forked from one that has done the imports: most of a start's cost."""

import multiprocessing
import os
import re
import signal
import sys
from importlib import import_module
from tempfile import NamedTemporaryFile

from cardtable.cli import main
from tests.support.needs import wait_for
from tests.support.servers import ServerProcess, clean_environment

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "tests.faults.warm"])


def _run(arguments, log_path, environment, constants, disk):
    if disk:
        disk.enter()
    log = os.open(log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.environ.clear()
    os.environ.update(environment)
    for name, value in constants.items():
        module_name, _, constant = name.rpartition(".")
        module = import_module(f"cardtable.{module_name}")
        assert hasattr(module, constant)
        setattr(module, constant, value)
    sys.argv = ["cardtable", *arguments]
    main()


class Forked:
    """The part of `Popen` that `ServerProcess` uses."""

    def __init__(self, arguments, log_path, environment, constants=(), disk=None):
        self._process = _CONTEXT.Process(
            target=_run, args=(arguments, log_path, environment, dict(constants), disk), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self, seconds):
        self._process.join(seconds)
        assert self.poll() is not None, "the process did not end"
        return self.poll()


def cardtable(*arguments, disk=None):
    """The exit code, and all that was printed."""
    with NamedTemporaryFile("r") as output:
        process = Forked(arguments, output.name, clean_environment(), disk=disk)
        try:
            return process.wait(60), output.read()
        finally:
            process.send_signal(signal.SIGKILL)


class ForkedServer(ServerProcess):
    """`constants`, such as `{"runtime.writer.MOST_WAITING": 2}`, bring a far bound within a test's reach."""

    def __init__(self, database, log_path, constants=(), disk=None, **settings):
        super().__init__(database, log_path, **settings)
        self._constants = constants
        self._disk = disk

    def start(self):
        earlier = len(self.log)
        arguments = ["serve", "--port", str(self.port), "--database", self.database]
        self.process = Forked(
            arguments, self.log_path, clean_environment(**self.settings), self._constants, self._disk
        )

        def port():
            assert self.process.poll() is None, self.log[earlier:]
            return re.search(r"127\.0\.0\.1:(\d+) \(pages", self.log[earlier:])

        self.port = int(wait_for(port, "the server to start")[1])
        return self
