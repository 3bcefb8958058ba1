"""The steps that `init` prints, run in a shell with the real package managers.

It installs from the package registries, so `.ci/run` names this file and `dev.py test` does not.
"""

import json
import os
import re
import sys
import uuid

import pytest
import yaml

from tests.support.builders import chat
from tests.support.programs import run
from tests.support.server import review_link

PROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.11"\n'
PYTHON = {
    "shop.py": "",
    "tests/fixtures/system.txt": "You are a support agent.\nBe brief.",
    "tests/fixtures/request.json": json.dumps(chat("Hi")),
    "tests/test_shop.py": "def test_flaky():\n    assert False\n",
}
NODE = {
    "package.json": json.dumps(
        {"name": "bot", "scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3"}}
    ),
    "a.test.js": 'import { test, expect } from "vitest";\n'
    'test("prompt", () => expect("You are a judge.\\nBe kind.").toMatchSnapshot());',
    "__snapshots__/a.test.js.snap": "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html"
    '\n\nexports[`prompt 1`] = `\n"You are a judge.\nBe brief."\n`;\n',
}
EXTRA = '[project.optional-dependencies]\ntest = ["pytest"]\n'
GROUP = '[dependency-groups]\nqa = ["pytest"]\n'
POETRY = """
[tool.poetry]
package-mode = false
[tool.poetry.group.qa]
optional = true
dependencies = {pytest = "*"}
"""


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


# The files, and what makes the lock file.
KINDS = {
    "pip-on-gitlab": (PYTHON | {"pyproject.toml": PROJECT + EXTRA, ".gitlab-ci.yml": ""}, ""),
    "uv-in-a-folder": (
        under("services/bot", PYTHON | {"pyproject.toml": PROJECT + GROUP}),
        "pip install -q uv && cd services/bot && uv lock",
    ),
    "poetry-on-gitea": (
        PYTHON | {"pyproject.toml": PROJECT + POETRY, ".gitea/workflows/other.yml": ""},
        "",
    ),
    "npm": (NODE, "npm install --package-lock-only"),
    "pnpm-workspace": (
        under("apps/bot", NODE)
        | {
            "package.json": "{}",
            "pnpm-workspace.yaml": "packages: [apps/*]\nallowBuilds: {esbuild: false}\n",
        },
        "npx --yes pnpm install --lockfile-only",
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_printed_steps_install_test_and_upload(repository, server, tmp_path, kind):
    files, lock = KINDS[kind]
    run([sys.executable, "-m", "venv", tmp_path / "python"], tmp_path, {})
    # Like a runner's, this PATH has no promptreview and no pytest.
    others = (each for each in os.get_exec_path() if not each.startswith(sys.prefix))
    variables = server.create_project(uuid.uuid4().hex) | {
        "PATH": os.pathsep.join([str(tmp_path / "python/bin"), *others]),
        "PYTHONPATH": "",
        "CI": "true",
        "POETRY_VIRTUALENVS_IN_PROJECT": "true",
    }

    def shell(script, folder="."):
        return run(["bash", "-ec", script], repository.root / folder, variables)

    repository.write(files | {".gitignore": "node_modules\n.venv\n*.egg-info\n__pycache__\n"})
    assert (locked := shell(lock)).returncode == 0, locked.stderr
    repository.commit()
    said = repository.promptreview("init").stdout
    repository.commit()
    workflow = yaml.safe_load(re.search(r"put this in .*:\n(?s:(.*?))\n\n[A-Z]", said)[1])
    if "jobs" in workflow:
        steps = [each for each in workflow["jobs"]["replay"]["steps"] if "run" in each]
        *installs, tests, upload = (
            shell(it["run"], it.get("working-directory", ".")) for it in steps
        )
        assert [each.stderr for each in installs if each.returncode] == []
    else:
        lines = workflow[".promptreview"]["before_script"] + workflow["replay fixtures"]["script"]
        tests = upload = shell("\n".join(lines))
    assert "1 failed" in tests.stdout, tests.stderr
    assert tests.returncode == 1
    if "pyproject.toml" in str(files):
        # The test that failed holds no fixture.
        server.admin().accept_baseline(review_link(upload))
        assert "badge passed" in server.admin().get(review_link(upload)).text
    else:
        assert "Review: " in upload.stdout, upload.stderr
        assert '"brief" → "kind"' in shell("promptreview diff").stdout
