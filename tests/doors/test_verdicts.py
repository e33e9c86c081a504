"""What silence means: each kernel's status, its ledger, and how a user sees them."""

import re
import shlex

from harness import NO_RACE, PARTIAL, RACE, SOURCE, Workspace

GAPS = SOURCE / "kernels/gaps"
TEMPLATES = "".join(f"template <class T> __global__ void unused{n}(T *p) {{ *p = 0; }}\n" for n in range(3))
SKIPPED_BARRIER = (GAPS / "hidden-stop.cu").read_text().replace("// NOLINT", "")
LOOP = """\
template <int N> __global__ void gather(int *data, int n) {
  __shared__ int tile[1024];
  for (int i = threadIdx.x; i < n; i += blockDim.x) data[i] = tile[i] = i;
}
""" + "".join(f"template __global__ void gather<{n}>(int *, int);\n" for n in range(20))


def gaps_of(kernel):
    return {entry["reason"] for entry in kernel["coverage"] if entry["weight"] == "gap"}


class Gaps(Workspace):
    def test_each_kind_has_a_kernel(self):
        table = (SOURCE / "docs/bounds.md").read_text().split("\n## Gaps\n")[1].split("\n## ")[0]
        self.assertEqual({path.stem for path in GAPS.iterdir()}, set(re.findall(r"^\| `([\w-]+)`", table, re.M)))

    def test_each_kernel_has_its_gap_and_no_other(self):
        for path in sorted(GAPS.iterdir()):
            with self.subTest(path.name):
                text = path.read_text()
                status, gap = re.search(r"(partial|skipped): (\S+)", text).groups()
                options = shlex.split("".join(re.findall(r"options: (.*)", text)))
                exit_status = 2 if gap in ("does-not-compile", "unfinished") else 1
                run = self.sarif(path, "--fail-on-partial", *options, status=exit_status)
                levels = [result["level"] for result in run["results"] if "suppressions" not in result]
                self.assertEqual(levels, ["note"] if gap == "shape-dependent" else [])
                self.assertTrue(run["properties"]["kernels"])
                for kernel in run["properties"]["kernels"]:
                    self.assertEqual((kernel["status"], gaps_of(kernel)), (status, {gap}), kernel["name"])
                    self.assertTrue(all(entry["advice"] for entry in kernel["coverage"] if entry["weight"] == "gap"))


class Verdicts(Workspace):
    def kernels(self, *arguments, status):
        return {kernel["name"]: kernel for kernel in self.sarif(*arguments, status=status)["properties"]["kernels"]}

    def test_stop_is_a_gap_however_its_finding_is_hidden(self):
        self.write("k.cu", SKIPPED_BARRIER)
        self.assertEqual(self.kernels("k.cu", status=1)["lower_half"]["status"], "checked")
        for options in (["--write-baseline", "b.json"], ["--baseline", "b.json"], ["--checks=-barrier-divergence"]):
            with self.subTest(options):
                self.assertEqual(gaps_of(self.kernels("k.cu", *options, status=0)["lower_half"]), {"hidden-stop"})

    def test_what_a_rule_passes_over_is_in_the_ledger(self):
        for name, reason in (
            ("uninitialized-shared/bits_cleared_and_set.cu", "writes-unfollowed"),
            ("torn-publication/turns_with_a_reset.cu", "protocol-by-form"),
        ):
            with self.subTest(name):
                for kernel in self.kernels(SOURCE / "kernels" / name, "--", "-DFIXED", status=0).values():
                    self.assertIn(reason, [entry["reason"] for entry in kernel["coverage"]], kernel["name"])

    def test_suppressed_race_leaves_its_kernel_checked(self):
        self.write("k.cu", RACE.replace(";\n", "; // NOLINT\n"))
        self.warpcheck("k.cu", "--fail-on-partial", status=0)

    def test_verbose_prints_the_ledger(self):
        self.write("k.cu", LOOP)
        self.assertNotIn("gather", self.warpcheck("k.cu", status=0).stdout)
        self.assertRegex(
            self.warpcheck("k.cu", "--verbose", status=0).stdout,
            r"'gather' is checked: 16 of 20 instantiations; loop cut after 3 \(k.cu:3\); .*block \(128,1,1\) assumed",
        )

    def test_partial_kernel_comes_with_advice(self):
        output = self.warpcheck(self.write("k.cu", PARTIAL), status=0).stdout
        self.assertRegex(output, r"is partial: .*pointer is not modelled \(k.cu:3\)\nk.cu:1:17: note: review what")

    def test_unmodelled_call_is_a_gap_for_every_check_unless_it_is_unreachable(self):
        self.write("k.cu", PARTIAL)
        self.warpcheck("k.cu", "--fail-on-partial", "--checks", "stride-overflow", status=1)
        self.write("k.cu", PARTIAL.replace("  step(", "  if (threadIdx.x == 64) step("))
        self.warpcheck("k.cu", "--fail-on-partial", status=0)

    def test_run_that_analysed_nothing_says_so(self):
        for text, status in {TEMPLATES: 1, "int nothing;": 0}.items():
            output = self.warpcheck(self.write("k.cu", text), "--fail-on-partial", status=status).stdout
            self.assertIn("no kernel was analysed", output)
        output = self.warpcheck(self.write("k.cu", TEMPLATES + NO_RACE), "--fail-on-partial", status=0).stdout
        self.assertNotIn("no kernel was analysed", output)
        self.assertEqual(output.count("never instantiated"), 3)

    def test_unused_templates_of_a_header_are_counted_and_not_listed(self):
        self.write("library.cuh", TEMPLATES)
        self.write("k.cu", '#include "library.cuh"\n' + NO_RACE)
        output = self.warpcheck("k.cu", status=0).stdout
        self.assertIn("3 kernel templates in headers are never instantiated", output)
        self.assertNotIn("unused0", output)
        self.assertIn("unused0", self.warpcheck("k.cu", "--verbose", status=0).stdout)

    def test_assumption_that_applies_to_no_kernel_is_named(self):
        self.write("k.cu", LOOP)
        errors = self.warpcheck("k.cu", "--assume", "n < 9", "--assume", "rows < 5", status=0).stderr
        self.assertEqual(re.findall("'(.*)'", errors), ["rows < 5"])

    def test_assumption_may_make_a_size_zero(self):
        source = NO_RACE.replace("(int *data)", "(int *data, int n)").replace("(data)", "(data, n)")
        self.write("k.cu", source.replace("__syncthreads", "if (n * 2 + 1 > 1) __syncthreads"))
        self.warpcheck("k.cu", status=0)
        self.assertEqual(self.bugs("k.cu", "--assume", "n == 0"), {("k.cu", "warpcheck-shared-race")})

    def test_accesses_are_compared_when_the_budget_ends(self):
        race = "  row[threadIdx.x] = threadIdx.x;\n  data[threadIdx.x] = row[threadIdx.x ^ 1];\n  for (int a"
        self.write("k.cu", (GAPS / "step-budget.cu").read_text().replace("  for (int a", race))
        run = self.sarif("k.cu", "--budget", "0.05")
        self.assertEqual([result["ruleId"] for result in run["results"]], ["warpcheck-shared-race"])
        self.assertEqual(gaps_of(run["properties"]["kernels"][0]), {"step-budget"})

    def test_time_limit_keeps_the_kernels_that_were_finished(self):
        self.write("k.cu", RACE.replace("run", "other") + (GAPS / "unfinished.cu").read_text())
        run = self.sarif("k.cu", "--budget", "1000", "--time-limit", "5", status=2)
        self.assertEqual([result["ruleId"] for result in run["results"]], ["warpcheck-shared-race"])
        self.assertEqual([kernel["status"] for kernel in run["properties"]["kernels"]], ["checked", "skipped"])
