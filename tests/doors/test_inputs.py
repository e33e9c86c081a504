"""Files as people save them, and input that is simply wrong."""

import os

from harness import NO_RACE, RACE, Workspace, place_of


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
            "'absent.h' file not found": '#include "absent.h"\n' + NO_RACE,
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
            "directory": '[{"file": "k.cu"}]',
            "has no CUDA unit": "\ufeff[]",
        }.items():
            with self.subTest(cause):
                self.write("compile_commands.json", contents)
                self.refuses(cause, "-p", ".")

    def test_failed_run_leaves_report_and_baseline(self):
        self.write("k.cu", "__global__ void k() { broken }")
        kept = [self.write("report", "old"), self.write("baseline", "old")]
        self.warpcheck("k.cu", "-o", "report", "--write-baseline", "baseline", status=2)
        self.assertEqual([path.read_text() for path in kept], ["old", "old"])

    def test_endless_unit_meets_the_time_limit(self):
        os.mkfifo(self.root / "silent.h")
        self.write("k.cu", '#define HEADER "silent.h"\n#include HEADER\n')
        self.refuses("time limit of 1 s", "k.cu", "--time-limit", "1")
