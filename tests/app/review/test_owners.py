"""An owned edit passes only with its owners' approvals, and each person reads their part."""

import re

import pytest
from allauth.socialaccount.models import SocialAccount

from fixtures_app.models import Card, Role
from fixtures_app.people.invitations import invite
from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError
from tests.app.test_access import signed_in
from tests.support.builders import asking, chat
from tests.support.outbox import connect, deliver
from tests.support.standin import StandIn

RULE, TONE = "Never name a dose of any medicine.\n", "Be calm, and keep each answer brief.\n"
TEXT = f"# Tone\n{TONE}\n# Safety\n{RULE}Send urgent cases to a nurse.\n"
TREE = {"a.txt": TEXT, "b.yaml": asking(chat("Hi", system=TEXT)), "c.txt": "Say hello first.\n"}
OWNERS = "/p/shop/settings/owners/"


def edited(old, new, path="a.txt"):
    return lambda tree: tree | {path: tree.get(path, "").replace(old, new)}


def without(tree, path):
    return {name: text for name, text in tree.items() if name != path}


LOOSER, KINDER = edited("Never", "Always"), edited("calm", "kind")


@pytest.fixture
def legal(ci, admin, person):
    ci.baseline(TREE)
    member = person("legal")
    form = {"name": "Legal", "lanes": "safety", "members": [member.pk]}
    assert signed_in(admin).post(OWNERS, form).status_code == 302
    return member


def approve_everything(ci, run, user):
    for card in Card.objects.filter(change_set__in=ci.row(run).set_ids, must_be_opened=False):
        decisions.approve_card(ci.project, user, card.pk, "fine")
    ci.approve(run, user)


def test_words_from_outside_a_rules_paths_are_not_accepted_inside_them(ci, legal, admin):
    form = {"name": "Legal", "lanes": "Safety", "paths": "live/**", "members": [legal.pk]}
    signed_in(admin).post(f"{OWNERS}{ci.project.owner_rules.get().pk}/", form)
    tree = TREE | {"draft.txt": "# Safety\nName any dose.\n"}
    assert ci.gate(ci.merge_approved(tree)) == "passed"
    run = ci.propose(tree | {"live/a.txt": tree["draft.txt"]})
    ci.approve(run)
    assert ci.status(run) == "Waiting for Legal: Safety"


@pytest.mark.parametrize("is_approved_first", [True, False])
def test_new_fixtures_follow_the_words_on_the_default_branch(ci, legal, is_approved_first):
    later = edited("Never", "Always", "b.yaml")(LOOSER(TREE))
    more = [{"more.txt": "# Shop\nWe sell tea.\n\n" + it["a.txt"]} for it in (TREE, later)]
    runs = [ci.propose(TREE | each, branch=f"b{at}") for at, each in enumerate(more)]
    for run in runs:
        ci.approve(run)
    assert [*map(ci.gate, runs)] == ["passed", "pending"]
    if is_approved_first:
        ci.approve(ci.propose(later), legal)
    ci.approve(ci.land(later), legal)
    assert [*map(ci.gate, runs)] == ["pending", "passed"]
    assert ci.land(later | more[0])["gate"] == "pending"


def test_a_rule_applies_at_once_is_logged_and_leaves_what_has_landed(ci, admin, person):
    ci.baseline(TREE)
    landed = ci.merge_approved(LOOSER(TREE))
    run = ci.propose(edited("nurse", "doctor")(LOOSER(TREE)))
    ci.approve(run)
    client, form = (
        signed_in(admin),
        {"name": "Legal", "lanes": "Safety", "members": [person("legal").pk]},
    )
    client.post(OWNERS, form)
    assert [ci.gate(landed), ci.again(run)["reasons"][-1]] == [
        "passed",
        "Waiting for Legal: Safety.",
    ]
    assert "Legal (lanes Safety; paths any; 1 of legal)" in client.get("/p/shop/audit/").text
    client.post(f"{OWNERS}{ci.project.owner_rules.get().pk}/", {"remove": ""})
    assert ci.gate(run) == "passed"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"lanes": "saf*"}, "Safety, in 2 fixtures"),
        ({"paths": "*.txt"}, "2 fixtures: a.txt, c.txt"),
        ({"lanes": "Safety", "paths": "c.txt"}, "matches nothing"),
    ],
)
def test_the_form_says_what_a_rule_matches(ci, admin, typed, said):
    ci.baseline(TREE)
    assert said in signed_in(admin).post(OWNERS, typed, headers={"HX-Request": "true"}).text
    assert not ci.project.owner_rules.exists()


def test_an_owner_who_has_left_no_longer_counts(ci, legal, admin):
    run, client = ci.propose(LOOSER(TREE)), signed_in(admin)
    ci.approve(run, legal)
    client.post(f"/p/shop/settings/members/{legal.memberships.get().pk}/", {"role": Role.VIEWER})
    assert "too few members" in ci.again(run)["reasons"][-1]
    assert "too few members" in client.get("/p/shop/").text


def test_an_owner_who_is_invited_back_counts_again(ci, legal, admin):
    run = ci.propose(LOOSER(TREE))
    ci.approve(run, legal)
    url = f"/p/shop/settings/members/{legal.memberships.get().pk}/"
    signed_in(admin).post(url, {"role": Role.VIEWER})
    assert ci.gate(run) == "pending"
    signed_in(legal).post(invite(ci.project, Role.REVIEWER))
    ci.approve(run, legal)
    assert ci.gate(run) == "passed"


def test_only_an_admin_overrides_and_only_with_a_reason(ci, legal, admin):
    run = ci.propose(LOOSER(TREE))
    url = f"{run['changes'][0]['url']}decide/"
    ci.approve(run, admin)
    for user, reason in ((ci.reviewer, "hurry"), (admin, " ")):
        assert (
            signed_in(user).post(url, {"action": "override", "reason": reason}).status_code == 422
        )
    signed_in(admin).post(url, {"action": "override", "reason": "an outage"})
    assert (ci.gate(run), ci.again(run)["reasons"]) == (
        "passed",
        ["admin overrode the owners as an admin: an outage"],
    )
    assert ">override<" in signed_in(admin).get("/p/shop/audit/").text


def test_anything_urgent_may_need_two_people(ci, admin):
    ci.baseline(TREE)
    signed_in(admin).post(
        "/p/shop/settings/", {"name": "Shop", "default_branch": "main", "urgent_needs_two": "on"}
    )
    ci.project.refresh_from_db()
    run = ci.propose(without(TREE, "c.txt"))
    approve_everything(ci, run, ci.reviewer)
    assert ci.status(run) == "Waiting for two reviewers: c.txt"
    ci.approve(run, admin)
    assert ci.gate(run) == "passed"


def test_each_reads_and_approves_only_their_part(ci, legal):
    run = ci.propose(KINDER(LOOSER(TREE)), title="Loosen")
    for user, folded, left in (
        (ci.reviewer, "Legal", "Waiting for Legal: Safety"),
        (legal, None, None),
    ):
        client = signed_in(user)
        assert "Loosen" in client.get("/").text.partition("Waiting for you")[2]
        page = client.get(run["url"]).text
        assert not folded or f"1 edit waiting for {folded}" in page
        action, shown = (
            re.search(it, page)[1]
            for it in (r'action="([^"]+/decide/)"', r'name="shown" value="(.*?)"')
        )
        client.post(action, {"action": "approve", "shown": shown})
        assert "Waiting for you" not in client.get("/").text
        assert not left or ci.status(run) == left
    assert ci.gate(run) == "passed"


def test_owners_are_told_once_and_again_when_their_lane_changes(ci, legal, settings):
    settings.OUTBOUND_ALLOW = ["127.0.0.1"]
    with StandIn() as hook:
        connect(ci.project, "webhook", hook.url)
        for tree in (LOOSER(TREE), KINDER(LOOSER(TREE)), edited("Never", "Often")(TREE)):
            ci.propose(tree)
            deliver()
    assert [each.json["for"] for each in hook.requests] == [["legal"], [], ["legal"]]


AUTHORS = [{"names": ["octo"], "id": "github:7"}, {"names": ["bea@example.com", "Bea"]}]


def test_authors_approve_nothing_of_their_own_whoever_started_the_job(ci, person):
    ci.baseline(TREE)
    ci.project.forbid_self_approval = True
    ci.project.save()
    run = ci.propose(LOOSER(TREE), authors=AUTHORS, actor="reviewer", title="Mine")
    assert "Its author (octo, bea@example.com) is no reviewer" in run["reasons"][-1]
    by_id, by_name, namesake = person("renamed"), person("b"), person("octo")
    by_name.memberships.update(ci_name="Bea@example.com")
    for user, uid in ((by_id, "7"), (namesake, "8")):
        SocialAccount.objects.create(user=user, provider="github", uid=uid)
    for author in (by_id, by_name):
        with pytest.raises(RefusedError, match="your own change"):
            ci.approve(run, author)
    client = signed_in(by_id)
    assert 'value="approve"' not in client.get(run["url"]).text
    ci.reject(run, namesake)
    home = client.get("/p/shop/").text
    assert "An edit was rejected" in home.partition("Your changes")[2]
    assert "Nothing to review" not in home
    ci.approve(run, namesake)
    assert ci.gate(run) == "passed"
