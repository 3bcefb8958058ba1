"""A secret is planted through every field of the API and of every form, and then erased."""

import re
from html.parser import HTMLParser

import pytest

from fixtures_app.ingest.schema import Upload
from fixtures_app.models import AuditEvent, Comment, Integration, Invitation, Review, Token
from tests.app.operations.test_erasing import CODE, erase, every_page, everything_stored, search

SCHEMA = Upload.model_json_schema()
# They identify reviews, and are said to stay.
NAMES = {"commit", "head_commit", "branch", "target_branch", "default_branch", "path", "ancestors"}
PLANTED = f"https://x.test/{CODE}"


def filled(schema):
    """A value of that schema, with the secret in each text that takes it."""
    if "$ref" in schema:
        return filled(SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]])
    if "anyOf" in schema:
        return filled(schema["anyOf"][0])
    if "enum" in schema:
        return "error" if "error" in schema["enum"] else None
    match schema["type"]:
        case "object" if "properties" in schema:
            fields = schema["properties"].items()
            values = {name: filled(each) for name, each in fields if name not in NAMES}
            return {name: value for name, value in values.items() if value is not None}
        case "array":
            return [filled(schema["items"])]
        case "string":
            return PLANTED if re.search(schema.get("pattern", ""), PLANTED) else None
        case "integer":
            return 1
        case "boolean":
            return False
    return None


def upload_with_the_secret(ci, **facts):
    upload = filled(SCHEMA) | {"branch": "topic", "commit": "t1", "ancestors": ["m1"]} | facts
    withheld = {"sha256": "0" * 64, "withheld": [PLANTED]}
    (fixture,) = upload["fixtures"]
    upload["fixtures"] = [
        fixture | {"path": "a", "committed": {"text": "edited"}, "candidate": {"text": PLANTED}},
        fixture | {"path": "b", "committed": {"text": "same"}, "candidate": None},
        {"path": "c", "committed": withheld},
    ]
    upload |= {"merge_base": None, "settings": {"allow_secrets": [PLANTED]}}
    source, place = upload["source"], {"path": "app.py"}
    source["base"], source["unshown"][0]["old"] = "m1", "Another text."
    source["stale"][0]["fixtures"] = ["b"]
    source["moved"][0]["old_path"] = "other.py"
    listed = (*source["unshown"], *source["stale"], *source["in_fixtures"], *source["moved"])
    for each in (*listed, *upload["prompt_coverage"]["unpinned"]):
        each |= place
    response = ci.post(upload)
    assert response.status_code == 200, response.text
    return response.json()


class Forms(HTMLParser):
    """Each form of a page that posts, with the secret typed into each of its text fields."""

    def __init__(self, url, page):
        super().__init__()
        self.url, self.found, self.fields, self.select = url, [], {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        said = dict(attributes)
        name, kind = said.get("name"), said.get("type", "text")
        if tag == "form":
            self.fields = {}
            if said.get("method") == "post":
                self.found.append((said.get("action") or self.url, self.fields))
        elif tag == "select":
            self.select = name
        elif tag == "option" and ("selected" in said or self.select not in self.fields):
            self.fields[self.select] = said["value"]
        elif name and (tag == "button" or kind == "hidden" or name in NAMES):
            self.fields.setdefault(name, said.get("value") or "")
        elif name and tag in ("input", "textarea") and kind in ("text", "url", "password"):
            self.fields[name] = PLANTED if name != "repository" else f"acme/{CODE}"


@pytest.fixture
def planted(ci, client, admin, monkeypatch):
    monkeypatch.setattr("fixtures_app.integrations.connecting.try_out", lambda *_: [])
    client.force_login(admin)
    ci.baseline({"a": "first", "b": "same"}, verdicts={"a": "matched"})
    upload_with_the_secret(ci)
    upload_with_the_secret(ci, event="schedule", branch="main", commit="m1", part="1/2")
    ci.propose({"a": "other", "b": "same"}, branch="untested")
    forms = {
        action: fields
        for url, page in every_page(client)
        for action, fields in Forms(url, page).found
        if CODE in str(fields) and "/erase/" not in action
    }
    for action, fields in forms.items():
        client.post(action, fields)
    return client


def holders(project):
    return {name for name, text in everything_stored(project) if CODE in text}


def test_no_table_and_no_stored_content_holds_it_afterwards(ci, planted):
    written = (AuditEvent, Comment, Integration, Invitation, Review, Token, type(ci.project))
    assert holders(ci.project) >= {model._meta.db_table for model in written}
    erase(planted)
    assert holders(ci.project) == set()

    # Neither comes back from what was stored before.
    night = {"event": "schedule", "branch": "main", "commit": "m1", "pipeline_id": 1}
    ci.upload({"a": "edited", "b": "same"}, part="2/2", **night)
    planted.post(f"/p/shop/settings/invitations/{Invitation.objects.get().pk}/revoke/")
    assert not Invitation.objects.exists()
    assert holders(ci.project) == set()
    assert search(planted).context["places"].count == 0
