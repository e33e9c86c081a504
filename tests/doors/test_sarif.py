"""The SARIF log against the schema, and against what GitHub code scanning needs."""

import json
import os
from pathlib import Path

import jsonschema

from harness import OVERFLOW, PARTIAL, Workspace, place_of


class Sarif(Workspace):
    def test_log_of_the_sample(self):
        self.copy_sample()
        (self.root / ".git").mkdir()
        self.write("src/partial.cu", PARTIAL)
        self.write("src/broken.cu", "broken")
        self.write("src/suppressed.cu", f"// NOLINTBEGIN\n{OVERFLOW}// NOLINTEND")
        self.root /= "src"
        self.warpcheck(".", "--format", "sarif", "-o", "log.sarif", "--", "-I../include", status=2)
        log = json.loads((self.root / "log.sarif").read_text())
        jsonschema.validate(log, json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text()))

        (run,) = log["runs"]
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        self.assertEqual({kernel["status"] for kernel in run["properties"]["kernels"]}, {"checked", "partial"})
        rules = run["tool"]["driver"]["rules"]
        for rule in rules:
            self.assertTrue(all(rule[part]["text"] for part in ("shortDescription", "fullDescription", "help")))
        for result in run["results"]:
            self.assertEqual(rules[result["ruleIndex"]]["id"], result["ruleId"])
            self.assertTrue(place_of(result)[0].startswith("src/"))
            for related in result.get("relatedLocations", []):
                self.assertIn(f"]({related['id']})", result["message"]["text"])
        for part in ("relatedLocations", "codeFlows", "fixes", "suppressions"):
            self.assertTrue(any(part in result for result in run["results"]), part)
