import nbformat
from nbformat.v4 import new_code_cell, new_notebook

CELLS = [
    "import torch\nimport lis640",
    "%time y = 1\nclass Sigmoid(torch.autograd.Function):\n    @staticmethod\n"
    "    def forward(ctx, x):\n        ctx.y = 1 / (1 + torch.exp(-x))\n        return ctx.y + 0\n"
    "    @staticmethod\n    def backward(ctx, grad_out):\n"
    "        return grad_out * ctx.y * (1 + ctx.y)",
    "lis640.check(Sigmoid)",
]


def test_a_kernel_and_the_saved_file_point_at_the_same_line(tmp_path, execute, shown, check_saved):
    path = tmp_path / "hw.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(code) for code in CELLS]), path)
    (page,) = shown(execute(path), "lis640.check", "text/html")
    assert "the cell of Sigmoid, line 9: a sign is wrong" in page and "1 - ctx.y" not in page
    (result,) = check_saved(path).exercises
    assert [(line.cell, line.line) for line in result.lines] == [(2, 9)]
