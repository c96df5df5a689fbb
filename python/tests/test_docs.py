import doctest
import json
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import zug

ROOT = Path(__file__).parents[2]


def test_the_manual_is_true():
    page = (ROOT / "docs/package.md").read_text().replace("```", "\n")
    examples = doctest.DocTestParser().get_doctest(page + zug.__doc__, {}, "package.md", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert failed == 0 and attempted > 15


def test_the_notebook_draws_and_proves():
    shell = InteractiveShell.instance()
    results = []
    with capture_output() as captured:
        for cell in json.loads((ROOT / "examples/tour.ipynb").read_text())["cells"]:
            if cell["cell_type"] == "code":
                results.append(shell.run_cell("".join(cell["source"])))
    for result in results:
        result.raise_error()
    assert any(isinstance(result.result, zug.Table) for result in results)
    assert "(proved for all sizes)" in captured.stdout
