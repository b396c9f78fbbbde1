"""What docs/architecture.md says is so. The order of the packages is import-linter's to hold."""

import ast
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
SOURCES = {path: ast.parse(path.read_bytes()) for path in (ROOT / "vectutor").rglob("*.py")}

# For each recipe, a use of what it adds.
USES = {
    "vectutor/isa/vector/shapes.py": """
v = vt.vec([1, 2, 3], name="v")
assert added.reverse(v).numpy().tolist() == [3, 2, 1]
assert "vector.reverse(v)" in repr(vt.draw(added.reverse(v)))
p = vt.program(lambda v: added.reverse(v), v)
assert vt.compare(p, vt.read_mlir(p.to_mlir())).kind == "proved"
""",
    "vectutor/lowering/transpose.py": """
m = vt.vec([[1, 2], [3, 4]])
still, moving = (vt.program(lambda m: vt.vector.transpose(m, p), m) for p in ([0, 1], [1, 0]))
lowered = vt.lower(still, added.drop_identity).program
assert not lowered.ops and vt.compare(still, lowered).kind == "proved"
assert "it moves a dimension" in vt.lower(moving, added.drop_identity).reasons[0]
""",
    "vectutor/read/mlir/arith_ops.py": """
text = '''func.func @f(%v: vector<2xf32>) -> vector<2xi1> {
  %r = math.isnan %v : vector<2xf32>
  return %r : vector<2xi1>
}'''
assert vt.read_mlir(text, v=[1, float("nan")]).run().results[0].numpy().tolist() == [False, True]
""",
    "vectutor/course/catalogue/lesson_04_shuffles.py": """
exercise = vt.exercises["swap-neighbours"]
assert exercise.lesson == "04-shuffles"
assert exercise.check(lambda v: vt.neon.vtrn1q_f32(vt.neon.vextq_f32(v, v, 1), v)).passed
assert not exercise.check(lambda v: vt.neon.vextq_f32(v, v, 2)).passed
""",
}
RECIPES = dict(re.findall(r"(?s)```python\n# (\S+)\n(.*?)```", PAGE))


@pytest.mark.parametrize("file", sorted({*RECIPES, *USES}))
def test_a_recipe_works_in_the_file_that_it_names(file):
    module = file.removesuffix(".py").replace("/", ".")
    script = f"import vectutor as vt, {module} as added\nexec({RECIPES[file]!r}, vars(added))"
    subprocess.run([sys.executable, "-c", script + USES[file]], cwd=ROOT, check=True)


def test_the_path_through_the_core_is_short_and_its_files_exist():
    core, drawing = re.search(
        r"(?s)files of `vectutor/core`(.*?)`vt.draw(.*?)The rest of the core", PAGE
    ).groups()
    path = [ROOT / "vectutor/core" / name for name in re.findall(r"`(\w+\.py)`", core)]
    assert 500 < sum(len(file.read_bytes().splitlines()) for file in path) <= 1500
    pictures = [ROOT / "vectutor/drawing" / name for name in re.findall(r"`([\w/]+\.py)`", drawing)]
    assert pictures and all(file.is_file() for file in pictures)


def test_files_import_each_other_only_where_the_page_says():
    graph = grimp.build_graph("vectutor", cache_dir=None)
    in_circles = {
        module
        for module in graph.modules
        if graph.find_upstream_modules(module) & graph.find_downstream_modules(module)
    }
    assert {module for module in in_circles if not module.startswith("vectutor.core.")} == {
        *(f"vectutor.ir.{name}" for name in ("program", "listing")),
        *(f"vectutor.read.mlir.{name}" for name in ("statement", "function", "unit")),
    }


def test_no_class_name_has_two_meanings():
    files = defaultdict(list)
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                files[node.name.lstrip("_")].append(path.name)
    assert len(files) > 100
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}


def test_instructions_are_made_only_by_the_two_decorators():
    makers = {
        path.name
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Instruction"
    }
    assert makers == {"instruction.py", "family.py"}
