import hmac
import ipaddress
from datetime import timedelta

import pytest
from django.utils import timezone

from fixtures_app.background import new_files
from fixtures_app.integrations import outbound
from fixtures_app.integrations.delivering import deliver_next
from fixtures_app.integrations.forges import FORGES
from fixtures_app.models import Delivery, Integration
from fixtures_app.operations.erasing import erase
from fixtures_app.operations.secret_search import Search
from fixtures_app.operations.secret_text import Secret
from fixtures_app.review import analysis, decisions
from tests.support.builders import answer, answering
from tests.support.forges import TOKEN
from tests.support.outbox import connect, deliver, later
from tests.support.standin import StandIn

A, B = {"f": "one"}, {"f": "two"}
REQUEST = {"pull_request": 7, "commit": "merge", "head_commit": "head", "pipeline_id": 77}


def test_the_status_follows_each_decision_on_the_commit_that_the_forge_looks_at(ci, forge):
    ci.baseline(A)
    forge.connect()
    run = ci.propose(B, **REQUEST)
    deliver()
    ci.reject(run)
    deliver()
    ci.approve(run)
    deliver()
    assert forge.states == ["pending", forge.failure, "success"]
    last = forge.statuses[-1]
    assert (last["commit"], last.get("pipeline_id")) == {
        "github": ("head", None),
        "gitlab": ("merge", 77),
    }[forge.kind]
    assert last["target_url"] == f"https://review.test/p/shop/runs/{run['id']}/"


def test_a_merge_queue_gets_a_status_and_a_schedule_or_a_laptop_does_not(ci, forge):
    ci.baseline(A)
    forge.connect()
    for event in ("merge_queue", "schedule", "local"):
        ci.propose(A, commit=event, event=event, pipeline_id=78)
    deliver()
    assert [(each["commit"], each["state"]) for each in forge.statuses] == [
        ("merge_queue", "success")
    ]


def test_many_decisions_post_only_the_changes_of_the_gate(ci, forge):
    ci.baseline(A)
    forge.connect()
    for change in ci.changes(ci.propose(A | {str(n): str(n) for n in range(25)})):
        deliver()
        decisions.approve(ci.project, ci.reviewer, change.pk)
    deliver()
    assert forge.states == ["pending", "success"]


def test_a_retry_backs_off_and_sends_the_newest_state_never_an_older_one(ci, forge, client, admin):
    ci.baseline(A)
    forge.connect()
    run = ci.propose(B)
    waits = []
    for _ in range(3):
        forge.trouble.append((502, {"message": "Bad <b>Gateway"}))
        later()
        waits.append(round((Delivery.objects.get().due_at - timezone.now()).total_seconds()))
    assert waits[0] < waits[1] < waits[2]
    client.force_login(admin)
    assert "Bad &lt;b&gt;Gateway" in client.get("/p/shop/settings/integrations/").text
    ci.approve(run)
    deliver()
    assert forge.states == ["success"]
    assert Delivery.objects.get().error == ""


def test_a_status_whose_answer_was_lost_is_sent_again_without_error(ci, forge):
    ci.baseline(A)
    forge.connect()
    ci.propose(B)
    forge.trouble.append("lose")
    deliver()
    later()
    assert set(forge.states) == {"pending"}
    assert Delivery.objects.get().due_at is None


def test_a_rate_limit_pauses_the_whole_integration(ci, forge):
    ci.baseline(A)
    forge.connect()
    forge.trouble.append((429, {}, {"Retry-After": 120}))
    ci.propose(B, **REQUEST)
    deliver()
    ci.propose(B, branch="other")
    deliver()
    assert len(forge.requests) == 1
    assert Integration.objects.get().paused_until > timezone.now() + timedelta(seconds=100)


def test_a_delivery_that_another_process_holds_is_left_alone(ci, forge):
    forge.connect()
    ci.land(A)
    Delivery.objects.update(leased_until=timezone.now() + timedelta(seconds=30))
    assert not deliver_next()


def test_one_comment_is_edited_in_place_and_found_again_among_many(ci, forge):
    ci.baseline(A)
    forge.connect()
    forge.comments = {n: {"id": n, "on": "7", "body": "talk"} for n in range(1000, 1150)}
    forge.trouble += [None, None, None, "lose"]
    ci.propose(B, **REQUEST)
    deliver()
    ci.approve(ci.propose({"f": "three"}, **REQUEST | {"commit": "again"}))
    later()
    (ours,) = (each["body"] for each in forge.comments.values() if each["body"] != "talk")
    assert "promptreview: passed" in ours


def test_the_comment_stops_saying_that_files_are_being_read(ci, forge, monkeypatch):
    ci.baseline(A)
    forge.connect()
    monkeypatch.setattr(analysis, "_NEW_FILES_AT_ONCE", 1)
    ci.propose(A | {"g": "new", "h": "newer"}, **REQUEST)
    deliver()
    (comment,) = forge.comments.values()
    assert "still being read" in comment["body"]
    while new_files.read_some(ci.project.pk):
        pass
    deliver()
    (comment,) = forge.comments.values()
    assert "still being read" not in comment["body"]


def test_a_comment_that_quoted_an_erased_secret_is_written_again(ci, forge, admin):
    ci.baseline(A)
    forge.connect()
    ci.reject(ci.propose({"f": "open-sesame"}, **REQUEST), reason="It leaks open-sesame.")
    deliver()
    (comment,) = forge.comments.values()
    assert "open-sesame" in comment["body"]
    secret = Secret("open-sesame")
    erase(ci.project, admin, secret, Search(ci.project, secret).run().key, (), "leaked")
    deliver()
    (comment,) = forge.comments.values()
    assert "sesame" not in comment["body"]


def test_fixture_text_in_a_comment_stays_text_and_within_the_limit(ci, forge):
    hostile = "@everyone ``` <img> [x](http://x)\n/close "
    ci.baseline({f"@{n}": "\n".join(f"line {m} stays" for m in range(30)) for n in range(60)})
    forge.connect()
    ci.propose(
        {
            f"@{n}": "\n".join(f"line {m} stays{hostile * 3}{n}" for m in range(30))
            for n in range(60)
        },
        **REQUEST,
    )
    deliver()
    (body,) = (each["body"] for each in forge.comments.values())
    before, inside, after = body.split("```")
    assert "@everyone" in inside
    assert "@" not in before + after
    assert "\n/" not in body
    assert "more groups" in inside
    assert len(body.encode()) < 60_000


def tapes(count, **more):
    return {f"@tape{n}.yaml": answering(answer(**more)) for n in range(count)}


def test_a_drifted_cassette_has_one_issue_that_is_updated_and_then_closed(ci, forge):
    ci.baseline(tapes(1, tier="x"))
    forge.connect()
    forge.trouble.append("lose")
    ci.nightly(tapes(1, tier="x"), tapes(1))
    deliver()
    later()
    ci.nightly(tapes(1, tier="x"), tapes(1, region="eu"))
    deliver()
    (issue,) = forge.issues.values()
    assert "@tape" not in issue["title"]
    assert all(text in str(issue) for text in ("tier: removed", "region: added"))
    ci.land(tapes(1, region="eu"))
    deliver()
    assert forge.open_issues == []


def test_an_unchecked_night_keeps_the_issue_open_and_says_so(ci, forge):
    ci.baseline(tapes(1, tier="x"))
    forge.connect()
    ci.nightly(tapes(1, tier="x"), tapes(1))
    ci.nightly(tapes(1, tier="x"), {"@tape0.yaml": answering({"error": {}}, status=401)})
    deliver()
    (issue,) = forge.open_issues
    assert "1 cassette not checked" in str(issue)


def test_rejected_drift_that_continues_gets_no_new_issue(ci, forge):
    ci.baseline(tapes(1, tier="x"))
    forge.connect()
    night = ci.nightly(tapes(1, tier="x"), tapes(1))
    deliver()
    ci.reject(night)
    ci.nightly(tapes(1, tier="x"), tapes(1, text="Other words."))
    deliver()
    assert len(forge.issues) == 1
    assert forge.open_issues == []


def test_the_issue_of_a_branchs_drift_closes_when_that_branch_records_again(ci, forge):
    ci.baseline(tapes(1, tier="x"))
    forge.connect()
    ci.nightly(tapes(1, tier="x"), tapes(1), branch="topic")
    deliver()
    assert len(forge.open_issues) == 1
    ci.propose(tapes(1))
    deliver()
    assert forge.open_issues == []


@pytest.mark.parametrize(("cassettes", "issues"), [(10, 10), (11, 1)])
def test_a_finding_in_more_than_ten_cassettes_is_one_issue(ci, forge, cassettes, issues):
    ci.baseline(tapes(cassettes, tier="x"))
    forge.connect()
    ci.nightly(tapes(cassettes, tier="x"), tapes(cassettes))
    deliver()
    assert len(forge.open_issues) == issues


def test_a_webhook_is_signed_and_slack_gets_plain_text_once_for_each_event(ci):
    ci.baseline(A)
    with StandIn() as hook, StandIn() as slack:
        connect(ci.project, "webhook", hook.url)
        connect(ci.project, "slack", slack.url)
        for _ in range(2):
            run = ci.propose(B, branch="<!channel>")
            deliver()
        ci.approve(run)
        deliver()
    assert [request.json["event"] for request in hook.requests] == ["review_needed", "decided"]
    sent = hook.requests[0]
    signed = f"{sent.headers['X-Promptreview-Timestamp']}.".encode() + sent.body
    assert (
        sent.headers["X-Promptreview-Signature"]
        == "sha256=" + hmac.digest(TOKEN.encode(), signed, "sha256").hex()
    )
    texts = [block["text"] for request in slack.requests for block in request.json["blocks"]]
    assert [text["type"] for text in texts if "<!channel>" in text["text"]] == ["plain_text"] * 2


def test_credentials_are_encrypted_and_never_shown_again(ci, client, admin):
    connect(ci.project, "slack", "https://hooks.test/T0/very-secret")
    client.force_login(admin)
    everything = (
        repr(list(Integration.objects.values())) + client.get("/p/shop/settings/integrations/").text
    )
    assert "hooks.test" in everything
    assert "very-secret" not in everything
    assert TOKEN not in everything


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.2",
        "10.1.2.3",
        "169.254.169.254",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "224.0.0.1",
    ],
)
def test_a_private_address_is_not_permitted(address):
    """Only the rule is asked; nothing is sent."""
    assert not outbound.is_permitted("host.test", ipaddress.ip_address(address))
    assert outbound.is_permitted("host.test", ipaddress.ip_address("93.184.216.34"))


def test_a_redirect_is_checked_again_and_does_not_carry_the_token_elsewhere(settings):
    with StandIn() as first, StandIn() as second:
        first.answer = lambda _: (307, b"", {"Location": second.url})
        outbound.send("POST", first.url, {"Authorization": "secret"}, b"{}")
        assert second.requests[0].headers["Authorization"] is None
        settings.OUTBOUND_ALLOW = ["localhost"]
        with pytest.raises(outbound.DeliveryError, match=r"127\.0\.0\.1 is a private address"):
            outbound.send("POST", first.url.replace("127.0.0.1", "localhost"), {}, b"{}")
        assert len(first.requests) == 2
        assert len(second.requests) == 1


def test_a_new_forge_is_one_class_and_one_entry_in_the_registry(ci, monkeypatch):
    class Gitea(FORGES["github"]):
        def repository_route(self, repository):
            return f"gitea/{repository}"

    with StandIn() as gitea:
        integration = connect(ci.project, "github", gitea.url)
        integration.kind = "gitea"
        integration.save()
        monkeypatch.setitem(FORGES, "gitea", Gitea)
        ci.land(A)
        deliver()
    assert [request.path for request in gitea.requests] == ["/gitea/team/shop/statuses/m1"]


def test_the_comment_says_where_an_edit_comes_from(ci, forge):
    ci.baseline(A)
    forge.connect()
    run = ci.propose(B, **REQUEST)
    deliver()
    found = {"id": run["questions"][0]["id"], "lines": [{"path": "rules.py", "number": 4}]}
    ci.post({"sources": [found]}, f"runs/{run['id']}/sources")
    deliver()
    (comment,) = forge.comments.values()
    assert "from rules.py:4" in str(comment)
