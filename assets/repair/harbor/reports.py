"""Reads a structured test report, with the test ids that vulntrial gives."""
import json
import re
from xml.etree import ElementTree

TAP_POINT = re.compile(r"( *)(not )?ok\b *\d* *(?:- )?((?:\\.|[^\\#]|#(?! *(?:skip|todo)))*)(?:# *(skip|todo))?", re.I)


def from_pytest(text):
    for test in json.loads(text).get("tests", []):
        call = test.get("call", {})
        strict = "crash" not in call and call.get("longrepr", "").startswith("[XPASS(strict)]")
        yield test["nodeid"], test["outcome"] in ("passed", "xpassed", "subtests passed") or (test["outcome"] == "failed" and strict)


def from_go(text):
    started = set()
    for event in (json.loads(line) for line in text.splitlines() if line.startswith("{")):
        test = f"{event.get('Package')}::{event.get('Test')}"
        if event["Action"] == "run":
            started.add(test)
        if test in started and event["Action"] in ("pass", "fail", "skip"):
            yield test, event["Action"] == "pass"


def from_tap(text):
    points = []
    for line in re.sub(r"(?ms)^( +)---$.*?^\1\.\.\.$", "", text).split("\nBail out!")[0].splitlines():
        point = TAP_POINT.match(line)
        if not point:
            continue
        name = re.sub(r"\\([\\#])", r"\1", point[3].strip()) or f"test {len(points) + 1}"
        for child in reversed(points):
            if child["indent"] <= len(point[1]):
                break
            child["id"] = f"{name} > {child['id']}"
        points.append({"indent": len(point[1]), "id": name, "ok": not point[2] and (point[4] or "").lower() != "skip"})
    return [(point["id"], point["ok"]) for point in points]


def from_junit(element, suites=()):
    if element.tag == "testsuite":
        suites = [*suites, element.get("name", "")]
    if element.tag == "testcase":
        owner = element.get("classname", "")
        owners = [owner] if owner not in ("", "test") else [name for name in suites if name not in ("pytest", "Mocha Tests")]
        ran = element.get("status") not in ("notrun", "disabled")
        ok = ran and not any(child.tag in ("failure", "error", "skipped") for child in element)
        yield "::".join(filter(None, [*owners, element.get("name")])), ok
    else:
        for child in element:
            yield from from_junit(child, suites)


def results_of(text):
    if text.lstrip().startswith("<"):
        return from_junit(ElementTree.fromstring(text.lstrip()))
    if re.search(r'(?m)^\{("Time":"[^"]*",)?"Action":', text):
        return from_go(text)
    return from_pytest(text) if text.lstrip().startswith("{") else from_tap(text)


def passed_tests(report):
    """The ids that passed, and nowhere failed. A report that is absent or cannot be read has none."""
    files = [path for path in report.rglob("*") if path.suffix in (".xml", ".tap", ".json")] if report.is_dir() else [report]
    try:
        results = [result for file in files for result in results_of(file.read_text(errors="replace"))]
    except (OSError, ValueError, KeyError, ElementTree.ParseError):
        return set()
    return {test for test, ok in results if ok} - {test for test, ok in results if not ok}
