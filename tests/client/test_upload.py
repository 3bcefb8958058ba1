import json
import shutil
import subprocess
import sys
import threading
from xml.etree import ElementTree

import pytest

from promptreview.client import api
from tests.support.builders import SECRET, asking
from tests.support.certificates import Authority
from tests.support.programs import promptreview, run
from tests.support.server import review_link, wait_for
from tests.support.standin import StandIn

ODD_NAMES = {
    "fixtures/test_a[x y].txt": "one",
    "fixtures/注文 ü.txt": "two",
    "fixtures/*'\".txt": "three",
}


def contents_sent(server):
    requests = server.log.count("POST /api/v1/frames")
    assert requests, "not even the baseline's contents went this way"
    return requests


def test_a_changed_work_tree_is_proposed_approved_pulled_and_green(accept, session, server):
    repository = accept(ODD_NAMES | {"fixtures/gone.txt": "x"})
    sent = contents_sent(server)
    assert repository.promptreview("upload").returncode == 0
    assert contents_sent(server) == sent
    edited = {path: f"{text}\r\n" for path, text in ODD_NAMES.items()} | {
        "fixtures/new/b.bin": b"\xff\0"
    }
    repository.write(edited)
    repository.git("add", "fixtures/new")
    (repository.root / "fixtures/gone.txt").unlink()
    proposed = repository.promptreview("upload")
    assert proposed.returncode == 1
    assert "differs at char 3 of 5 (recorded 3)" in proposed.stdout
    session.decide_all(review_link(proposed))
    repository.git("stash", "--include-untracked")
    head = repository.git("rev-parse", "HEAD")
    assert (
        "approved: run `promptreview pull` and commit" in repository.promptreview("status").stdout
    )
    assert repository.promptreview("pull").returncode == 0
    assert repository.git("rev-parse", "HEAD") == head
    assert repository.git("diff", "--cached") == ""
    repository.commit()
    assert (repository.root / "fixtures/new/b.bin").read_bytes() == b"\xff\0"
    assert (
        repository.promptreview("upload").returncode
        == repository.promptreview("status").returncode
        == 0
    )


def test_a_rejection_fails_the_build_and_ci_prints_the_reason(accept, session, tmp_path):
    repository = accept({"fixtures/a.txt": "one"})
    repository.commit({"fixtures/a.txt": "@octocat ``` two"})
    assert repository.promptreview("upload", "--exit-zero-on-pending").returncode == 0
    session.decide_all(review_link(repository.promptreview("upload")), "reject")
    done = repository.promptreview(
        "upload",
        "--exit-zero-on-pending",
        "--junit-out",
        tmp_path / "out.xml",
        GITHUB_STEP_SUMMARY=str(tmp_path / "summary"),
    )
    assert done.returncode == 1
    assert "rejected by admin in topic, fixtures/a.txt: because" in done.stdout
    assert ElementTree.parse(tmp_path / "out.xml").getroot().get("failures") == "2"
    outside_the_fence, inside, end = (tmp_path / "summary").read_text().split("```")
    assert "@octocat" in inside
    assert "@" not in outside_the_fence + end


def test_wait_returns_with_the_decision(accept, session, server):
    repository = accept({"fixtures/a.txt": "one"})
    repository.commit({"fixtures/a.txt": "two"})
    link = review_link(repository.promptreview("upload"))

    def decide_while_it_waits():
        wait_for(lambda: f"GET /api/v1/runs/{link.split('/')[-2]} " in server.log)
        session.decide_all(link)

    threading.Thread(target=decide_while_it_waits).start()
    waited = repository.promptreview("upload", "--wait", "--timeout=60")
    assert waited.returncode == 0
    assert "Waiting for a decision" in waited.stdout


def test_pull_takes_the_newest_approval_names_the_other_and_spares_uncommitted_edits(
    accept, session
):
    repository = accept({"fixtures/a.txt": "one"})
    for text in ("two", "three"):
        repository.write({"fixtures/a.txt": text})
        session.decide_all(review_link(repository.promptreview("upload")))
    repository.write({"fixtures/a.txt": "mine"})
    refused = repository.promptreview("pull")
    assert refused.returncode == 1
    assert repository.read("fixtures/a.txt") == "mine"
    repository.git("restore", ".")
    assert (
        "passed over: fixtures/a.txt (an older approval" in repository.promptreview("pull").stdout
    )
    assert repository.read("fixtures/a.txt") == "three"


def test_a_secret_never_leaves_the_machine_and_a_false_alarm_is_waived(accept, session, server):
    repository = accept({"fixtures/a.txt": "one"})
    repository.commit(
        {"cassettes/b.yaml": asking(None, sent_headers={"authorization": [f"Bearer {SECRET}"]})}
    )
    sent = contents_sent(server)
    done = repository.promptreview("upload")
    assert done.returncode == 1
    assert contents_sent(server) == sent
    assert "failed:" in done.stdout
    assert SECRET[8:] not in done.stdout + done.stderr + repository.promptreview("audit").stdout
    fingerprint = done.stdout.split('add "')[1][:12]
    repository.commit({"promptreview.toml": f'allow_secrets = ["{fingerprint}"]'})
    session.decide_all(review_link(repository.promptreview("upload")))
    assert repository.promptreview("upload").returncode == 0


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_a_file_in_git_lfs_is_uploaded_as_its_content(connected, accept):
    connected.git("lfs", "install", "--local")
    connected.git("lfs", "track", "*.txt")
    repository = accept({"fixtures/a.txt": "one"})
    repository.commit({"fixtures/a.txt": "once"})
    repository.write({"fixtures/a.txt": repository.git("show", "HEAD:fixtures/a.txt") + "\n"})
    repository.git("update-index", "--assume-unchanged", "fixtures/a.txt")
    assert 'char 2: "one" → "once"' in repository.promptreview("upload").stdout


def test_where_git_converts_line_ends_the_approved_bytes_are_the_committed_ones(accept, session):
    repository = accept({"fixtures/a.txt": "one\n", ".gitattributes": "*.txt text eol=crlf"})
    repository.write({"fixtures/a.txt": "two\r\n"})
    session.decide_all(review_link(repository.promptreview("upload")))
    repository.commit()
    assert repository.promptreview("upload").returncode == 0


def test_a_shallow_clone_is_deepened_or_the_client_says_what_to_add(accept, tmp_path):
    repository = accept({"fixtures/a.txt": "one"})
    base = repository.git("rev-parse", "HEAD")
    repository.commit()
    repository.commit()
    for name in ("deepened", "cut off"):
        subprocess.run(
            ["git", "clone", "-q", "--depth=1", repository.root.as_uri(), tmp_path / name],
            check=True,
        )
    done = promptreview("upload", cwd=tmp_path / "deepened", **repository.variables)
    assert done.returncode == 0
    assert f"Compared with main at {base[:8]}" in done.stdout
    shutil.rmtree(repository.root)
    done = promptreview("upload", cwd=tmp_path / "cut off", **repository.variables)
    assert done.returncode == 2
    assert "fetch-depth: 0" in done.stderr


def test_junit_xml_from_any_runner_is_one_verdict(accept):
    repository = accept({"fixtures/a.txt": "one"})
    repository.write(
        {
            "r.xml": (
                '<testsuites><testsuite><testcase name="a"/><testcase name="b"><failure/>'
                "</testcase></testsuite></testsuites>"
            )
        }
    )
    done = repository.promptreview("upload", "--junit", "r.xml")
    assert done.returncode == 1
    assert "1 of 2 tests failed: b" in done.stdout


def test_a_report_in_which_every_test_is_skipped_does_not_pass(accept):
    repository = accept({"fixtures/a.txt": "one"})
    repository.write({"r.xml": '<testsuite><testcase name="a"><skipped/></testcase></testsuite>'})
    done = repository.promptreview("upload", "--junit", "r.xml")
    assert done.returncode == 1
    assert "Every test was skipped" in done.stdout


def test_a_skipped_test_holds_the_gate_and_upload_prints_what_is_owed(connected, accept):
    test = "import promptreview\ndef test_a(): promptreview.assert_prompt('Be brief.')\n"
    connected.write({"test_a.py": test})
    connected.pytest(CI="")
    repository = accept()
    repository.commit({"test_a.py": f"{test}import pytest\npytestmark = pytest.mark.skip"})
    repository.pytest()
    done = repository.promptreview("upload")
    run = json.loads(repository.promptreview("status", "--json").stdout)
    (owed,) = (each for each in run["obligations"] if not each["met"])
    assert done.returncode == 1
    assert (owed["outcome"], owed["paths"]) == ("skipped", ["fixtures/test_a/test_a.json"])
    assert owed["reasons"][0] in done.stdout


def test_on_another_ci_system_only_a_higher_attempt_replaces_a_failure(accept):
    repository = accept({"fixtures/a.txt": "one"})
    repository.write({"r.xml": '<testsuite><testcase name="a"><failure/></testcase></testsuite>'})
    repository.promptreview("upload", "--junit", "r.xml")
    repository.edit("r.xml", "<failure/>", "")
    merged = repository.promptreview("upload", "--junit", "r.xml")
    assert merged.returncode == 1
    assert "--attempt" in merged.stdout
    assert repository.promptreview("upload", "--junit", "r.xml", "--attempt=2").returncode == 0
    assert "'0' is not" in repository.promptreview("upload", "--attempt=0").stderr


def test_an_unreachable_server_is_exit_2_unless_report_only_is_asked_for(repository):
    repository.commit({"fixtures/a.txt": "one"})
    with StandIn() as proxy:
        proxy.answer = lambda _: (502, b"Bad Gateway", {"Retry-After": 0})
        repository.variables = {"PROMPTREVIEW_URL": proxy.url, "PROMPTREVIEW_TOKEN": "t"}
        assert [
            repository.promptreview("upload", *flag).returncode for flag in ([], ["--report-only"])
        ] == [2, 0]
        proxy.answer = lambda _: (200, {"looks": "fine"})
        assert repository.promptreview("upload").returncode == 2


def test_a_cut_connection_is_retried_and_a_redirect_is_not_followed(monkeypatch):
    monkeypatch.setattr(api, "_PAUSES", (0, 0))
    with StandIn() as flaky:
        answers = iter(
            [
                None,
                (503, {}),
                (200, {"ok": True}, {"Promptreview-Version": "99.0.0"}),
                (302, b"", {"Location": f"{flaky.url}/elsewhere"}),
            ]
        )
        flaky.answer = lambda _: next(answers)
        assert api.Server(flaky.url, "t").post("runs", {}) == {"ok": True}
        with pytest.raises(api.ServerError, match="redirects"):
            api.Server(flaky.url, "t").get("runs")
        assert len(flaky.requests) == 4


def test_over_https_the_trusted_certificates_are_read_once(monkeypatch, tmp_path):
    monkeypatch.setattr(api, "_PAUSES", ())
    authority, ours, other = Authority(tmp_path), StandIn(), StandIn()
    ours.tls = other.tls = authority.server()
    ours.answer = lambda _: (200, {}, {"Promptreview-Version": "99.0.0"})
    with ours, other:
        with pytest.raises(api.ServerError, match="CERTIFICATE_VERIFY_FAILED"):
            api.Server(other.url, "t").get("runs")
        monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
        assert api.Server(ours.url, "t").get("runs") == {}
        authority.file.unlink()
        assert api.Server(ours.url, "t").get("runs") == {}


def test_finding_no_fixture_is_exit_2(repository):
    repository.commit({"README": json.dumps({})})
    done = repository.promptreview("upload")
    assert done.returncode == 2
    assert "no fixtures found" in done.stderr


def test_on_a_laptop_verdicts_outlive_a_commit_and_a_pull_and_not_an_edit(connected, session):
    repository = connected.copy_example()
    repository.variables["CI"] = ""
    repository.promptreview("replay")
    repository.promptreview("replay", next(repository.root.glob("fixtures/*/skill*")))
    repository.commit()
    first = repository.promptreview("upload")
    assert "5 of 5 matched; 3 of 3 exits recorded (branches not measured)" in first.stdout
    session.accept_baseline(review_link(first))
    repository.edit("shopbot/skills/descale.md", "three", "four")
    repository.commit()
    assert "5 fixtures are no longer tested" in repository.promptreview("upload").stdout
    repository.promptreview("replay")
    session.decide_all(review_link(repository.promptreview("upload")))
    repository.promptreview("pull")
    repository.commit()
    assert repository.promptreview("upload").returncode == 0


@pytest.mark.parametrize("version", [{}, {"Promptreview-Version": "0.2.9"}])
@pytest.mark.parametrize("status", [200, 409, 422])
def test_a_client_that_is_newer_than_its_server_asks_for_an_upgrade(status, version):
    with StandIn() as old_server:
        old_server.answer = lambda _: (status, {"detail": "Extra inputs", "missing": []}, version)
        with pytest.raises(api.ServerError, match="upgrade the server"):
            api.Server(old_server.url, "t").post("runs", {"later": 1})


def test_an_upload_that_changes_nothing_loads_no_parser(accept):
    repository = accept({"fixtures/a.txt": "one"})
    repository.commit()
    command = [sys.executable, "-X", "importtime", "-m", "promptreview", "upload"]
    done = run(command, repository.root, repository.variables)
    assert "promptreview.client.upload" in done.stderr
    assert (done.returncode, "promptreview.formats" in done.stderr) == (0, False)
