"""The three front doors give the same warnings on every reference kernel."""

import re
import shutil

from lsp_client import Client

from harness import CLANGD, SOURCE, TIDY, Workspace, place_of


class Agreement(Workspace):
    def test_reference_kernels(self):
        shutil.copytree(SOURCE / "kernels", self.root, dirs_exist_ok=True)
        files = sorted(str(path.relative_to(self.root)) for path in self.root.glob("*/*.cu"))
        arch = re.compile(r"^// arch: (\S+)", re.M)
        self.database({file: f"nvcc -arch={arch.search((self.root / file).read_text())[1]}" for file in files})

        results = self.sarif("-p", "build", "-j1")["results"]
        expected = {(*place_of(result), result["ruleId"]) for result in results if result["level"] == "warning"}
        with self.subTest("clang-tidy"):
            self.assertEqual(self.from_tidy(files), expected)
        with self.subTest("clangd"):
            self.assertEqual(self.from_clangd(files), expected)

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
