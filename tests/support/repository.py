"""A real git repository, and the real command run inside it."""

import shutil
from pathlib import Path

from tests.support.programs import promptreview, python, run

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "assistant"
AUTHOR = "[user]\nname = test\nemail = test@example.com\n"
SLOW_PLUGINS = ("django", "schemathesis", "hypothesispytest", "cacheprovider", "langsmith_plugin")


class Repository:
    def __init__(self, root):
        self.root, self.variables = root, {}
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")
        with (root / ".git/config").open("a") as config:
            config.write(AUTHOR)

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
        return python(arguments, self.root, self.variables | variables)

    def pytest(self, *arguments, **variables):
        # Rewriting the plugins' asserts would take longer than the tests.
        quick = ("--assert=plain", *(f"-pno:{name}" for name in SLOW_PLUGINS))
        return self.python("-m", "pytest", *quick, *arguments, **variables)
