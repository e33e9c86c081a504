"""A kernel's overflows are one finding, and are suppressed one by one. All that one barrier mends is one too."""

import json

from harness import Workspace

KERNEL = """\
__global__ void scale(float *x, const float *gains, const float *table, const int *ids, int n) {
  const float *gain = gains + int(blockIdx.x) * (n / 4);  GAINS
  x += int(blockIdx.x) * n;  SAMPLES
  x[threadIdx.x] *= gain[threadIdx.x / 4] * table[ids[blockIdx.x] * n + threadIdx.x];  TABLE
}
"""
SILENCE = "// NOLINT(warpcheck-stride-overflow)"


def kernel(*silenced):
    text = KERNEL
    for mark in ("GAINS", "SAMPLES", "TABLE"):
        text = text.replace(mark, SILENCE if mark in silenced else "")
    return text


class Folding(Workspace):
    def heads(self, *arguments, status):
        results = self.sarif("k.cu", *arguments, status=status)["results"]
        return [
            result["locations"][0]["physicalLocation"]["region"]["startLine"]
            for result in results
            if not result.get("suppressions")
        ]

    def test_one_finding_whose_fix_covers_all(self):
        self.write("k.cu", kernel())
        self.assertEqual(self.heads(status=1), [3])
        self.warpcheck("k.cu", "--fix", status=1)
        self.assertEqual(self.heads(status=0), [])

    def test_fix_of_some_products_is_not_counted(self):
        helper = "__device__ int row(int id, int n) { return id * n; }\n"
        self.write("k.cu", helper + kernel().replace("ids[blockIdx.x] * n", "row(ids[blockIdx.x], n)"))
        said = self.warpcheck("k.cu", "--fix", status=1).stderr
        self.assertIn("the rest needs --unsafe-fixes", said)
        self.assertIn("fixed 0 of 1", said)
        self.assertEqual(self.heads(status=1), [1])
        self.assertIn("fixed 1 of 1", self.warpcheck("k.cu", "--unsafe-fixes", status=1).stderr)

    def test_comment_covers_its_product_and_the_next_takes_over(self):
        self.write("k.cu", kernel("SAMPLES"))
        self.assertEqual(self.heads(status=1), [4])
        self.write("k.cu", kernel("TABLE", "SAMPLES"))
        self.assertEqual(self.heads(status=1), [2])

    def test_comment_on_the_first_product_of_each_root_covers_all(self):
        self.write("k.cu", kernel("GAINS", "TABLE"))
        self.assertEqual(self.heads(status=0), [])

    def test_baseline_of_first_products_covers_all(self):
        self.write("k.cu", kernel())
        self.warpcheck("k.cu", "--write-baseline", "all.json", status=0)
        baseline = json.loads((self.root / "all.json").read_text())
        self.assertEqual(len(baseline["findings"]), 3)
        for kept, heads in (2, []), (1, [4]):
            self.write("some.json", json.dumps({**baseline, "findings": baseline["findings"][:kept]}))
            self.assertEqual(self.heads("--baseline", "some.json", status=len(heads)), heads)

    def test_kernels_of_one_macro_share_a_finding(self):
        body = "x[int(blockIdx.x) * n + threadIdx.x] = 0;"
        definer = f"#define CLEAR(name, T) __global__ void name(T *x, int n) {{ {body} }}\n"
        self.write("k.cu", definer + "CLEAR(a, float)\nCLEAR(b, short)\nCLEAR(c,\n int)\n")
        self.assertEqual(self.heads(status=1), [3])
        self.write("k.cu", definer + f"CLEAR(a, float)\nCLEAR(b, short) {SILENCE}\n")
        self.assertEqual(self.heads(status=1), [2])
        users = "".join(f"__global__ void {name}(short *x, int n) {{ CLEAR }}\n" for name in "ab")
        self.write("k.cu", f"#define CLEAR {body}\n{users}")
        self.assertEqual(self.heads(status=1), [2, 3])

    def test_least_rank(self):
        self.write("k.cu", kernel())
        rank = self.sarif("k.cu", status=1)["results"][0]["rank"]
        self.assertEqual(self.heads("--min-rank", str(rank), status=1), [3])
        self.assertEqual(self.heads("--min-rank", str(rank + 1), status=0), [])
        self.assertIn("from 0 to 100", self.warpcheck("k.cu", "--min-rank", "high", status=2).stderr)


MIRROR = """\
__global__ void mirror(int *row) {
  __shared__ int tile[64];
  tile[threadIdx.x] = row[threadIdx.x] - row[0];
  row[threadIdx.x] = tile[63 - threadIdx.x];
}
"""
SHARED, GLOBAL = "warpcheck-shared-race", "warpcheck-global-race"


class MissingBarrier(Workspace):
    def rules(self, text, *arguments):
        self.write("k.cu", text)
        return {rule for _, rule in self.bugs("k.cu", *arguments)}

    def test_global_race_that_it_mends_is_a_note(self):
        self.assertEqual(self.rules(MIRROR), {SHARED})
        self.assertIn("leaves a race in global memory", self.warpcheck("k.cu", status=1).stdout)
        self.warpcheck("k.cu", "--unsafe-fixes", "--fix", status=1)
        self.warpcheck("k.cu", status=0)

    def test_within_one_line_it_has_no_fix(self):
        self.assertEqual(self.rules(MIRROR.replace("row[0];\n", "row[0];")), {SHARED})
        self.assertNotIn("fixes", self.sarif("k.cu")["results"][0])

    def test_global_race_that_it_leaves_is_a_finding(self):
        read_again = MIRROR.replace("63 - threadIdx.x]", "63 - threadIdx.x] + row[1]")
        self.assertEqual(self.rules(read_again), {SHARED, GLOBAL})

    def test_race_between_blocks_is_a_finding(self):
        in_blocks = MIRROR.replace("row[threadIdx", "row[size_t(blockIdx.x) * 64 + threadIdx")
        self.assertEqual(self.rules(in_blocks), {SHARED, GLOBAL})

    def test_global_race_is_a_finding_when_the_other_rule_is_off(self):
        self.assertEqual(self.rules(MIRROR, "--checks", "-" + SHARED), {GLOBAL})
