"""The three front doors give the same warnings on every reference kernel."""

import re
from collections import defaultdict

from lsp_client import Client

from harness import CLANGD, SOURCE, TIDY, Workspace, place_of


def joined(paths):
    """One unit with each kernel file in a namespace of its own, since parsing the headers is most of the time."""
    include = re.compile(r"^#include .*\n", re.M)
    texts = [path.read_text() for path in paths]
    unit = "".join(dict.fromkeys(line for text in texts for line in include.findall(text)))
    unit = unit.replace('"../', f'"{SOURCE}/kernels/')
    for path, text in zip(paths, texts):
        unit += f"namespace in_{path.stem} {{\n{include.sub('', text)}}}\n"
        unit += "".join(f"#undef {name}\n" for name in re.findall(r"^#define (\w+)", text, re.M))
    return unit


def warnings_among(diagnostics):
    """A verdict is a diagnostic in clang-tidy and clangd, but no result in SARIF."""
    return {diagnostic for diagnostic in diagnostics if diagnostic[2] != "warpcheck-partial"}


class Agreement(Workspace):
    def test_reference_kernels(self):
        groups = defaultdict(list)
        for path in sorted(set(SOURCE.glob("kernels/*/*.cu")) - set(SOURCE.glob("kernels/gaps/*"))):
            groups[path.parent.name, re.search(r"^// arch: (\S+)", path.read_text(), re.M)[1]].append(path)
        files = {}
        for (rule, arch), paths in groups.items():
            self.write(f"{rule}/{arch}.cu", joined(paths))
            files[f"{rule}/{arch}.cu"] = f"nvcc -arch={arch}"
        self.database(files)

        results = self.sarif("-p", "build", "-j1")["results"]
        expected = {(*place_of(result), result["ruleId"]) for result in results if result["level"] == "warning"}
        with self.subTest("clang-tidy"):
            self.assertEqual(warnings_among(self.from_tidy(files)), expected)
        with self.subTest("clangd"):
            self.assertEqual(warnings_among(self.from_clangd(files)), expected)

    def from_tidy(self, files):
        self.warpcheck("export-db", "-p", "build", status=0)
        output = self.run_tool(*TIDY, "-p", "build/warpcheck", "-checks=-*,warpcheck-*", *files).stdout
        found = re.findall(r"([\w-]+/\w+\.cu):(\d+):\d+: warning: .* \[([\w-]+)\]", output)
        return {(file, int(line), rule) for file, line, rule in found}

    def from_clangd(self, files):
        found = set()
        with Client([CLANGD], self.root) as client:
            for file in files:
                for diagnostic in client.open(self.root / file):
                    if diagnostic["severity"] <= 2 and diagnostic["source"] == "clang-tidy":
                        found.add((file, diagnostic["range"]["start"]["line"] + 1, diagnostic["code"]))
                client.close(self.root / file)
        return found
