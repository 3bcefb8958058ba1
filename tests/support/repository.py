"""A real git repository, and the real command run inside it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "assistant"


def promptreview(*arguments, cwd=None, **variables):
    return run([sys.executable, "-m", "promptreview", *map(str, arguments)], cwd, variables)


def run(command, cwd, variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name != "DJANGO_SETTINGS_MODULE" and not name.startswith("PYTEST_")
    }
    environment = inherited | {"PYTHONDONTWRITEBYTECODE": "1"} | variables
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300
    )


class Repository:
    def __init__(self, root):
        self.root, self.variables = root, {}
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "user.name", "test")
        self.git("config", "user.email", "test@example.com")

    def git(self, *arguments):
        done = run(["git", *arguments], self.root, {})
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def copy_example(self):
        shutil.copytree(
            EXAMPLE,
            self.root,
            dirs_exist_ok=True,
            ignore=shutil.ignore_patterns(".promptreview", "__pycache__"),
        )
        return self

    def write(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write({path: self.read(path).replace(old, new)})

    def commit(self, files=None, message="change"):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def promptreview(self, *arguments, **variables):
        return promptreview(*arguments, cwd=self.root, **self.variables | variables)

    def python(self, *arguments, **variables):
        return run([sys.executable, *arguments], self.root, self.variables | variables)

    def pytest(self, *arguments, **variables):
        slow_plugins = (
            f"-pno:{name}"
            for name in (
                "django",
                "schemathesis",
                "hypothesispytest",
                "cacheprovider",
                "langsmith_plugin",
            )
        )
        return self.python("-m", "pytest", *slow_plugins, *arguments, **variables)
