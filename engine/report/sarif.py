"""The report's filings as SARIF 2.1.0, which code scanning services and editors read."""

import json
from pathlib import PurePosixPath
from urllib.parse import quote

from engine.report.model import FilingRow, Report

_ROOT = "SRCROOT"


def render_sarif(report: Report) -> str:
    """One result a row. A filing without a rule goes under the name of the first fleet that raised it."""
    rules = [{"id": rule} for rule in dict.fromkeys(map(_rule, report.filings))]
    run = {
        "tool": {"driver": {"name": "Fleet Command", "rules": rules}},
        "originalUriBaseIds": {_ROOT: {"uri": PurePosixPath(report.root).as_uri().rstrip("/") + "/"}},
        "results": [_result(row) for row in report.filings],
    }
    return json.dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _rule(row: FilingRow) -> str:
    return row.rule or row.raised_by[0]


def _result(row: FilingRow) -> dict[str, object]:
    said = (words for raised in row.texts for words in (raised.filing.title, raised.filing.body, raised.filing.ref))
    return {
        "ruleId": _rule(row),
        "level": "warning",
        "message": {"text": "\n\n".join(dict.fromkeys(filter(None, said)))},
        "locations": [{"physicalLocation": _location(row.path, row.line)}] if row.path else [],
        "partialFingerprints": {"fleetCommand/v1": row.id},
        "baselineState": "new" if row.new else "unchanged",
        "properties": {"raisedBy": row.raised_by},
    }


def _location(path: str, line: int | None) -> dict[str, object]:
    file = {"uri": PurePosixPath(path).as_uri()} if path.startswith("/") else {"uri": quote(path), "uriBaseId": _ROOT}
    return {"artifactLocation": file, **({"region": {"startLine": line}} if line else {})}
