"""JUnit XML: any runner's report in as one verdict, and the gate out for CI to display."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from promptreview.compare.findings import Finding
from promptreview.compare.text.invisible import printable
from promptreview.errors import PromptReviewError
from promptreview.reporting.describe import describe
from promptreview.user_files import change_file
from promptreview.wording import count


def read_verdict(files: list[Path]) -> dict[str, str]:
    cases: list[ElementTree.Element] = []
    for file in files:
        if not file.is_file():
            return {"verdict": "error", "reason": f"{file} is missing; did the tests crash?"}
        try:
            root = ElementTree.parse(file).getroot()
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise PromptReviewError(f"{file} is not JUnit XML: {error}") from None
        cases += root.iter("testcase")
    failed, erred, skipped = (
        [case.get("name", "") for case in cases if case.find(tag) is not None]
        for tag in ("failure", "error", "skipped")
    )
    if not cases:
        return {"verdict": "error", "reason": "the JUnit report lists no test"}
    if broken := failed + erred:
        reason = f"{len(broken):,} of {count(len(cases), 'test')} failed: {', '.join(broken[:10])}"
        return {"verdict": "differed" if failed else "error", "reason": reason[:2000]}
    reason = f"{count(len(cases) - len(skipped), 'test')} passed, {len(skipped):,} skipped"
    return {"verdict": "skipped" if len(skipped) == len(cases) else "matched", "reason": reason}


def write_report(file: Path, run: dict[str, Any]) -> None:
    suite = ElementTree.Element("testsuite", name="promptreview")

    def add(name: str, failure: str | None, lines: list[str]) -> None:
        case = ElementTree.SubElement(suite, "testcase", classname="promptreview", name=_xml(name))
        if failure:
            ElementTree.SubElement(case, "failure", message=failure).text = "\n".join(
                map(_xml, lines)
            )

    add("gate", None if run["gate"] == "passed" else run["gate"], [*run["reasons"], run["url"]])
    for change in run["changes"]:
        lines = [line for each in change["findings"] for line in describe(Finding.from_json(each))]
        approved = change["state"] == "approved"
        add(change["path"], None if approved else change["state"], [*lines, change["url"]])
    suite.set("tests", str(len(suite)))
    suite.set("failures", str(len(suite.findall("*/failure"))))
    report = ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True)
    change_file(file, report, expected=_is_earlier_report, root=None)


def _is_earlier_report(file: Path) -> bool:
    with file.open("rb") as opened:
        return b'\n<testsuite name="promptreview"' in opened.read(100)


def _xml(text: str) -> str:
    return printable(text).replace("\ufffe", "").replace("\uffff", "")
