"""A real git repository, and the real command run inside it."""

import shutil
from pathlib import Path

from tests.support.programs import promptreview, python, run

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples" / "assistant"
AUTHOR = "[user]\nname = test\nemail = test@example.com\n"
UNUSED_PLUGINS = "anyio cacheprovider django hypothesispytest langsmith_plugin respx schemathesis"
# Loading these, and rewriting the asserts of the others, would take longer than the tests.
QUICK_PYTEST = " ".join(["--assert=plain", *(f"-pno:{name}" for name in UNUSED_PLUGINS.split())])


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
        return promptreview(*arguments, cwd=self.root, **self._with(variables))

    def python(self, *arguments, **variables):
        return python(arguments, self.root, self._with(variables))

    def pytest(self, *arguments, **variables):
        return self.python("-m", "pytest", *arguments, **variables)

    def _with(self, variables):
        """These also reach a pytest that xdist, `audit` or `rerecord` starts."""
        # With a folder of its own, pytest does not spend its time deleting old ones.
        quick = {"PYTEST_ADDOPTS": QUICK_PYTEST, "PYTEST_DEBUG_TEMPROOT": str(self.root.parent)}
        return quick | self.variables | variables
