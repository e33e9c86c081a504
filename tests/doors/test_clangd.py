"""The language server, over real LSP."""

from lsp_client import Client

from harness import CLANGD, NO_RACE, OVERFLOW, RACE, SAMPLE_BUGS, SOURCE, Workspace

# The character before the product takes two columns of UTF-16, and four bytes.
TRITON = """\
import triton
import triton.language as tl
@triton.jit
def k(x, stride, B: tl.constexpr):
    "\U0001F600"; tl.store(x + tl.program_id(0) * stride + tl.arange(0, B), 0)
def run(x):
    k[(x.shape[0],)](x, x.stride(0), B=128)
"""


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

    def test_hover_is_answered_while_the_analysis_runs(self):
        path = self.write("k.cu", "int answer;\n" + RACE)
        client = self.start()
        client.open(path)
        self.write(".warpcheck.yaml", "budget: 1000\n")
        endless = (SOURCE / "kernels/gaps/unfinished.cu").read_text()
        client.change(path, {"text": path.read_text().replace("run", "other") + endless})
        self.assertIn("answer", str(client.hover(path, 0, 5)))
        self.assertIn("warpcheck-pending", [diagnostic["code"] for diagnostic in client.next_diagnostics()])
        self.assertEqual(codes(client.edit(path, RACE)), ["warpcheck-shared-race"])

    def test_findings_stay_while_an_edit_is_analysed(self):
        path = self.write("k.cu", RACE)
        client = self.start()
        (race,) = client.open(path)
        self.write(".warpcheck.yaml", "budget: 1000\n")
        endless = (SOURCE / "kernels/gaps/unfinished.cu").read_text()
        client.change(path, {"text": "\n\n" + RACE.replace("run", "other") + endless})
        carried, pending = client.next_diagnostics()
        self.assertEqual((carried["code"], pending["code"]), (race["code"], "warpcheck-pending"))
        self.assertEqual(carried["range"]["start"]["line"], race["range"]["start"]["line"] + 2)
        self.assertEqual(client.edit(path, NO_RACE), [])

    def test_header_that_the_parser_left_open(self):
        text = "#include <mma.h>\nconstexpr int kSlots = 64;\n#include <cuda_bf16.h>\n" + RACE
        text = text.replace("int *data", "__nv_bfloat16 *data").replace("int tile", "float tile")
        self.assertEqual(codes(self.start().open(self.write("k.cu", text))), ["warpcheck-shared-race"])

    def test_template_in_an_open_header_gets_a_hint(self):
        (hint,) = self.start().open(self.write("k.cuh", "template <int N>\n" + RACE.split("void run")[0]))
        self.assertEqual((hint["severity"], hint["range"]["start"]["line"]), (4, 1))
        self.assertIn("never instantiated", hint["message"])

    def test_changed_header_shows_at_the_next_edit(self):
        self.write("sync.h", "#define SYNC __syncthreads()\n")
        text = '#include "sync.h"\n' + NO_RACE.replace("__syncthreads()", "SYNC")
        path = self.write("k.cu", text)
        client = self.start()
        self.assertEqual(client.open(path), [])
        self.write("sync.h", "#define SYNC\n")
        self.assertEqual(codes(client.edit(path, text + "\n")), ["warpcheck-shared-race"])

    def test_comments_suppress(self):
        path = self.write("k.cu", RACE.replace("x];\n}", "x];  // NOLINT(warpcheck-shared-race)\n}"))
        client = self.start()
        self.assertEqual(client.open(path), [])
        endless = NO_RACE.replace("  __syncthreads();", "  for (;;) __syncthreads();")
        self.assertEqual(codes(client.edit(path, endless)), ["warpcheck-partial"])
        self.assertEqual(client.edit(path, "// NOLINTNEXTLINE(warpcheck-partial)\n" + endless), [])

    def test_clangd_configuration_suppresses(self):
        for folder, (names, shown) in enumerate(
            {
                "[warpcheck-shared-race]": [],
                "'*'": [],
                "[warpcheck-shared-bounds, unused_variable]": ["warpcheck-shared-race"],
            }.items()
        ):
            self.write(f"{folder}/.clangd", f"Diagnostics:\n  Suppress: {names}\n")
            self.assertEqual(codes(self.start().open(self.write(f"{folder}/k.cu", RACE))), shown, names)

    def test_findings_show_where_the_compiler_is_silenced_or_has_failed(self):
        self.write(".clangd", "CompileFlags:\n  Add: [-w, -Wfatal-errors]\n")
        path = self.write("k.cu", RACE)
        client = self.start()
        self.assertEqual(codes(client.open(path)), ["warpcheck-shared-race"])
        self.assertIn("warpcheck-shared-race", codes(client.edit(path, RACE + "int broken = ;\n")))

    def test_warnings_as_errors(self):
        self.write(".clang-tidy", "WarningsAsErrors: 'warpcheck-shared-*'\n")
        path = self.write("k.cu", RACE)
        client = self.start()
        self.assertEqual([diagnostic["severity"] for diagnostic in client.open(path)], [1])
        self.assertEqual([diagnostic["severity"] for diagnostic in client.edit(path, OVERFLOW)], [2])

    def test_triton_findings_and_fixes(self):
        path = self.write("rows é.py", "")
        client = self.start()
        self.assertEqual(client.open(path), [])
        (diagnostic,) = client.edit(path, TRITON)
        self.assertEqual(diagnostic["code"], "warpcheck-stride-overflow")
        self.assertIsNone(client.hover(path, 0, 0))
        (edits,) = client.quick_fixes(path, diagnostic)[0]["edit"]["changes"].values()
        for edit in reversed(edits):
            client.change(path, {"range": edit["range"], "text": edit["newText"]})
        self.assertEqual(client.diagnostics(), [])
        self.assertEqual(codes(client.edit(path, TRITON + "def (")), [])
