"""The recipe for Jest and Vitest, with the real runners."""

import json
import shutil

import pytest

from promptreview.client.starting.runners import JEST, VITEST
from tests.support.programs import run
from tests.support.repository import ROOT
from tests.support.server import review_link

pytestmark = pytest.mark.skipif(not shutil.which("npm"), reason="Node.js is not installed")

PROMPT = (
    'You are the agent of Café Nord.\n\nCall `refund` with ${sum} and "why",\nC:\\new. Be brief.\n'
)
TESTS = f"""
const prompt = {json.dumps(PROMPT)};
test("the `system` prompt", () => expect(prompt).toMatchSnapshot());
test("request", () => {{
  const messages = [{{ role: "system", content: prompt }}, {{ role: "user", content: "Hi" }}];
  expect({{ id: "a1", seed: undefined, messages }}).toMatchSnapshot({{ id: expect.any(String) }});
}});
"""


@pytest.fixture(scope="module")
def packages(pytestconfig):
    """Kept between runs of the tests, since npm takes a quarter of a minute."""
    folder = pytestconfig.cache.mkdir("node")
    (folder / "package.json").write_text("{}")
    if not (folder / "installed").exists():
        install = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"]
        done = run([*install, "jest@30", "vitest@3"], folder, {})
        assert done.returncode == 0, done.stderr
        (folder / "installed").touch()
    return folder / "node_modules"


@pytest.mark.parametrize("recipe", [JEST, VITEST], ids=["Jest", "Vitest"])
def test_a_failed_snapshot_test_yields_a_diff_to_review(
    connected, accept, session, packages, recipe
):
    def tests():
        return run(["sh", "-c", recipe], connected.root, {"CI": "true"}).returncode

    assert recipe in (ROOT / "docs/start.md").read_text()
    (connected.root / "node_modules").symlink_to(packages)
    connected.write(
        {
            ".gitignore": "node_modules",
            "package.json": '{"jest": {"transform": {}}}',  # Loading Babel takes a second.
            "vitest.config.mjs": "export default { test: { globals: true } };",
            "prompt.test.js": TESTS,
        }
    )
    tests()
    accept()
    connected.edit("prompt.test.js", "Be brief", "Be kind")
    connected.commit()
    assert tests() == 1

    (fixture,) = json.loads(connected.promptreview("diff", "--json").stdout)["fixtures"]
    edits = {f["where"]: f["offset"] for f in fixture["findings"] if f["kind"] == "text_changed"}
    places = ("request 1, message 1 (system)", "the `system` prompt 1")
    assert edits == dict.fromkeys(places, PROMPT.index("brief"))

    uploaded = connected.promptreview("upload")
    assert uploaded.returncode == 1
    session.decide_all(review_link(uploaded))
    connected.git("restore", ".")
    assert connected.promptreview("pull").returncode == 0
    connected.commit()
    assert tests() == 0
    assert connected.promptreview("upload").returncode == 0
