"""The plugin in stock clang-tidy."""

import re

from harness import BUILD, OVERFLOW, PARTIAL, RACE, SAMPLE_BUGS, SOURCE, TIDY, Workspace

RECIPE = SOURCE / "examples/clang-tidy-ci.sh"
GAPS = ("never-instantiated", "hidden-stop")


class Tidy(Workspace):
    def tidy(self, source, *options, flags="", status=0):
        self.write("k.cu", source)
        self.database({"k.cu": f"nvcc {flags}"})
        self.warpcheck("export-db", "-p", "build", status=0)
        command = [*TIDY, "-p", "build/warpcheck", "-checks=-*,warpcheck-*", *options, "k.cu"]
        return self.run_tool(*command, status=status).stdout

    def test_ci_recipe_finds_the_bugs_of_the_sample(self):
        self.copy_sample()
        output = self.run_tool(RECIPE, BUILD, "build", status=1).stdout
        self.assertEqual(set(re.findall(r"(src/\w+\.cu):\d+:\d+: error: .* \[(warpcheck[\w-]+)", output)), SAMPLE_BUGS)

    def test_ci_recipe_fails_without_the_plugin(self):
        self.copy_sample()
        (self.root / "bin").symlink_to(BUILD / "bin")
        self.assertIn("doesn't match any known check", self.run_tool(RECIPE, self.root, "build", status=1).stderr)

    def test_notes_and_partial_kernels(self):
        output = self.tidy(RACE + PARTIAL.replace("run", "other"))
        self.assertEqual(output.count("[warpcheck-shared-race]"), 1)
        self.assertIn("note: ", output)
        self.assertRegex(output, r"'apply' is partial: .* \[warpcheck-partial\]")

    def test_skipped_kernels_and_suppressed_stops_are_visible(self):
        output = self.tidy("".join((SOURCE / f"kernels/gaps/{gap}.cu").read_text() for gap in GAPS))
        self.assertRegex(output, r"'follow' is skipped: never instantiated.* \[warpcheck-partial\]")
        self.assertRegex(output, r"'lower_half' is partial: what follows a suppressed barrier-divergence")
        self.assertNotIn("[warpcheck-barrier-divergence]", output)

    def test_comment_suppresses(self):
        self.assertEqual(self.tidy(OVERFLOW.replace("= 0;", "= 0; // NOLINT(warpcheck-stride-overflow)")), "")

    def test_fix_applies_only_the_safe_one(self):
        self.tidy(OVERFLOW + RACE.replace("run", "other"), "--fix")
        self.assertEqual(self.bugs("k.cu"), {("k.cu", "warpcheck-shared-race")})

    def test_check_options(self):
        option = "--config={CheckOptions: {warpcheck-stride-overflow.MaxTensorBytes: %s}}"
        self.assertEqual(self.tidy(OVERFLOW, option % "1GiB"), "")
        self.assertIn("bad value 'much'", self.tidy(OVERFLOW, option % "much", status=1))

    def test_configuration_file(self):
        self.write(".warpcheck.yaml", "instantiate: [reverse<64>, elsewhere<1>]\nblock: {reverse: 64}\n")
        output = self.tidy("template <int N>\n" + RACE.split("void run")[0])
        self.assertIn("[warpcheck-shared-race]", output)

    def test_code_that_only_nvcc_takes(self):
        source = (SOURCE / "testdata/dialect/nvcc_only.cu").read_text() + RACE
        output = self.tidy(source, flags="-arch=sm_90 -rdc=true")
        self.assertRegex(output, r"'tile'.*\[warpcheck-shared-race\]")
