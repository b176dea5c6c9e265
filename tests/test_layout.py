"""The shape of the package, beyond the layers that `make lint` checks."""

from graphlib import TopologicalSorter

import grimp
from sandboxes import SOURCE


def test_no_modules_import_each_other_in_a_circle_even_inside_functions():
    graph = grimp.build_graph("foxroom", exclude_type_checking_imports=True, cache_dir=None)
    # The package's own module loads the public names on demand, for other programs.
    imports = {module: graph.find_modules_directly_imported_by(module) - {"foxroom"} for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


def test_each_folder_of_feature_tests_is_named_for_a_feature():
    tested = {folder.name for folder in (SOURCE / "tests/features").iterdir() if any(folder.glob("test_*.py"))}
    assert tested <= {folder.name for folder in (SOURCE / "foxroom/features").iterdir()}
