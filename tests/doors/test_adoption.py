"""Settings, suppressions, baselines, diffs and fixes on the command line."""

import shutil

from harness import NO_RACE, OVERFLOW, PARTIAL, RACE, SOURCE, Workspace


class Adoption(Workspace):
    def test_configuration(self):
        self.write("k.cu", OVERFLOW)
        self.write("third_party/k.cu", "not C++")
        self.write(".warpcheck.yaml", "version: 1\nexclude: [third_party]\n")
        self.warpcheck(".", status=1)
        self.warpcheck(".", "--checks=-stride-overflow", status=0)
        self.warpcheck(".", "--max-tensor-bytes", "1GiB", status=0)
        self.write(".warpcheck.yaml", "exclude: [third_party]\nassume:\n  - columns == 1\n")
        self.warpcheck("k.cu", "--assume", "columns < 1", status=0)
        self.write(".warpcheck.yaml", "version: 1\n\nexlude: []\n")
        self.assertIn(".warpcheck.yaml:3: unknown key 'exlude'", self.warpcheck(".", status=2).stderr)

    def test_comment_suppresses(self):
        self.write("k.cu", OVERFLOW.replace("= 0;", "= 0; // NOLINT(warpcheck-stride-overflow)"))
        (result,) = self.sarif("k.cu", status=0)["results"]
        self.assertEqual(result["suppressions"], [{"kind": "inSource"}])

    def test_baseline_survives_moved_lines(self):
        self.write("k.cu", RACE)
        self.warpcheck("k.cu", "--write-baseline", "baseline.json", status=0)
        self.write("k.cu", OVERFLOW.replace("run", "other") + RACE.replace("  ", "\t"))
        self.assertEqual(self.bugs("k.cu", "--baseline", "baseline.json"), {("k.cu", "warpcheck-stride-overflow")})

    def test_diff_reports_touched_kernels(self):
        self.write("a b.cu", NO_RACE + OVERFLOW.replace("run", "other"))
        self.run_tool("git", "init", "-q")
        self.run_tool("git", "add", ".")
        self.run_tool("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")
        self.warpcheck(".", "--diff", "HEAD", status=0)
        self.write("a b.cu", RACE + OVERFLOW.replace("run", "other"))
        self.write("new.cu", OVERFLOW)
        expected = {("a b.cu", "warpcheck-shared-race"), ("new.cu", "warpcheck-stride-overflow")}
        self.assertEqual(self.bugs(".", "--diff", "HEAD"), expected)
        self.assertIn("git says", self.warpcheck(".", "--diff", "no-such-revision", status=2).stderr)

    def test_fail_on_partial(self):
        self.write("k.cu", PARTIAL)
        self.assertIn("'apply' is partial", self.warpcheck("k.cu", status=0).stdout)
        self.warpcheck("k.cu", "--fail-on-partial", status=1)


class Fixes(Workspace):
    def test_unsafe_fix_only_when_asked(self):
        path = self.write("k.cu", RACE.replace("\n", "\r\n"))
        self.assertIn("needs --unsafe-fixes", self.warpcheck("k.cu", "--fix", status=1).stderr)
        self.assertNotIn(b"__syncthreads", path.read_bytes())
        self.warpcheck("k.cu", "--unsafe-fixes", status=1)
        self.assertEqual(path.read_bytes(), NO_RACE.replace("\n", "\r\n").encode())

    def test_fixed_reference_kernels_compile_and_are_quiet(self):
        shutil.copytree(SOURCE / "kernels/stride-overflow", self.root, dirs_exist_ok=True)
        before = {path: path.read_bytes() for path in self.root.glob("*.cu")}
        self.warpcheck(".", "--fix", status=1)
        changed = [path for path, text in before.items() if path.read_bytes() != text]
        self.assertTrue(changed)
        self.warpcheck(*changed, status=0)
        if shutil.which("nvcc"):
            self.run_tool("nvcc", "-arch=sm_80", "-ptx", *changed)
