"""What a release has offered, and the files that were written for it, keep working."""

from harness import SOURCE, WARPCHECK, Workspace


class Released(Workspace):
    def test_each_promise(self):
        scripts = sorted((SOURCE / "tests/doors/released").glob("*.sh"))
        self.assertTrue(scripts)
        for script in scripts:
            with self.subTest(script.name):
                self.run_tool("bash", script, WARPCHECK)
