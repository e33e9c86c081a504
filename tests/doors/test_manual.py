"""The manual says what the tool does."""

import re

from harness import SOURCE, Workspace


class Manual(Workspace):
    def rules(self):
        return [line.split()[0] for line in self.warpcheck("--list-checks", status=0).stdout.splitlines()]

    def test_examples_of_every_check(self):
        expected = set()
        commands = {}
        for rule in self.rules():
            page = self.warpcheck("--explain", rule, status=0).stdout
            self.assertEqual(page, (SOURCE / f"docs/checks/{rule.removeprefix('warpcheck-')}.md").read_text())
            for heading in ("Broken", "Fixed"):
                section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
                examples = re.findall(r"```(cuda|python)\n(.*?)```", section, re.S)
                self.assertTrue(examples, f"{rule} has no example under {heading}")
                for number, (language, code) in enumerate(examples):
                    file = f"{rule}-{heading}-{number}.{'cu' if language == 'cuda' else 'py'}"
                    self.write(file, code)
                    if language == "cuda":
                        arch = re.match(r"// arch: (\S+)", code)
                        commands[file] = f"nvcc -arch={arch[1] if arch else 'sm_80'}"
                    if heading == "Broken":
                        expected.add((file, rule))
        self.database(commands)
        self.assertEqual(self.bugs("-p", "build", "."), expected)
        kernels = self.sarif("-p", "build", ".")["properties"]["kernels"]
        fixed = {(kernel["file"], kernel["status"]) for kernel in kernels if "-Fixed-" in kernel["file"]}
        self.assertEqual(fixed, {(path.name, "checked") for path in self.root.glob("*-Fixed-*")})

    def test_every_option_has_its_row(self):
        manual = (SOURCE / "docs/cli.md").read_text() + (SOURCE / "docs/configuration.md").read_text()
        options = set(re.findall(r"--([a-z][a-z-]+)", self.warpcheck("--help", status=0).stdout))
        self.assertEqual({name for name in options if not re.search(rf"^\| .*`(--)?{name}\b", manual, re.M)}, set())

    def test_configuration_example_is_valid(self):
        example = re.search(r"```yaml\n(.*?)```", (SOURCE / "docs/configuration.md").read_text(), re.S)[1]
        self.write(".warpcheck.yaml", example)
        self.write("k.cu", "")
        self.warpcheck("k.cu", "--write-baseline", "warpcheck-baseline.json", status=0)

    def test_readme_shows_real_output(self):
        self.root = SOURCE
        readme = (SOURCE / "README.md").read_text()
        command, output = re.search(r"```text\n\$ warpcheck (.*?)\n(.*?)```", readme, re.S).groups()
        self.assertEqual(self.warpcheck(*command.split(), status=1).stdout, output)
