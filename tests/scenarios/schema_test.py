"""The JSON Schema of scenarios takes what reckon takes."""

import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import jsonschema
import yaml

SCHEMA = json.loads(subprocess.check_output(["cli/reckon", "schema"]))
POD = "{apiVersion: v1, kind: Pod, metadata: {name: a}}"
BAD = [
    "step: []",
    "faults: [lagg]",
    "variants: [edits]",
    "quiet: soon",
    "waive: [{}]",
    "workloads: {node: 1}",
    "files: [{release: a}]",
    "objects: [{apiVersion: v1, kind: Pod}]",
    "expect: [{rule: 'true'}]",
    f"expect: [{{name: a, rule: 'true', condition: Ready, object: {POD}}}]",
    "steps: [{wait: 5}]",
    "steps: [{wait: 1s, settle: }]",
    "steps: [{repeat: 0, steps: [settle]}]",
    f"steps: [{{apply: {POD}, selector: a=b}}]",
    f"steps: [{{patch: {POD}, jsonPatch: []}}]",
    f"steps: [{{delete: {POD}, refused: 403}}]",
    "steps: [{check: 'true', timeout: 1s}]",
]


def fits(text):
    return jsonschema.Draft7Validator(SCHEMA).is_valid(yaml.safe_load(text))


def complaint(text):
    """What reckon says is wrong with the scenario."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        file.write(text)
        file.flush()
        command = ["examples/gallery/gallery", "explore", file.name, "--controllers", "old_spec/fixed", "--seeds", "1"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr


def names_offered(text):
    return set(re.search(r"the \w+ are (.*)", complaint(text))[1].split(", "))


class SchemaTest(unittest.TestCase):
    def test_it_is_a_schema(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)

    def test_good_scenarios_fit(self):
        texts = [path.read_text() for path in Path("examples/gallery/scenarios").glob("*.yaml")]
        texts = [text for text in texts if "steps:" in text]
        self.assertGreater(len(texts), 30)
        texts += Path("tests/fuzz/seeds/scenario.txt").read_text().splitlines()
        texts += re.findall(r"```yaml\n(.*?)```", Path("docs/scenarios.md").read_text(), re.DOTALL)
        for text in texts:
            self.assertTrue(fits(text), text)

    def test_both_refuse_bad_ones(self):
        for text in BAD:
            self.assertFalse(fits(text), text)
            self.assertRegex(complaint(text), r"\.yaml", text)

    def test_it_has_every_name_that_reckon_reads(self):
        top, parts = SCHEMA["properties"], SCHEMA["definitions"]
        step_keys = {key for form in parts["step"]["anyOf"] for key in form.get("properties", ())}
        for text, names in {
            "x: 1": top,
            "steps: [{x: 1}]": step_keys,
            "faults: [x]": top["faults"]["items"]["enum"],
            "variants: [x]": parts["variant"]["enum"],
            "expect: [{x: 1}]": parts["assertion"]["properties"],
            "kinds: [{x: 1}]": top["kinds"]["items"]["properties"],
            "waive: [{x: 1}]": top["waive"]["items"]["anyOf"][1]["properties"],
        }.items():
            self.assertEqual(names_offered(text), set(names), text)


if __name__ == "__main__":
    unittest.main()
