"""Which test runner a repository uses, and how CI installs and starts it."""

import json
import os
import re
import shlex
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from promptreview.charsets import to_text


class Runner(NamedTuple):
    name: str
    install: str
    command: str
    # Where the commands run.
    folder: Path
    # The Debian packages that a Python Docker image needs to run it.
    packages: str = ""
    # How to add a package to the environment of the tests, and to start a program in it.
    add: str = "pip install"
    within: str = ""


# The second run writes the snapshots that differ, for `upload` to send. The job still fails.
VITEST = "npx vitest run || (npx vitest run --update; exit 1)"
JEST = "npx jest --ci || (npx jest --updateSnapshot; exit 1)"
NODE_RUNNERS = {"Vitest": VITEST, "Jest": JEST}

_BUNDLE = "gem install bundler && bundle install"
# Its name, how to install, how to test, and the Debian package.
_BY_FILE = {
    "go.mod": ("go test", "go mod download", "go test ./...", "golang"),
    "Cargo.toml": ("cargo test", "cargo fetch", "cargo test", "cargo"),
    ".rspec": ("RSpec", _BUNDLE, "bundle exec rspec", "ruby-dev"),
    "Gemfile": ("Rake", _BUNDLE, "bundle exec rake test", "ruby-dev"),
}
# How to install, how to run the test script, and what then updates snapshots.
_BY_NODE_LOCK = {
    "pnpm-lock.yaml": ("npx --yes pnpm install --frozen-lockfile", "npx --yes pnpm test", "-u"),
    "yarn.lock": ("npx --yes corepack yarn install", "npx --yes corepack yarn test", "-u"),
    "package-lock.json": ("npm ci", "npm test", "-- -u"),
    "": ("npm install", "npm test", "-- -u"),
}
_PYTHON_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini")
_REQUIREMENTS = re.compile(r"((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt")


def runner_of(top: Path, root: Path, paths: Collection[str], recordings: Collection[str]) -> Runner:
    """If there are several, the one whose project file is nearest to the recordings."""
    found = [(path, runner) for path in paths if (runner := _named_by(path, root, top))]

    def nearness(each: tuple[str, Runner]) -> tuple[int, int, bool]:
        folder = each[0][: each[0].rfind("/") + 1]
        below = [path for path in recordings if path.startswith(folder)]
        return (
            len(below),
            len(folder) if below else -len(folder),
            (each[1].name in NODE_RUNNERS) == any(path.endswith(".snap") for path in below),
        )

    if found:
        return max(found, key=nearness)[1]
    if any(path.endswith(".py") for path in paths):
        return _pytest(root, top)
    return Runner("your test runner", "INSTALL-YOUR-DEPENDENCIES", "RUN-YOUR-TESTS", root)


def _named_by(path: str, root: Path, top: Path) -> Runner | None:
    file = root / path
    if file.name == "package.json":
        return _node(file.parent, top)
    # A list in tests/ or docs/ belongs to the project above it.
    is_list = _REQUIREMENTS.fullmatch(file.name) and not re.search(r"\b(tests?|docs?)/", path)
    if file.name in _PYTHON_FILES or is_list:
        return _pytest(file.parent, top)
    if file.name not in _BY_FILE:
        return None
    name, install, command, packages = _BY_FILE[file.name]
    return Runner(name, install, command, file.parent, packages)


def _lock_file(folder: Path, top: Path, names: Collection[str]) -> Path | None:
    """A member of a workspace shares the one above it."""
    folders = (each for each in (folder, *folder.parents) if each.is_relative_to(top))
    return next(
        (each / name for each in folders for name in names if (each / name).is_file()), None
    )


def _in_folder(command: str, there: Path, here: Path) -> str:
    if there == here:
        return command
    return f"(cd {shlex.quote(Path(os.path.relpath(there, here)).as_posix())} && {command})"


def _node(folder: Path, top: Path) -> Runner | None:
    text = _text(folder / "package.json")
    name = next((each for each in NODE_RUNNERS if re.search(rf'"{each}[" ]', text, re.I)), None)
    if name is None:
        return None
    lock = _lock_file(folder, top, _BY_NODE_LOCK)
    install, test, update = _BY_NODE_LOCK[lock.name if lock else ""]
    try:
        script = str(json.loads(text)["scripts"]["test"])
    except (ValueError, LookupError, TypeError):
        script = ""
    # The flag goes to the script's last command.
    is_own = name.lower() in script.rpartition("&&")[2]
    command = f"{test} || ({test} {update}; exit 1)" if is_own else NODE_RUNNERS[name]
    install = _in_folder(install, lock.parent if lock else folder, folder)
    return Runner(name, install, command, folder, "npm")


def _pytest(folder: Path, top: Path) -> Runner:
    lock = _lock_file(folder, top, ("uv.lock", "poetry.lock"))
    homes = [folder, lock.parent] if lock else [folder]
    home = next((each for each in homes if "pytest" in _text(each / "pyproject.toml")), folder)
    try:
        project = tomllib.loads(_text(home / "pyproject.toml"))
    except ValueError:
        project = {}
    extra, group = (next(_with_pytest(each), "") for each in (_extras(project), _groups(project)))
    add, within = "pip install", ""
    if lock and lock.name == "uv.lock":
        flags = f" --group {group}" if group else f" --extra {extra}" if extra else ""
        install = f"pip install uv && uv sync --locked{' --all-packages' * (home != folder)}{flags}"
        add, within = "uv pip install", "uv run --no-sync "
    elif lock or "poetry" in project.get("tool", {}):
        flags = f" --with {group}" if group else f" --extras {extra}" if extra else ""
        install = f"pip install poetry && poetry install{flags}"
        add, within = "poetry run pip install", "poetry run "
    else:
        install = _with_pip(folder, project, extra, group)
    install = _in_folder(install, home, folder)
    listed = "\n".join(map(_text, _requirements(folder)))
    declared = listed + "".join(_text(each / name) for each in homes for name in _PYTHON_FILES)
    has_recording = bool(re.search("pytest[-_]recording", declared))
    if not (extra or group or re.search("(?m)^pytest", listed)):
        install += f" && {add} pytest{'-recording' * has_recording}"
    # That flag is pytest-recording's, and pytest refuses it without that plugin.
    command = f"pytest{' --block-network' * has_recording}"
    if re.search(r"(?m)^test\s*:(?!=)", _text(folder / "Makefile")):
        command = "make test"
    return Runner("pytest", install, within + command, folder, add=add, within=within)


def _with_pip(folder: Path, project: dict[str, Any], extra: str, group: str) -> str:
    wanted = [f"-r {file.relative_to(folder).as_posix()}" for file in _requirements(folder)]
    if "project" in project or (folder / "setup.py").is_file():
        wanted.append(f'-e ".[{extra}]"' if extra else "-e .")
    if group and not extra:
        # pip knows groups since 25.1.
        return f"pip install --upgrade pip && pip install {' '.join([*wanted, '--group', group])}"
    return f"pip install {' '.join(wanted or ['--upgrade pip'])}"


def _requirements(folder: Path) -> list[Path]:
    files = (file for pattern in ("*.txt", "test*/*.txt") for file in folder.glob(pattern))
    return sorted(file for file in files if _REQUIREMENTS.fullmatch(file.name))


def _extras(project: dict[str, Any]) -> dict[str, Any]:
    of_poetry = project.get("tool", {}).get("poetry", {}).get("extras", {})
    return dict(project.get("project", {}).get("optional-dependencies", of_poetry))


def _groups(project: dict[str, Any]) -> dict[str, Any]:
    of_poetry = project.get("tool", {}).get("poetry", {}).get("group", {})
    return {**project.get("dependency-groups", {}), **of_poetry}


def _with_pytest(lists: dict[str, Any]) -> Iterator[str]:
    """Those named for tests first, since "dev" and "all" bring more than is needed."""
    names = sorted(lists, key=lambda name: "test" not in name)
    return (shlex.quote(name) for name in names if "pytest" in str(lists[name]))


def _text(file: Path) -> str:
    return to_text(file.read_bytes(), errors="replace") if file.is_file() else ""
