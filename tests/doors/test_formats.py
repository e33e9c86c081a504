"""The reports for people and for scripts, and the habits around them."""

import json
import re

from harness import NO_RACE, OVERFLOW, RACE, WARPCHECK, Workspace

RULES = ("shared-race", "stride-overflow")
BOTH = RACE + OVERFLOW.replace("run", "other")


class Formats(Workspace):
    def setUp(self):
        super().setUp()
        self.write("k.cu", BOTH)

    def test_several_reports_from_one_run(self):
        also = [f"--also={form}:out.{form}" for form in ("text", "json", "sarif", "github", "html")]
        # The second run replaces what the first wrote.
        for _ in range(2):
            concise = self.warpcheck("k.cu", "--format", "concise", "--counts", *also, status=1).stdout.splitlines()
        self.assertEqual([line.split(":")[1] for line in concise[:2]], ["4", "9"])
        self.assertEqual([line.split() for line in concise[2:4]], [["1", f"warpcheck-{rule}"] for rule in RULES])
        self.assertEqual(len(concise), 5)
        report = json.loads((self.root / "out.json").read_text())
        self.assertEqual([(found["file"], found["line"]) for found in report["findings"]], [("k.cu", 4), ("k.cu", 9)])
        self.assertEqual(report["counts"], {f"warpcheck-{rule}": 1 for rule in RULES})
        first = max(report["findings"], key=lambda found: found["rank"])
        self.assertIn(f"look first at k.cu, line {first['line']}:", (self.root / "out.text").read_text())
        twice = self.warpcheck("k.cu", "-o", "a", "--also", "json:./a", status=2)
        self.assertIn("two reports cannot both go to", twice.stderr)

    def test_annotations_keep_a_file_name_from_starting_a_command(self):
        name = self.write("a,b\n::error::c.cu", RACE).name
        annotation, _ = self.warpcheck(name, "--format", "github", status=1).stdout.splitlines()
        self.assertIn("::warning title=warpcheck-shared-race,file=a%2Cb%0A%3A%3Aerror%3A%3Ac.cu,line=4,", annotation)

    def test_shown_fixes_are_those_that_are_applied(self):
        for text in (BOTH, BOTH.replace("\n", "\r\n"), RACE + "\n" * 9 + OVERFLOW.split("\nvoid")[0]):
            path = self.write("k.cu", text)
            self.run_tool("sh", "-c", '"$0" k.cu --show-fixes --unsafe-fixes > patch', WARPCHECK, status=1)
            self.assertEqual(path.read_bytes(), text.encode())
            self.run_tool("git", "apply", "patch")
            patched = path.read_bytes()
            self.write("k.cu", text)
            self.warpcheck("k.cu", "--unsafe-fixes", status=1)
            self.assertEqual(path.read_bytes(), patched)
            self.assertNotEqual(patched, text.encode())

    def test_unused_suppressions(self):
        self.warpcheck("k.cu", "--write-baseline", "baseline.json", status=0)
        comments = "// NOLINTNEXTLINE(warpcheck-*)\n// NOLINT(google-runtime-int)\n"
        self.write("k.cu", comments + NO_RACE + OVERFLOW.replace("run", "other"))
        notes = self.warpcheck("k.cu", "--baseline", "baseline.json", "--unused-suppressions", status=0).stderr
        self.assertEqual(re.findall("^(.*?): note: ", notes, re.M), ["k.cu:1", "k.cu"])
        self.assertIn("entry for warpcheck-shared-race in 'reverse'", notes)

    def test_nearest_name(self):
        for wrong, right in {
            "--basline=b": "--baseline",
            "--format=sarf": "sarif",
            "--checks=warpcheck-shard-race": "shared-race",
            "--explain=stride-overflw": "stride-overflow",
        }.items():
            self.assertIn(f"did you mean '{right}'?", self.warpcheck("k.cu", wrong, status=2).stderr)

    def test_race_has_a_flow_for_each_thread(self):
        threads = self.sarif("k.cu")["results"][0]["codeFlows"][-1]["threadFlows"]
        steps = [[step["location"]["message"]["text"].split()[0] for step in flow["locations"]] for flow in threads]
        self.assertEqual(steps, [["writes", "a"], ["a", "reads"]])
