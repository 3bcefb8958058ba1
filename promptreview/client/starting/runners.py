"""Which test runner a repository uses, and how CI installs and starts it."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from promptreview.charsets import to_text


class Runner(NamedTuple):
    name: str
    install: str
    command: str
    # The Debian packages that a Python Docker image needs to run it.
    packages: str = ""


# The second run writes the snapshots that differ, for `upload` to send. The job still fails.
VITEST = "npx vitest run || (npx vitest run --update; exit 1)"
JEST = "npx jest --ci || (npx jest --updateSnapshot; exit 1)"

_UNKNOWN = Runner("your test runner", "INSTALL-YOUR-DEPENDENCIES", "RUN-YOUR-TESTS")
_BY_FILE = {
    "go.mod": Runner("go test", "go mod download", "go test ./...", "golang"),
    "Cargo.toml": Runner("cargo test", "cargo fetch", "cargo test", "cargo"),
    ".rspec": Runner(
        "RSpec", "gem install bundler && bundle install", "bundle exec rspec", "ruby-dev"
    ),
    "Gemfile": Runner(
        "Rake", "gem install bundler && bundle install", "bundle exec rake test", "ruby-dev"
    ),
}
_NODE_INSTALLS = {
    "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
    "yarn.lock": "npx --yes corepack yarn install",
    "package-lock.json": "npm ci",
}
_PYTHON_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py")


def runner_of(root: Path, paths: Collection[str], recordings: Collection[str]) -> Runner:
    """If there are several, the one whose project file is nearest to the recordings."""
    found = [(path, runner) for path in paths if (runner := _named_by(path, root, paths))]

    def nearness(each: tuple[str, Runner]) -> tuple[int, int, bool]:
        folder = each[0][: each[0].rfind("/") + 1]
        below = [path for path in recordings if path.startswith(folder)]
        is_node = each[1].packages == "npm"
        return (
            len(below),
            len(folder) if below else -len(folder),
            is_node == any(path.endswith(".snap") for path in below),
        )

    return max(found, key=nearness)[1] if found else _UNKNOWN


def _named_by(path: str, root: Path, paths: Collection[str]) -> Runner | None:
    name = path.rpartition("/")[2]
    if name == "package.json":
        return _node(_text(root / path), paths)
    if name in _PYTHON_FILES or _is_requirements(name):
        return _pytest(root, paths)
    return _BY_FILE.get(name)


def _node(package: str, paths: Collection[str]) -> Runner | None:
    install = next((how for lock, how in _NODE_INSTALLS.items() if lock in paths), "npm install")
    for name, command in (("Vitest", VITEST), ("Jest", JEST)):
        if f'"{name.lower()}"' in package:
            return Runner(name, install, command, "npm")
    return None


def _pytest(root: Path, paths: Collection[str]) -> Runner:
    lists = sorted(filter(_is_requirements, paths))
    declared = "".join(_text(root / name) for name in (*lists, *_PYTHON_FILES))
    if "uv.lock" in paths:
        install = "pip install uv && uv export --no-hashes > /tmp/pins && pip install -r /tmp/pins"
    else:
        install = "pip install " + (" ".join(f"-r {name}" for name in lists) or "-e .")
    # The flag is pytest-recording's, and pytest refuses it without that plugin.
    has_recording = "pytest-recording" in declared.lower().replace("_", "-")
    if not lists and "uv.lock" not in paths:
        install += " pytest-recording" if has_recording else " pytest"
    flag = " --block-network" if has_recording else ""
    return Runner("pytest", install, f"pytest{flag} --junit-xml=report.xml")


def _is_requirements(path: str) -> bool:
    return bool(re.fullmatch(r"((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt", path))


def _text(file: Path) -> str:
    return to_text(file.read_bytes(), errors="replace") if file.is_file() else ""
