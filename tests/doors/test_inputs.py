"""Files as people save them, and input that is simply wrong."""

import json
import os
import signal
import subprocess

from harness import NO_RACE, RACE, SOURCE, WARPCHECK, Workspace, place_of

OLD_REPORT = "0 warnings; 7 kernels: 7 checked, 0 partial, 0 skipped\n"
OLD_BASELINE = '{"version": 1, "findings": []}'


class Ordinary(Workspace):
    def test_every_spelling_gives_the_same_finding(self):
        forms = {
            "plain.cu": RACE,
            "crlf.cu": RACE.replace("\n", "\r\n"),
            "bom.cu": "\ufeff" + RACE,
            "latin1.cu": RACE.replace(";\n", "; // größer\n").encode("latin-1"),
            "tabs.cu": RACE.replace("  ", "\t"),
            "no newline.cu": RACE.rstrip(),
            "größe #1%/核.cu": RACE,
        }
        for name, text in forms.items():
            self.write(name, text)
        (self.root / "link.cu").symlink_to("plain.cu")
        results = self.sarif(".")["results"]
        self.assertEqual(sorted(place_of(result)[0] for result in results), sorted(forms))
        self.assertEqual(len({(place_of(result)[1], result["message"]["text"]) for result in results}), 1)

    def test_every_spelling_of_a_triton_file(self):
        text = "# größer\n" + (SOURCE / "testdata/overflow/kernels.py").read_text()
        self.write("helpers.py", (SOURCE / "testdata/overflow/helpers.py").read_text())
        forms = [text.replace("\n", end) for end in ("\n", "\r\n", "\r")]
        forms += ["\ufeff" + text, text.replace("    ", "\t"), ("# coding: latin-1 " + text).encode("latin-1")]
        places = [[place_of(result) for result in self.sarif(self.write("k.py", form))["results"]] for form in forms]
        self.assertEqual(places, [places[0]] * len(forms))

    def test_every_spelling_of_the_project_files(self):
        """The race needs the database's macro and the configuration's template, and the baseline then hides it."""
        self.write("a b/größe.cu", "template <int N>\n" + RACE.split("void run")[0].replace("[64]", "[SIZE]"))
        entry = {"directory": str(self.root), "file": "k.cu", "command": "nvcc -DSIZE=64 -DAUTHOR=Müller"}
        (self.root / "k.cu").symlink_to("a b/größe.cu")
        files = {
            "compile_commands.json": json.dumps([entry], indent=2, ensure_ascii=False),
            ".warpcheck.yaml": "# größer\nblock:  64\ninstantiate: [reverse<1>]\n",
        }
        for name, text in files.items():
            self.write(name, text)
        self.warpcheck("-p", ".", "--write-baseline", "baseline.json", status=0)
        files["baseline.json"] = json.dumps(json.loads((self.root / "baseline.json").read_text()), indent=2)
        for form, save in {
            "crlf": lambda text: text.replace("\n", "\r\n"),
            "bom": lambda text: "\ufeff" + text,
            "tabs": lambda text: text.replace("  ", "\t"),
            "latin1": lambda text: text.encode("latin-1"),
        }.items():
            with self.subTest(form):
                for name, text in files.items():
                    (self.root / name).unlink()
                    (self.root / name).symlink_to(self.write(f"{form}{name}", save(text)))
                self.assertIn("1 suppressed", self.warpcheck("-p", ".", "--baseline", "baseline.json", status=0).stdout)

    def test_empty_file_has_no_kernels(self):
        self.write("k.cu", "")
        self.assertIn("0 kernels", self.warpcheck("k.cu", status=0).stdout)

    def test_error_in_host_code_is_only_a_remark(self):
        self.write("k.cu", RACE + "int version() { return removedLongAgo(); }\n")
        self.assertIn("removedLongAgo", self.warpcheck("k.cu", status=1).stderr)


class Bad(Workspace):
    def refuses(self, cause, *arguments):
        self.assertIn(cause, self.warpcheck(*arguments, status=2).stderr)

    def test_sources(self):
        for cause, contents in {
            "UTF-16": RACE.encode("utf-16"),
            "binary": b"\x7fELF\0\0\0",
            "expected '}'": RACE.split("}")[0],
            "'absent.h' was not found": '#include "absent.h"\n' + NO_RACE.replace("[64]", "[kSize]"),
            "undeclared identifier 'tyle'": NO_RACE.replace("= tile", "= tyle"),
        }.items():
            with self.subTest(cause):
                self.refuses(cause, self.write("k.cu", contents))

    def test_usage(self):
        self.write("k.cu", NO_RACE)
        (self.root / "empty").mkdir()
        for cause, arguments in {
            "no input": [],
            "cannot read absent.cu": ["absent.cu"],
            "found no CUDA or Triton file": ["empty"],
            "unknown option '-DX'": ["k.cu", "-DX"],
            "needs a value": ["k.cu", "--arch"],
            "unknown architecture": ["k.cu", "--arch", "sm_999"],
            "no CUDA toolkit at": ["k.cu", "--cuda-path", "empty"],
            "cannot write absent/report": ["k.cu", "-o", "absent/report"],
            "it is an input": ["k.cu", "-o", "k.cu"],
            "no compile database": ["-p", "empty"],
            "absent.json": ["k.cu", "--baseline", "absent.json"],
            "invalid value 'c++99'": ["k.cu", "--", "-std=c++99"],
            "no check is called": ["--explain", "absent"],
        }.items():
            with self.subTest(cause):
                self.refuses(cause, *arguments)

    def test_databases(self):
        for cause, contents in {
            "UTF-16": "[]".encode("utf-16"),
            "not valid JSON": '[{"file": ',
            "must be a list": "{}",
            "nested too deeply": "[" * 100_000,
            "binary": b"\0\1",
            "Unexpected EOF": "",
            "directory": '[{"file": "k.cu"}]',
            "has no CUDA unit": "\ufeff[]",
        }.items():
            with self.subTest(cause):
                self.write("compile_commands.json", contents)
                self.refuses(cause, "-p", ".")

    def test_configurations_and_baselines(self):
        self.write("k.cu", NO_RACE)
        for option, cause, contents in (
            ("--config", "UTF-16", "version: 1".encode("utf-16")),
            ("--config", "binary", b"\0\1"),
            ("--config", "file:1:", "assume: [n <"),
            ("--baseline", "UTF-16", "{}".encode("utf-16")),
            ("--baseline", "binary", b"\0\1"),
            ("--baseline", "not valid JSON", '{"version": 1, "findings": [{"fi'),
            ("--baseline", "not valid JSON", ""),
            ("--baseline", "format version 1", '{"version": 2, "findings": []}'),
        ):
            with self.subTest(option=option, cause=cause):
                self.refuses(cause, "k.cu", option, self.write("file", contents))

    def test_unknown_architecture_in_the_database(self):
        self.write("k.cu", NO_RACE)
        self.database({"k.cu": "nvcc -arch=sm_999"})
        self.refuses("unknown architecture 'sm_999'", "-p", "build")

    def test_full_disk(self):
        self.refuses("No space left", self.write("k.py", "import triton\n"), "-o", "/dev/full")

    def test_interrupted_run_leaves_everything_whole(self):
        kept = {self.write("report", OLD_REPORT): OLD_REPORT, self.write("a.cu", RACE): RACE}
        os.mkfifo(self.root / "silent.h")
        self.write("z.cu", '#define HEADER "silent.h"\n#include HEADER\n')
        before = set(self.root.iterdir())
        command = [WARPCHECK, "a.cu", "z.cu", "-j1", "-o", "report", "--unsafe-fixes"]
        with subprocess.Popen(command, cwd=self.root, env=self.environment) as run:
            # This returns once the first unit is done and the second is being read.
            with open(self.root / "silent.h", "w"):
                run.terminate()
                self.assertEqual(run.wait(), -signal.SIGTERM)
        self.assertEqual({path: path.read_text() for path in kept}, kept)
        self.assertEqual(set(self.root.iterdir()), before)

    def test_failed_run_leaves_report_and_baseline(self):
        self.write("k.cu", "__global__ void k() { broken }")
        kept = [self.write("report", OLD_REPORT), self.write("baseline", OLD_BASELINE)]
        done = self.warpcheck("k.cu", "-o", "report", "--write-baseline", "baseline", status=2)
        self.assertIn("nothing was analysed", done.stderr)
        self.assertEqual([path.read_text() for path in kept], [OLD_REPORT, OLD_BASELINE])

    def test_output_replaces_no_file_of_another_kind(self):
        self.write("k.py", "import triton\n")
        self.database({"a.cu": "nvcc"})
        files = {"a.cu": RACE, "report": OLD_REPORT, "baseline.json": OLD_BASELINE, "other.json": '{"runs": [{}]}'}
        for command, own in {"-o": "report", "--write-baseline": "baseline.json"}.items():
            for name in files.keys() - {own}:
                with self.subTest(f"{command} {name}"):
                    path = self.write(name, files[name])
                    self.refuses("it exists and is no", command, name, "k.py")
                    self.assertEqual(path.read_text(), files[name])
        self.refuses("is no compile database", "export-db", "-p", "build", "-o", "other.json")
        self.refuses("cannot both go to", "k.py", "-o", "new", "--write-baseline", "new")

    def test_output_replaces_an_empty_file_and_its_own_kind(self):
        self.write("k.py", "import triton\n")
        report = self.write("report", "")
        for form in ("text", "text", "sarif", "sarif", "text"):
            self.warpcheck("k.py", "--format", form, "-o", "report", "--write-baseline", "baseline", status=0)
            self.assertEqual(report.read_text().startswith("{"), form == "sarif")
