"""What a user is told of proofs."""

from harness import NO_RACE, RACE, Workspace

RACE_FREE = "warpcheck-shared-race"
BOUNDS = "warpcheck-shared-bounds"
ROUNDS = """\
__global__ void k(int *data, int n) {
  __shared__ int tile[64];
  for (int i = 0; i < n; ++i) {
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[INDEX];
    LAST;
  }
}
void run(int *data, int n) { k<<<1, 64>>>(data, n); }
"""
# The padding makes the kernel too large for all of its instantiations to be run.
TEMPLATE = """\
template <int N> __global__ void k(int *data) {
  __shared__ int tile[64];
  tile[threadIdx.x %% (N == BROKEN ? 32 : 64)] = threadIdx.x;
  __syncthreads();
  int sum = tile[63 - threadIdx.x];
  %s
  data[threadIdx.x] = sum;
}
void run(int *data) { %s }
""" % ("sum = sum * 3 + 1; " * 400, " ".join(f"k<{n}><<<1, 64>>>(data);" for n in range(12)))


class Proofs(Workspace):
    def verdict(self, source, *arguments, status=0):
        self.write("k.cu", source)
        return self.sarif("k.cu", *arguments, status=status)["properties"]["kernels"][0]

    def rounds(self, index="63 - threadIdx.x", last="__syncthreads()"):
        verdict = self.verdict(ROUNDS.replace("INDEX", index).replace("LAST", last))
        return verdict["proved"], {entry["reason"]: entry["weight"] for entry in verdict["coverage"]}

    def test_a_proof_stands_in_for_the_run(self):
        proved, ledger = self.rounds()
        self.assertLessEqual({RACE_FREE, BOUNDS, "warpcheck-barrier-divergence"}, set(proved))
        self.assertNotIn("loop-cut", ledger)

    def test_an_index_that_is_trusted_is_not_proved_in_bounds(self):
        proved, ledger = self.rounds(index="data[64]")
        self.assertIn(RACE_FREE, proved)
        self.assertNotIn(BOUNDS, proved)
        self.assertIn("index-trusted", ledger)

    def test_a_proof_of_order_closes_what_the_run_could_not(self):
        nest = "for (int a = 0; a < 99; ++a) for (int b = 0; b < 99; ++b) data[threadIdx.x] += tile[data[64 + a * b]];"
        source = ROUNDS.replace("INDEX", "0").replace("LAST", nest + "LAST").replace("64>>>", "1024>>>")
        source = source.replace("tile[64]", "tile[1024]")
        options = ("--budget", "0.02", "--checks=-global-race")
        verdict = self.verdict(source.replace("LAST", "__syncthreads()"), *options)
        self.assertEqual(verdict["status"], "checked")
        self.assertLessEqual({"index-trusted", "addresses-sampled"}, {entry["reason"] for entry in verdict["coverage"]})
        unproved = source.replace("LAST", "if (i != 1000000) __syncthreads()")
        self.assertEqual(self.verdict(unproved, *options)["status"], "partial")

    def test_a_lead_too_far_to_run_is_in_the_ledger(self):
        proved, ledger = self.rounds(last="if (i != 1000000) __syncthreads()")
        self.assertEqual((proved, ledger["lead-open"]), ([], "bound"))

    def test_totals_and_assumptions(self):
        self.write("k.cu", NO_RACE)
        output = self.warpcheck("k.cu", "--verbose", status=0).stdout
        self.assertRegex(output, "note: proved free of .*shared-race, given that: only the launches in sight count")
        self.assertTrue(output.endswith("; 1 proved free of shared races\n"), output)

    def test_nothing_is_proved_of_a_broken_kernel_or_a_rule_that_is_off(self):
        self.assertEqual(self.verdict(RACE, status=1)["proved"], [])
        self.assertEqual(self.verdict(RACE.replace("x];\n}", "x];  // NOLINT\n}"), status=None)["proved"], [])
        self.assertNotIn(BOUNDS, self.verdict(NO_RACE, "--checks=-shared-bounds")["proved"])

    def test_instantiations_that_are_not_run_are_proved(self):
        verdict = self.verdict(TEMPLATE, "--", "-DBROKEN=99")
        self.assertLess(verdict["instantiationsRun"], 6)
        self.assertIn(RACE_FREE, verdict["proved"])
        for broken in range(12):
            with self.subTest(broken):
                self.assertEqual(self.verdict(TEMPLATE, "--", f"-DBROKEN={broken}", status=1)["proved"], [])

    def test_faults_that_hide_behind_a_proofs_shortcuts(self):
        loop = "for (int i = 0; i < n; ++i)"
        bodies = [
            f"int x = t; {loop} {{ s[x] = t; __syncthreads(); x = __shfl_sync(~0u, x, 0); }}",
            f"int x = t; {loop} x = __shfl_sync(~0u, x, 0) + 1; s[x % 64] = t;",
            f"int x = t; {loop} {{ s[x] = t; __syncthreads(); x = __shfl_sync(~0u, t, x / 2); }}",
            f"unsigned bit = 1; {loop} {{ if (g[0] & bit) break; bit <<= 1; if (i > 40) s[0] = t; }}",
            "const unsigned v = g[0]; if (v != 0 && v << 16 == 0) s[0] = t;",
            f"{loop} if (g[i] + 1 == 0x80000000u) s[0] = t;",
            "s[(~0ull - t) / (1ull << 62) == 3 ? 0 : t] = t;",
        ]
        self.write("k.cu", "".join(
            f"__global__ void k{number}(unsigned *g, int n) {{ __shared__ int s[64]; const int t = threadIdx.x;\n"
            f"{body} }}\nvoid run{number}(unsigned *g, int n) {{ k{number}<<<1, 32>>>(g, n); }}\n"
            for number, body in enumerate(bodies)
        ))
        kernels = self.sarif("k.cu", status=None)["properties"]["kernels"]
        self.assertEqual([kernel["proved"] for kernel in kernels], [[]] * len(bodies))
