"""A Python that has done its imports, and forks once for each program that it is asked to run.

A test of recording needs a process of its own, since it imports the product under test. A fork
gives one in a few milliseconds, where starting Python and importing pytest takes half a second.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import signal
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

LIBRARIES = ("pytest", "pdb", "unittest.mock", "asyncio", "vcr", "syrupy", "xdist.plugin")
# They need no settings, and make up half of the time that `manage` takes to start.
LIBRARIES += ("django.db.models", "django.forms", "django.test", "pydantic.main", "requests")
LIBRARIES += ("django.db.migrations.executor", "django.contrib.auth.hashers", "waitress")
TIME_LIMIT = 300


def with_a_large_stack(function, *arguments):
    """CPython keeps frames in 16 kB blocks, and maps and unmaps one whenever calls cross its edge.

    In Django's deep calls that takes a fifth of the time. One huge frame gets a 2 MB block, and
    leaves half of it for the frames that follow.
    """
    return function(*arguments)


with_a_large_stack.__code__ = with_a_large_stack.__code__.replace(co_stacksize=2**17)


def import_everything():
    gc.set_threshold(50_000)
    for name in LIBRARIES:
        import_module(name)
    for module in pkgutil.walk_packages(import_module("promptreview").__path__, "promptreview."):
        if not module.name.startswith(("promptreview.site.", "promptreview.__main__")):
            import_module(module.name)
    # Or each fork would copy all of it, when its garbage is collected.
    gc.freeze()


def wait_for_a_job():
    """Returns only in a fork. The parent answers each line with its fork's exit status.

    A job in the `background` is answered with its process id, and `poll` asks for its status.
    """
    for line in sys.stdin:
        job = json.loads(line)
        if "poll" in job:
            ended, result = os.waitpid(job["poll"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(result) if ended else None
        elif not (child := os.fork()):
            return job
        elif job.get("background"):
            answer = child
        else:
            answer = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        print(json.dumps(answer), flush=True)
    sys.exit()


def run_as_python_would(arguments, cwd, environment, outputs, background=False):
    if not background:
        signal.alarm(TIME_LIMIT)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in enumerate([os.devnull, *outputs]):
        os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), number)
    first, *rest = arguments
    sys.path.insert(0, cwd)
    if first == "-m":
        sys.argv = rest
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    elif first == "-c":
        sys.argv = ["-c", *rest[1:]]
        exec(rest[0], {"__name__": "__main__"})
    else:
        sys.argv, sys.path[0] = arguments, str(Path(first).resolve().parent)
        runpy.run_path(first, run_name="__main__")


def exit_at_once():
    """Freeing every module would take longer than most of the programs."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    del sys.path[0]  # This folder has modules with common names.
    status = 1
    atexit.register(exit_at_once)  # First, so that it runs last.
    import_everything()
    try:
        with_a_large_stack(partial(run_as_python_would, **wait_for_a_job()))
        status = 0
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(bool(stop.code))
        raise
