import json

import pytest

IMPORT = "import numpy as np"


def notebook(*sources, language="python"):
    output = {"output_type": "stream", "name": "stdout", "text": ['é "source": np.zeros(3)\n']}
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["np.zeros(3)"]}]
    cells += [
        {"cell_type": "code", "metadata": {}, "outputs": [output], "source": text.splitlines(True)}
        for text in sources
    ]
    metadata = {"kernelspec": {"language": language}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4}


def converted_cells(project, *sources):
    project.write({"n.ipynb": json.dumps(notebook(*sources), indent=1)})
    project.run("convert", "n.ipynb")
    project.run("convert", "n.ipynb", "--check")
    return ["".join(cell["source"]) for cell in json.loads(project.read("n.ipynb"))["cells"][1:]]


def test_cells_are_one_module(project):
    cells = converted_cells(project, IMPORT, "x = np.zeros((2, 3))", "", "n = x.size  # all\n")
    assert "import torch" in cells[0] and cells[1].startswith("x = torch.zeros(")
    assert cells[2:] == ["", "n = x.numel()  # all\n"]


@pytest.mark.parametrize(
    "layout",
    [
        lambda n: json.dumps(n, indent=1, ensure_ascii=False) + "\n",
        lambda n: json.dumps(n, indent=2).replace("\n", "\r\n"),
        lambda n: "\ufeff" + json.dumps(n),
    ],
    ids=["jupyter", "crlf", "one line"],
)
def test_only_sources_change(project, layout):
    original = notebook(IMPORT, "x = np.zeros(3)  # é\ny = 1")
    project.write({"n.ipynb": layout(original)})
    assert project.converted_by(".") == {"n.ipynb"}
    converted = json.loads(project.read("n.ipynb").removeprefix("\ufeff"))
    for old, new in zip(original["cells"][1:], converted["cells"][1:]):
        old["source"] = new["source"]
    assert project.read("n.ipynb") == layout(original)


def test_magics_stay(project):
    kept = [
        "%matplotlib inline\n!echo it's \\\n  long",
        "%%bash\necho np.zeros(3) (",
        "files = !ls\nfor file in files:\n    !wc {file}\nlen?",
        "pip install -U something",
        "k = (5\n% 3)\ntext = '''\n%not a magic\n'''\nrun = 1\nrun - k",
    ]
    cells = converted_cells(project, IMPORT, "x = np.zeros(3)", *kept)
    assert "torch.zeros" in cells[1] and cells[2:] == kept


def test_new_imports_come_after_installation(project):
    cells = converted_cells(project, "%pip install torch", f"%env A=1\n{IMPORT}", "x = np.zeros(3)")
    assert cells[:2] == ["%pip install torch", "%env A=1\nimport torch"]


def test_code_in_timing_magics_is_converted(project):
    sources = ["%%time\nx = np.zeros(3)", "%timeit -n 2 np.ones(3)", "np.ones(3);"]
    cell, line, hidden = converted_cells(project, IMPORT, *sources)[1:]
    assert cell.startswith("%%time\nx = torch.zeros(")
    assert line.startswith("%timeit -n 2 ") and "torch.ones(" in line and "\n" not in line
    assert "torch.ones(" in hidden and hidden.endswith(";")


def test_numpy_stays_imported_for_a_magic_that_names_it(project):
    assert IMPORT in converted_cells(project, IMPORT, "x = np.zeros(3)", "np.zeros?")[0]


def test_finding_names_its_cell_and_its_line_in_the_file(project):
    project.write({"n.ipynb": json.dumps(notebook("%time x = 1", project.WARNS), indent=1)})
    lines = project.read("n.ipynb").splitlines()
    [finding] = [f for f in project.report(".")["findings"] if f["code"] == "as-strided"]
    assert finding["message"].startswith("In cell 3, line 5: ")
    assert "as_strided" in lines[finding["line"] - 1]


def test_other_languages_are_left_alone(project):
    project.write({"n.ipynb": json.dumps(notebook("numpy <- c(1, 2) %*% 3", language="R"))})
    assert project.converted_by(".") == set()


@pytest.mark.parametrize(
    "content", ["{", "[]", '{"worksheets": []}', json.dumps(notebook("def ("))]
)
def test_broken_notebook_is_an_error(project, content):
    project.write({"n.ipynb": content})
    assert project.report(".", status=2)["findings"][0]["code"] == "parse-error"
    assert project.read("n.ipynb") == content
