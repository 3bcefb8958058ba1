"""The literal values of the hashes that users have stored. Never change one to make it pass."""

import pytest

from fixtures_app.content import store
from fixtures_app.models import Change
from fixtures_app.models.people import digest_of
from fixtures_app.review.identities import identify_edits
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import Subject
from promptreview.credentials import Secret
from promptreview.hashing import git_oid
from tests.support.builders import answering, asking, chat, compared, prompt


def series(event, pull_request=None):
    return keys.series(event=event, pull_request=pull_request, branch="main", actor="me")


def edit_key(old, new):
    (edit,) = compared(old, new).edits.values()
    return edit.key


PINNED = {
    "483d8681b250281ca40f439d552a7ffbe1be9cbe6781b4c21d3b14e86883710a": lambda: keys.later_night(
        previous="p"
    ),
    "fa78e0f56aaeb4a868d0bb788e885b7f6a9b875c1368dcf2ccf0426b45b8e629": (
        lambda: Subject("a/b.txt", "c" * 64).key
    ),
    "2f7f78f2d833cfad44cdaaee3c4ec6a0213054ebf5dc883739caf08efca4c296": (
        lambda: Subject("é.txt", "c" * 64, True, 2, "new.txt").key
    ),
    "3a5d183ae91f2dc2376d1d0d439174b4dc9507758c79f4ce47f08f759d10fb5b": lambda: keys.change(
        subjects=["s", "t"],
        old_content="o",
        candidate=True,
        replaces="r",
        withheld=False,
        settings="x",
    ),
    "cccb00f1aa26751ef483ce54ac95ba9c914ccf956651f6453229f53f2b682f98": lambda: keys.change_set(
        ["b", "a"]
    ),
    "7d44d889f6229f39fe69815d9a8d5ee1886f3da883af5ad441e307a416a196e9": lambda: series("push"),
    "0600626b8704eca3e1d82da5b5105daebfc60517e942baea7f2482047b7dd8fe": lambda: series(
        "pull_request", 7
    ),
    "08ac18a8abd0842e3cdeae71d128f3e245a5fd36d52c5f9db8c64e083c1267e7": lambda: series("local"),
    "57b1673b346a69218269ed9983397282ede15b257008cdca949d80c8678e2814": lambda: keys.run(
        series="l", commit="c", target_branch="main", manifest="m"
    ),
    "d0720667bfc8eec9684a6e9ad9e7962e1ea7d46c9389a68f299c95075564ac0b": lambda: keys.path("é.txt"),
    "687c20b60cee8ccd65f14f4cf6904dc2e4e87db2e837b8752e03b31ee2418e57": lambda: keys.comment_thread(
        branch="topic", path="a.txt"
    ),
    "b12a80ae1d0034f5795589a8a500ce38217bff7020e84f9a0b9ca14c55a2eb9b": lambda: keys.cassette_issue(
        "a.yaml"
    ),
    # Tokens and invitations, git's ids, and the fingerprints in users' `allow_secrets`.
    "cd42404d52ad55ccfa9aca4adc828aa5800ad9d385a0671fbcbf724118320619": lambda: digest_of("value"),
    "c1b0730e0133447badcfd47fd144e254807b06e1": lambda: git_oid(b"x"),
    "cd42404d52ad": lambda: Secret("", "", "value").fingerprint,
    # Edits, under which forge issues are stored.
    "796b524ec2abf4ca19da35cdd7b904496b7c20713773da02378029f28752b5f4": lambda: edit_key(
        prompt({"base": "Be brief."}), prompt({"base": "Be kind."})
    ),
    "a51411f1272dec548f3322a41f70fdcab915ec7fdfc29a57fe08b4a8f12bdc18": lambda: edit_key(
        asking(chat("Hi", seed=1)), asking(chat("Hi", seed=2))
    ),
    "5c6fd4cbba8b1fabbcffca9fc227c303aed821051a58177d459c22aa7ac6b178": lambda: edit_key(
        answering({"a": 1, "b": 1}), answering({"b": 1})
    ),
}


@pytest.mark.parametrize("expected", PINNED)
def test_a_stored_hash_keeps_its_value(expected):
    assert PINNED[expected]() == expected


def test_the_names_of_an_edit_keep_their_values():
    """Decisions are stored under them."""
    change = Change(path="a.txt", subject="s", old_content="o", new_content="n")
    lists = "You may:\n- Refund {} euros. Say so.\n- Track orders.\n"
    identify_edits(change, compared(lists.format(40), lists.format(400)), shows_all=False)
    edit, unshown = change.edit_ids
    assert (
        edit.key,
        edit.identity,
        edit.spot,
        edit.words,
        *edit.sentences_and_leads,
        unshown.key,
    ) == (
        "af28d62f54d95bcc1c7bab0262081b84",
        "8bacadbcc8adb13673d9",
        "b27f4e2e3fe3d850de61",
        "a6c8b4cc80cf9ff8b7451acaf80dc676",
        ("69de0252f9cacfaa", "0d9e8752"),
        "1f39cba954e4c6739c2507772496b042",
    )


def test_manifests_and_settings_keep_the_bytes_that_name_them():
    assert store.as_json({"b": "é", "a": "1"}) == b'{"a": "1", "b": "\\u00e9"}'
    assert store.as_json({"builders": ["app"]}, 2) == b'{\n  "builders": [\n    "app"\n  ]\n}'
