"""A report as JUnit XML. Readers ignore points, so they stand as properties."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.report import Report
from grader.reports import wording
from grader.text import one_line

# A skipped test earned nothing, so it must not look harmless.
_ELEMENTS = {"passed": None, "grader_error": "error"}


def render(report: Report) -> str:
    kinds = [_ELEMENTS.get(result.verdict, "failure") for result in report.test_results]
    root = Element("testsuites")
    counts = {"tests": str(len(kinds)), "failures": str(kinds.count("failure")), "errors": str(kinds.count("error"))}
    suite = SubElement(root, "testsuite", counts, name=one_line(report.assignment))
    properties = SubElement(suite, "properties")
    for name, value in (("points", report.points), ("maxPoints", report.max_points), ("score", report.score)):
        SubElement(properties, "property", name=name, value="" if value is None else str(value))
    for result, kind in zip(report.test_results, kinds, strict=True):
        case = SubElement(suite, "testcase", classname=one_line(report.assignment), name=one_line(result.test_name))
        for name, known in (("file", result.file), ("line", result.line), ("time", result.wall_time)):
            if known is not None:
                case.set(name, str(known))
        if kind:
            summary = result.diagnosis or result.verdict
            SubElement(case, kind, type=result.verdict, message=summary).text = wording.in_gutter(
                wording.advice(report, result)
            )
    SubElement(suite, "system-out").text = "\n".join([wording.total(report), *wording.remarks(report)])
    indent(root)
    return tostring(root, "unicode", xml_declaration=False) + "\n"
