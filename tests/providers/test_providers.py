"""Each provider's own tests are beside this file. These hold for all of them."""

import shutil
from dataclasses import fields

import pytest

from promptreview.providers import PROVIDERS
from tests.support.builders import asking
from tests.support.programs import promptreview
from tests.support.repository import ROOT


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_fact_is_a_bare_string_which_would_count_letter_by_letter(provider):
    for field in fields(provider):
        assert not isinstance(getattr(provider, field.name), str), field.name


def test_a_new_provider_is_one_file(tmp_path):
    shutil.copytree(ROOT / "promptreview", tmp_path / "promptreview")
    (tmp_path / "promptreview/providers/acme.py").write_text(
        "from promptreview.providers.provider import Provider\n"
        "PROVIDER = Provider(system_keys=['rules'], message_list_keys=['turns'],"
        " behaviour_headers=['acme-mode'])"
    )
    for name in ("old", "new"):
        request = {"rules": f"The {name} rule.", "turns": [{"role": "user", "content": "Hi"}]}
        (tmp_path / name).write_text(asking(request, sent_headers={"acme-mode": name}))
    printed = promptreview("diff", "old", "new", cwd=tmp_path).stdout
    assert "request 1, system: differs at char 4" in printed
    assert "header acme-mode" in printed
