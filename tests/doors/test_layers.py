"""The sources keep to the order of layers that cmake/Layers.cmake declares."""

import re
import unittest

from harness import SOURCE

FOLDERS = {}
USES = {}
for name, folder, rest in re.findall(
    r"^warpcheck_layer\((\w+) (\S+?)(?: (.*))?\)$", (SOURCE / "cmake/Layers.cmake").read_text(), re.M
):
    FOLDERS[name] = folder
    direct = rest.split("LINKS")[0].split()[1:]
    # A layer that is named before it is declared fails here, so there can be no ring.
    USES[name] = {name}.union(*(USES[used] for used in direct))


def layer_of(path):
    return next((name for name, folder in FOLDERS.items() if path.startswith(folder + "/")), None)


def includes():
    """Each source's path, with each header that it includes."""
    for top in ("analyzer", "checkers"):
        for file in (SOURCE / top).rglob("*"):
            if file.suffix in (".h", ".cpp"):
                for header in re.findall(r'^#include [<"](.*)[>"]', file.read_text(), re.M):
                    yield str(file.relative_to(SOURCE)), header


class Layers(unittest.TestCase):
    def test_each_file_includes_only_layers_below_its_own(self):
        own = [(file, header) for file, header in includes() if re.match("analyzer/|checkers/|tools/", header)]
        self.assertTrue(own)
        self.assertEqual([pair for pair in own if layer_of(pair[1]) not in USES.get(layer_of(pair[0]), ())], [])

    def test_front_ends_know_no_checker_and_a_run_no_judge(self):
        self.assertNotIn("checkers", USES["frontend"] | USES["triton"])
        self.assertNotIn("judge", USES["exec"])

    def test_large_libraries_stay_in_one_layer(self):
        for prefix, layer in {"z3": "smt", "clang/AST": "frontend", "tree_sitter": "triton"}.items():
            self.assertEqual({layer_of(file) for file, header in includes() if header.startswith(prefix)}, {layer})

    def test_architecture_page_lists_the_tree(self):
        listed = set(re.findall(r"^\| `([\w/]+)/` \|", (SOURCE / "docs/architecture.md").read_text(), re.M))
        folders = {file.rsplit("/", 1)[0] for file, _ in includes()}
        self.assertEqual({folder for folder in listed if re.match("analyzer|checkers", folder)}, folders)
