"""Operators that are given as `kopf run` takes them: several files, or modules."""

import sys

import pytest
from pages import EXAMPLES, PRELUDE
from reckon import ReckonError
from reckon.sim import Operator

CHILD = """
starts = []

@kopf.on.resume("example.com", "pages")
@on_create
def %s(**_):
    starts.append(1)
    return len(starts)
"""


@pytest.fixture
def run(reckon_sim, tmp_path):
    """The last probe restarts the operator, so a 1 in the status shows that its module was loaded again."""

    def search(operator, rule):
        (tmp_path / "scenario.yaml").write_text(f"""
            files: [{EXAMPLES}/page_crd.yaml]
            steps: [apply: {{apiVersion: example.com/v1, kind: Page, metadata: {{name: a}}}}]
            expect: [{{name: result, each: {{apiVersion: example.com/v1, kind: Page}}, rule: "{rule}"}}]
        """)
        return reckon_sim.search(operator, tmp_path / "scenario.yaml", seeds=1)

    return search


def test_the_handlers_of_every_file_run(run, write_operator):
    files = [write_operator("one/main.py", CHILD % "one"), write_operator("two/main.py", CHILD % "two")]
    assert run(Operator(files), "object.status.one == 1 && object.status.two == 1").ok


@pytest.mark.parametrize("directory", ["src", "site-packages"])
def test_a_module_is_imported_anew_at_each_start(run, tmp_path, directory):
    package = tmp_path / directory / "pages_operator"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("")
    (package / "main.py").write_text("from . import handlers")
    (package / "handlers.py").write_text(PRELUDE + CHILD % "made")
    assert run(Operator(modules=["pages_operator.main"], python_path=[package.parent]), "object.status.made == 1").ok
    assert "pages_operator" not in sys.modules


def test_two_operators_may_wait_inside_an_import_of_the_same_name(search, write_operator):
    write_operator("cache.py", "client.CoreV1Api().list_namespace()")
    other = write_operator("other.py", "import cache")
    assert search("import cache" + CHILD % "made", "status.made == 1", operators=[other], patience=5).ok


@pytest.mark.parametrize(
    ("operator", "error"),
    [
        (Operator(), "needs a file or a module"),
        (Operator(modules="a.b"), "modules must be a list"),
        (Operator(modules=["pages"]), "the test has imported pages"),
        (Operator(modules=["absent"], python_path=["absent"]), "absent, in an operator's python_path, is not a dir"),
        (Operator(modules=["absent"]), "(?s)cannot load absent.*No module named 'absent'"),
    ],
)
def test_a_mistake_is_named(run, operator, error):
    with pytest.raises(ReckonError, match=error):
        run(operator, "true")
