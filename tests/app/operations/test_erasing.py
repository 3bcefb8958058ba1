import base64
import gzip
import json
import re

import pytest
from django.core.management import call_command
from django.db import connection

from fixtures_app.content import store
from fixtures_app.models import AuditEvent, Card, Comment, Review
from fixtures_app.operations.backups import back_up
from fixtures_app.operations.secret_search import is_in_file
from fixtures_app.operations.secret_text import Secret, blank
from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError
from promptreview.hashing import sha256

CODE = "door-4711-0815-open-sesame"
PAGE = "/p/shop/settings/erase/"
LEAK, CLEAN = f"Be kind.\nThe code is {CODE}.\n", "Be kind.\n"


@pytest.fixture
def as_admin(client, admin):
    client.force_login(admin)
    return client


def search(client, text=CODE):
    return client.post(PAGE, {"text": text})


def confirm(client, found, text=CODE, also=()):
    form = {"text": text, "places": found.context["places"].key, "reason": f"leaked {text}"}
    return client.post(PAGE, form | {"also": [match.key for match, _ in also]})


def erase(client, text=CODE, *, pieces=False):
    found = search(client, text)
    also = found.context["partial"] if pieces else ()
    assert confirm(client, found, text, also).status_code == 302


def everything_stored(project):
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            yield table, repr(cursor.fetchall())
    for name in project.blobs.values_list("sha256", flat=True):
        yield name, repr(store.get(project, name))


def every_page(client):
    queue, seen = ["/p/shop/"], {"/p/shop/"}
    while queue:
        url = queue.pop()
        response = client.get(url, follow=True)
        text = response.getvalue().decode()
        yield url, text
        for link in re.findall(r'(?:href|formaction)="([/?][^"#]*)', text):
            link = url.partition("?")[0] + link if link[0] == "?" else link
            link = link.replace("&amp;", "&")
            if link.startswith("/p/") and link.count("=") < 2 and link not in seen:
                seen.add(link)
                queue.append(link)


@pytest.mark.django_db(transaction=True)
def test_an_erased_secret_is_in_no_table_no_new_backup_and_no_page(ci, as_admin, tmp_path):
    ci.baseline({"a": CLEAN, "b": CLEAN})
    first = ci.propose({"a": LEAK, "b": CLEAN}, title=f"Add {CODE}")
    ci.reject(first, reason=f"This leaks {CODE}!")
    change = ci.change(first)
    as_admin.post(f"{first['url']}changes/{change.pk}/comment/", {"text": f"Is {CODE} real?"})
    cut_off = {"verdict": "differed", "reason": f"expected 'code is {CODE[:19]}…"}
    escaped = json.dumps({"x": LEAK}).replace("-", "\\u002d")
    ci.propose({"a": LEAK + "More.", "b": CLEAN, "c.json": escaped}, verdicts={"b": cut_off})
    assert any("4711" in text for _, text in every_page(as_admin))

    erase(as_admin, pieces=True)
    back_up(tmp_path / "backup")
    assert [name for name, text in everything_stored(ci.project) if "door-" in text] == []
    assert store.get(ci.project, sha256(escaped.encode())) is None
    assert b"door-" not in gzip.decompress((tmp_path / "backup").read_bytes())
    pages = dict(every_page(as_admin))
    assert len(pages) > 20
    assert [url for url, text in pages.items() if "door-" in text] == []
    assert Review.objects.get(action="reject").reason == "This leaks [erased]!"
    assert Comment.objects.get().text == "Is [erased] real?"
    assert "run: title" in AuditEvent.objects.get(action="erase").detail
    assert ci.gate(first) == "failed"
    call_command("verify")


def test_on_a_change_that_removes_a_secret_the_clean_side_stays(ci, as_admin):
    ci.baseline({"a": LEAK})
    run = ci.propose({"a": CLEAN})
    erase(as_admin)
    assert store.get(ci.project, sha256(LEAK.encode())) is None
    assert "Be kind." in as_admin.get(run["changes"][0]["url"]).text
    assert Card.objects.get(change_set=ci.row(run).own).must_be_opened
    ci.approve(run)
    assert ci.gate(run) == "passed"


def test_erasing_one_of_three_fixtures_leaves_the_others_their_card(ci, as_admin):
    before = {"a": "Refund 40.\n", "b": "Refund 40.\nBye.\n", "c": f"Refund 40.\n{CODE}\n"}
    ci.baseline(before)
    run = ci.propose({path: text.replace("40.", "400.") for path, text in before.items()})
    erase(as_admin)
    erased, shared = ci.row(run).own.cards.order_by("position")
    assert [edit.usual.added for edit in shared.shared_edits] == ["400"]
    decisions.approve_card(ci.project, ci.reviewer, shared.pk)
    assert [change.state for change in ci.changes(run)] == ["approved", "approved", "undecided"]
    with pytest.raises(RefusedError):
        decisions.approve_card(ci.project, ci.reviewer, erased.pk)


def test_erased_content_is_never_asked_for_or_stored_again(ci, as_admin):
    ci.baseline({"a": CLEAN})
    ci.propose({"a": LEAK})
    erase(as_admin)
    by_hash = [{"path": "a", "committed": {"sha256": sha256(LEAK.encode())}}]
    assert ci.post({"commit": "again", "branch": "b", "fixtures": by_hash}).status_code == 200
    assert "erased by an admin" in as_admin.get(ci.propose({"a": LEAK})["changes"][0]["url"]).text
    assert [name for name, text in everything_stored(ci.project) if CODE in text] == []


def test_searching_erases_nothing_and_a_place_that_came_later_is_shown_first(ci, as_admin):
    ci.baseline({"a": LEAK})
    found = search(as_admin)
    ci.propose({"a": LEAK, "later": LEAK + "!"})
    assert "have changed since you searched" in confirm(as_admin, found).text
    assert not ci.project.blobs.filter(erased=True).exists()


def test_a_name_that_holds_the_secret_is_said_to_stay(ci, as_admin):
    ci.baseline({f"{CODE}.txt": CLEAN})
    assert search(as_admin).context["places"].names == {f"{CODE}.txt"}


def test_a_text_that_is_too_short_to_be_a_secret_is_refused(as_admin):
    assert "at least 6 characters" in search(as_admin, "the").text


def cassette(body, **headers):
    response = {"status": {"code": 200}, "headers": headers, "body": body}
    request = {"method": "GET", "uri": "https://x.test/", "headers": {}, "body": None}
    return json.dumps({"interactions": [{"request": request, "response": response}]})


STREAM = "".join(f'data: {{"id": "1", "text": "{part}"}}\n\n' for part in (CODE[:7], CODE[7:]))
ZIPPED = base64.b64encode(gzip.compress(CODE.encode())).decode()
BINARY = "interactions:\n- request: {method: GET, uri: 'https://x.test/'}\n  response:\n"
BINARY += "    status: {code: 200}\n    headers: {content-encoding: [gzip]}\n"
BINARY += f"    body: {{string: !!binary {ZIPPED}}}\n"


@pytest.mark.parametrize(
    "data",
    [
        LEAK.encode("utf-16"),
        gzip.compress(LEAK.encode()),
        BINARY.encode(),
        cassette({"string": STREAM}, **{"content-type": ["text/event-stream"]}).encode(),
        json.dumps({"url": CODE.replace("-", "%2D")}).encode(),
        f"The code is {CODE[:9]}\n  {CODE[9:]}.".encode(),
        json.dumps({"text": f"{CODE[:9]}\r\n{CODE[9:]}"}).encode(),
        b"Authorization: Basic " + base64.b64encode(f"al:{CODE}".encode()),
    ],
    ids=[
        "UTF-16",
        "compressed file",
        "compressed body",
        "stream",
        "address",
        "lines",
        "JSON lines",
        "Basic",
    ],
)
def test_a_secret_is_found_however_the_file_stores_it(data):
    assert CODE.encode() not in data
    assert is_in_file(Secret(CODE), data, "f")
    assert not is_in_file(Secret(CODE + "xy"), data, "f")


PASSWORD = "s3cr3t/Pa55w0rd"
DATABASE = "postgres://app:s3cr3t%2FPa55w0rd@db.internal.example.com/shop"


def basic(login):
    return f"Authorization: Basic {base64.b64encode(login.encode()).decode()}"


@pytest.mark.parametrize(
    ("secret", "text", "expected"),
    [
        (DATABASE, f"Use {DATABASE}.", "Use [erased]."),
        (DATABASE, f"It is {PASSWORD}!", "It is [erased]!"),
        (DATABASE, "https://wiki.internal.example.com/shop", None),
        (f"DB_PASSWORD={PASSWORD}", f"It is {PASSWORD}!", "It is [erased]!"),
        (f"Bearer {CODE}", f"({CODE})", "([erased])"),
        (basic(f"al:{PASSWORD}"), f"It is {PASSWORD}!", "It is [erased]!"),
        *(
            (PASSWORD, basic(f"{user}:{PASSWORD}"), "Authorization: Basic [erased]")
            for user in ("a", "al", "ali")
        ),
        ("postgres://postgres:postgres@db/shop", "We use postgres.", None),
        ("123456", "commit 0f123456a0b1c2d3e4f5", None),
        ("123456", "PIN 123456", "PIN [erased]"),
        ("open sesame now", "> open\n  sesame now", "> [erased]"),
    ],
)
def test_what_is_erased_of_a_text(secret, text, expected):
    assert blank(text, Secret(secret).whole_in(text)) == (expected or text)


def test_a_piece_is_offered_and_stays_unless_it_is_ticked(ci, as_admin):
    clone = f"https://ci:{CODE}@git.example.com/acme/shop.git"
    link = "https://git.example.com/acme/shop/commit/m1"
    run = ci.baseline({"a": CLEAN}, commit_url=link, title=f"Clone {clone}", actor=CODE[:15])
    found = search(as_admin, clone)
    assert "Clone <b>[erased]</b>" in found.text
    assert "checked" not in found.text.partition("<main")[2]
    cut_off, host = found.context["partial"]
    assert (cut_off[0].found, host[0].found) == (CODE[:15], "git.example.com/acme/shop")
    confirm(as_admin, found, clone, also=[cut_off])
    row = ci.row(run)
    assert (row.title, row.actor, row.commit_url) == ("Clone [erased]", "[erased]", link)


def test_a_password_that_is_one_of_the_products_words_breaks_no_run(ci, as_admin):
    ci.baseline({"a": CLEAN}, verdicts={"a": "matched"})
    run = ci.propose({"a": CLEAN}, verdicts={"a": "differed"}, title="It differed")
    erase(as_admin, "differed")
    assert (ci.row(run).title, ci.gate(run)) == ("It [erased]", "failed")
