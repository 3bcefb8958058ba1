"""Three ways to run a program, cheapest first. Each returns a `subprocess.CompletedProcess`."""

import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from unittest import mock

from promptreview.cli import main

# They import none of the product's code and start no program but git, so they leave no traces.
_READ_FILES_ONLY = ("diff", "init", "pull", "status", "upload")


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
        job = {
            "arguments": [str(each) for each in arguments],
            "cwd": str(cwd or Path.cwd()),
            "environment": environment(variables),
            "outputs": [out.name, errors.name],
        }
        print(json.dumps(job), file=warm_python().stdin, flush=True)
        status = int(warm_python().stdout.readline())
        return subprocess.CompletedProcess(arguments, status, out.read(), errors.read())


@cache
def warm_python():
    command = [sys.executable, Path(__file__).with_name("warm_python.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, env=environment({}), text=True, **pipes)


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
