import re

from promptreview.compare.kinds import SEVERITIES, Kind, Trait, has_trait
from tests.support.repository import ROOT


def test_the_manual_lists_every_kind_of_finding_under_its_severity():
    manual = (ROOT / "docs/reference/findings.md").read_text()
    table = manual.partition("| about | urgent | review | info |")[2].partition("\n\n")[0]
    listed = {
        (name, severity)
        for row in table.splitlines()[2:]
        for severity, cell in zip(SEVERITIES, row.split("|")[2:5], strict=True)
        for name in re.findall(r"`(\w+)`", cell)
    }
    for kind in Kind:
        if not kind.traits & (Trait.ADVICE | Trait.CARD_ONLY):
            assert (kind, kind.severity) in listed


def test_a_kind_from_a_newer_server_has_no_trait():
    assert has_trait("path_removed", Trait.NEEDS_NOTE)
    assert not has_trait("invented_later", Trait.NEEDS_NOTE)
