"""Three ways to run a program, cheapest first. Each returns a `subprocess.CompletedProcess`."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from unittest import mock

from promptreview.cli import main

# They import none of the product's code and start no program but git, so they leave no traces.
_READ_FILES_ONLY = ("diff", "init", "pull", "status", "upload")
_WARM_PYTHON = [sys.executable, Path(__file__).with_name("warm_python.py")]


def promptreview(*arguments, cwd=None, **variables):
    arguments = [str(each) for each in arguments]
    if arguments[0] in _READ_FILES_ONLY:
        return in_this_process(arguments, cwd, variables)
    return python(["-m", "promptreview", *arguments], cwd, variables)


def in_this_process(arguments, cwd, variables):
    out, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        chdir(cwd or "."),
        mock.patch.dict(os.environ, environment(variables), clear=True),
        redirect_stdout(out),
        redirect_stderr(errors),
    ):
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
    said = (stream.buffer.getvalue().decode() for stream in (out, errors))
    return subprocess.CompletedProcess(arguments, status, *said)


def python(arguments, cwd, variables):
    """`python SCRIPT`, `python -m MODULE` or `python -c CODE`, forked from `warm_python.py`."""
    if not hasattr(os, "fork"):
        return run([sys.executable, *arguments], cwd, variables)
    with NamedTemporaryFile("r") as out, NamedTemporaryFile("r") as errors:
        status = _ask(warm_python(), _job(arguments, cwd, variables, [out.name, errors.name]))
        return subprocess.CompletedProcess(arguments, status, out.read(), errors.read())


class Fork:
    """Like `python`, for a program that goes on running. It has a few of `Popen`'s methods."""

    def __init__(self, arguments, cwd, variables, outputs):
        self._parent, self.returncode = warm_python(), None
        job = _job(arguments, cwd, variables, outputs)
        self.pid = _ask(self._parent, job | {"background": True})

    def poll(self):
        if self.returncode is None:
            self.returncode = _ask(self._parent, {"poll": self.pid})
        return self.returncode

    def kill(self):
        if self.returncode is None:
            os.kill(self.pid, signal.SIGKILL)

    def wait(self):
        while self.poll() is None:
            time.sleep(0.01)


def _job(arguments, cwd, variables, outputs):
    return {
        "arguments": [str(each) for each in arguments],
        "cwd": str(cwd or Path.cwd()),
        "environment": environment(variables),
        "outputs": [str(each) for each in outputs],
    }


def _ask(warm, job):
    print(json.dumps(job), file=warm.stdin, flush=True)
    return json.loads(warm.stdout.readline())


@cache
def warm_python():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(_WARM_PYTHON, env=environment({}), text=True, **pipes)


@contextmanager
def relayed_python(folder):
    """A command that the product can start in place of `python`. See `relay.py`."""
    pipes = {}
    for stream, name in (("stdin", "jobs"), ("stdout", "answers")):
        os.mkfifo(folder / name)
        # Open at both ends, so that the pipe outlasts each relay.
        pipes[stream] = os.open(folder / name, os.O_RDWR)
    with subprocess.Popen(_WARM_PYTHON, env=environment({}), **pipes) as warm:
        for pipe in pipes.values():
            os.close(pipe)
        try:
            yield (sys.executable, "-IS", Path(__file__).with_name("relay.py"), folder)
        finally:
            warm.kill()


def run(command, cwd, variables):
    """A process that starts from nothing."""
    return subprocess.run(
        command, cwd=cwd, env=environment(variables), capture_output=True, text=True, timeout=300
    )


def environment(variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name != "DJANGO_SETTINGS_MODULE" and not name.startswith("PYTEST_")
    }
    return inherited | {"PYTHONDONTWRITEBYTECODE": "1"} | variables
