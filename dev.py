#!/usr/bin/env python3
"""Build `.venv` if it is missing or out of date, then run the demo or the tests in it.

python3 dev.py demo [--port N]
python3 dev.py test [PYTEST ARGUMENTS]
python3 dev.py frameworks    adds the SDKs and frameworks that some tests skip without
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# One more than there are cores, because tests also wait for servers and browsers.
WORKERS = min((os.cpu_count() or 1) + 1, 6)
BY_FILE = ["--dist=loadfile", "--no-loadscope-reorder"]
# For each command: the extras that it needs, and what it runs.
COMMANDS = {
    "demo": ("server", ["promptreview", "demo"]),
    "test": ("server,postgres,dev", ["pytest", f"--numprocesses={WORKERS}", *BY_FILE]),
    "frameworks": ("frameworks", ["pip", "check"]),
}


def install(extras: str) -> None:
    """Only what the extras need, each in the version that requirements.txt names."""
    requirements = (ROOT / "requirements.txt").read_text()
    stamp = ENVIRONMENT / f"installed-{extras}"
    wanted = (ROOT / "pyproject.toml").read_text() + requirements
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing into {ENVIRONMENT} …", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pins = ENVIRONMENT / "pins.txt"
    pins.write_text("\n".join(line for line in requirements.splitlines() if "==" in line))
    pip_install = [str(PYTHON), "-m", "pip", "install", "-q", "-c", str(pins)]
    subprocess.run([*pip_install, "-e", f".[{extras}]"], cwd=ROOT, check=True)
    stamp.write_text(wanted)


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        print(__doc__, file=sys.stderr)
        return 2
    extras, module = COMMANDS[sys.argv[1]]
    install(extras)
    # As an install would. With PYTHONDONTWRITEBYTECODE, each command in a test compiles anew.
    compileall = [str(PYTHON), "-m", "compileall", "-q", "promptreview", "fixtures_app"]
    subprocess.run(compileall, cwd=ROOT, check=True)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [str(PYTHON), "-m", *module, *sys.argv[2:]]
    os.chdir(ROOT)
    if os.name != "nt":
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main())
