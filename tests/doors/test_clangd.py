"""The language server, over real LSP."""

from lsp_client import Client

from harness import CLANGD, NO_RACE, OVERFLOW, RACE, SAMPLE_BUGS, SOURCE, Workspace


def codes(diagnostics):
    """Of the errors and warnings."""
    return [diagnostic["code"] for diagnostic in diagnostics if diagnostic["severity"] <= 2]


def edited(text, edits):
    lines = text.split("\n")
    for edit in sorted(edits, key=lambda edit: -edit["range"]["start"]["character"]):
        start, end = edit["range"]["start"], edit["range"]["end"]
        line = lines[start["line"]]
        lines[start["line"]] = line[: start["character"]] + edit["newText"] + line[end["character"] :]
    return "\n".join(lines)


class Clangd(Workspace):
    def start(self):
        return self.enterContext(Client([CLANGD], self.root))

    def test_sample_with_its_nvcc_database(self):
        self.copy_sample()
        self.write(".clang-tidy", "Checks: '-*,bugprone-use-after-move'\n")
        client = self.start()
        for file, rule in SAMPLE_BUGS:
            (diagnostic,) = client.open(self.root / file)
            self.assertEqual(diagnostic["code"], rule)
            self.assertTrue(diagnostic["relatedInformation"])

    def test_unsaved_edits_with_no_database(self):
        path = self.write("k.cu", NO_RACE)
        client = self.start()
        self.assertEqual(client.open(path), [])
        self.assertEqual(codes(client.edit(path, RACE)), ["warpcheck-shared-race"])
        for length in range(20, len(RACE), 37):
            client.edit(path, RACE[:length])
        self.assertEqual(client.edit(path, NO_RACE), [])

    def test_findings_follow_their_lines(self):
        def lines(diagnostic):
            places = [diagnostic, *(related["location"] for related in diagnostic["relatedInformation"])]
            return [place["range"]["start"]["line"] for place in places]

        path = self.write("k.cu", RACE)
        client = self.start()
        (first,) = client.open(path)
        (moved,) = client.edit(path, "int added;\n\n" + RACE)
        self.assertEqual(lines(moved), [line + 2 for line in lines(first)])
        self.assertEqual(client.edit(path, RACE.replace("63 - ", "")), [])

    def test_quick_fixes(self):
        path = self.write("k.cu", "")
        client = self.start()
        client.open(path)
        for text in (OVERFLOW, RACE):
            (diagnostic,) = client.edit(path, text)
            (edits,) = client.quick_fixes(path, diagnostic)[0]["edit"]["changes"].values()
            self.assertEqual(client.edit(path, edited(text, edits)), [])

    def test_finding_inside_a_header_shows_at_the_call(self):
        helper = RACE.split("void run")[0].replace("__global__", "__device__")
        self.write("include/helper.cuh", "#pragma once\n" + helper)
        kernel = "#include <helper.cuh>\n__global__ void k(int *data) {\n  reverse(data);\n}\n"
        path = self.write("k.cu", kernel + "void run(int *data) { k<<<1, 64>>>(data); }\n")
        header = self.write("k.cuh", path.read_text())
        self.write("build/includes.rsp", "-I../include")
        self.database({"k.cu": "nvcc --options-file includes.rsp -x cu"})
        client = self.start()
        for file in (path, header):
            (diagnostic,) = client.open(file)
            self.assertEqual((diagnostic["code"], diagnostic["range"]["start"]["line"]), ("warpcheck-shared-race", 2))

    def test_code_that_only_nvcc_takes(self):
        path = self.write("k.cu", (SOURCE / "testdata/dialect/nvcc_only.cu").read_text() + RACE)
        self.database({"k.cu": "nvcc -arch=sm_90 -rdc=true"})
        diagnostics = self.start().open(path)
        self.assertEqual([diagnostic for diagnostic in diagnostics if diagnostic["severity"] == 1], [])
        self.assertIn("warpcheck-shared-race", codes(diagnostics))

    def test_bad_configuration_is_shown(self):
        self.write(".warpcheck.yaml", "colour: red\n")
        (diagnostic,) = self.start().open(self.write("k.cu", NO_RACE))
        self.assertIn("unknown key 'colour'", diagnostic["message"])
