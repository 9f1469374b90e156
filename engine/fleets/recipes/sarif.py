"""Reading SARIF 2.1: only the parts that say what was found and where."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from engine.errors import UserError
from engine.fleets.recipes.findings import Finding

_NOT_DEFECTS = ("pass", "notApplicable", "informational")


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class Message(Part):
    text: str | None = None
    id: str | None = None
    arguments: list[str] = []


class Artifact(Part):
    uri: str | None = None
    uri_base_id: str | None = None
    index: int = -1


class Region(Part):
    start_line: int | None = None
    start_column: int | None = None


class Physical(Part):
    artifact_location: Artifact | None = None
    region: Region | None = None


class Location(Part):
    physical_location: Physical | None = None


class Rule(Part):
    id: str | None = None
    message_strings: dict[str, Message] = {}


class Suppression(Part):
    status: str = "accepted"


class Result(Part):
    message: Message
    rule_id: str | None = None
    rule_index: int = -1
    rule: Rule | None = None
    kind: str = "fail"
    baseline_state: str | None = None
    locations: list[Location] | None = None
    suppressions: list[Suppression] | None = None

    def is_open(self) -> bool:
        suppressed = any(suppression.status == "accepted" for suppression in self.suppressions or ())
        return not suppressed and self.kind not in _NOT_DEFECTS and self.baseline_state != "absent"


class Driver(Part):
    rules: list[Rule] | None = None


class Tool(Part):
    driver: Driver | None = None


class Listed(Part):
    location: Artifact | None = None


class Invocation(Part):
    execution_successful: bool = True


class Run(Part):
    tool: Tool | None = None
    results: list[Result] | None = None
    artifacts: list[Listed] | None = None
    invocations: list[Invocation] | None = None
    original_uri_base_ids: dict[str, Artifact] = {}

    def findings(self) -> Iterator[Finding]:
        # Some tools call a run unsuccessful because it found something, so only an empty one is taken as failed.
        failed = not all(invocation.execution_successful for invocation in self.invocations or ())
        if self.results is None or (failed and not self.results):
            raise UserError("Its SARIF says that the tool did not finish.")
        rules = (self.tool and self.tool.driver and self.tool.driver.rules) or []
        by_id = {rule.id: rule for rule in rules}
        for result in filter(Result.is_open, self.results):
            indexed = rules[result.rule_index] if 0 <= result.rule_index < len(rules) else result.rule
            rule_id = result.rule_id or (indexed.id if indexed else None)
            finding = Finding(_text(result.message, by_id.get(rule_id)) or rule_id or "", rule=rule_id)
            if result.locations and (place := result.locations[0].physical_location):
                finding.path = self._path(place.artifact_location)
                if place.region:
                    finding.line, finding.column = place.region.start_line, place.region.start_column
            yield finding

    def _path(self, artifact: Artifact | None) -> str | None:
        if artifact and not artifact.uri and self.artifacts and 0 <= artifact.index < len(self.artifacts):
            artifact = self.artifacts[artifact.index].location
        if not artifact or not artifact.uri:
            return None
        uri, base_id, bases = artifact.uri, artifact.uri_base_id, dict(self.original_uri_base_ids)
        while not uri.startswith(("file:", "/")) and (base := bases.pop(base_id or "", None)) and base.uri:
            uri, base_id = f"{base.uri.removesuffix('/')}/{uri}", base.uri_base_id
        return uri if uri.startswith("file:") else unquote(uri)


class Log(Part):
    runs: list[Run]


def _text(message: Message, rule: Rule | None) -> str:
    template = rule.message_strings.get(message.id or "") if rule else None
    text = message.text or (template and template.text) or ""
    arguments = {f"{{{number}}}": argument for number, argument in enumerate(message.arguments)}
    return re.sub(r"\{\d+\}", lambda slot: arguments.get(slot[0], slot[0]), text) if arguments else text
