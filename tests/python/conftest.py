import json
import textwrap

import pytest
from pages import EXAMPLES, PAGE, PRELUDE


@pytest.fixture
def write_operator(tmp_path):
    def write(name, source):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(PRELUDE + textwrap.dedent(source))
        return path

    return write


@pytest.fixture
def search(reckon_sim, write_operator, tmp_path):
    """Creates a Page under an operator, with no variants unless `scenario` has some.

    `expect` is CEL over the Page's final `status`.
    """

    def run(source, expect=None, scenario=None, seeds=1, **options):
        steps = {"files": [str(EXAMPLES / "page_crd.yaml")], "steps": [{"apply": PAGE}], "variants": []}
        steps |= scenario or {}
        if expect:
            each = {"apiVersion": "example.com/v1", "kind": "Page"}
            steps["expect"] = [{"name": "result", "each": each, "rule": expect.replace("status", "object.status")}]
        (tmp_path / "scenario.yaml").write_text(json.dumps(steps))
        operator = write_operator("handlers.py", source)
        report = reckon_sim.search(operator, tmp_path / "scenario.yaml", seeds=seeds, **options)
        print(report.text)
        return report

    return run
