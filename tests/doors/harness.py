"""What the tests of the built tools share."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import unquote

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WARPCHECK_BUILD", SOURCE / "build"))
WARPCHECK = BUILD / "bin/warpcheck"
CLANGD = BUILD / "bin/warpcheck-clangd"
TIDY = ["clang-tidy-22", "-load", BUILD / "lib/warpcheck-tidy.so", "--quiet"]

SAMPLE_BUGS = {
    ("src/attention.cu", "warpcheck-divergent-continue"),
    ("src/normalize.cu", "warpcheck-scratch-reuse"),
    ("src/scale_rows.cu", "warpcheck-stride-overflow"),
}

RACE = """\
__global__ void reverse(int *data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
void run(int *data) { reverse<<<1, 64>>>(data); }
"""
NO_RACE = RACE.replace("  data[threadIdx.x] = tile", "  __syncthreads();\n  data[threadIdx.x] = tile")

OVERFLOW = """\
__global__ void clear(float *matrix, int columns) {
  int row = blockIdx.x;
  matrix[row * columns + threadIdx.x] = 0;
}
void run(float *matrix, int rows, int columns) { clear<<<rows, 128>>>(matrix, columns); }
"""

PARTIAL = """\
__global__ void apply(void (*step)(int *)) {
  __shared__ int tile[64];
  step(tile);
}
void run(void (*step)(int *)) { apply<<<1, 64>>>(step); }
"""


def place_of(result):
    physical = result["locations"][0]["physicalLocation"]
    return unquote(physical["artifactLocation"]["uri"]), physical["region"]["startLine"]


class Workspace(unittest.TestCase):
    """Each test works in an empty folder, with a cache of its own."""

    def setUp(self):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root = scratch / "project"
        self.root.mkdir()
        self.cache = scratch / "cache"
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache)}

    def write(self, name, contents):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    def run_tool(self, *command, status=0):
        done = subprocess.run(
            command, cwd=self.root, env=self.environment, capture_output=True, text=True, errors="replace"
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def warpcheck(self, *arguments, status):
        return self.run_tool(WARPCHECK, *arguments, status=status)

    def sarif(self, *arguments, status=1):
        return json.loads(self.warpcheck("--format", "sarif", *arguments, status=status).stdout)["runs"][0]

    def bugs(self, *arguments, status=1):
        results = self.sarif(*arguments, status=status)["results"]
        return {(place_of(result)[0], result["ruleId"]) for result in results if not result.get("suppressions")}

    def database(self, commands):
        """Writes build/compile_commands.json from the command of each file."""
        entries = [
            {"directory": str(self.root / "build"), "file": f"../{file}", "command": f"{command} -c ../{file}"}
            for file, command in commands.items()
        ]
        self.write("build/compile_commands.json", json.dumps(entries))

    def copy_sample(self):
        """The sample project, with a database like the one that CMake's Makefile generator writes."""
        shutil.copytree(SOURCE / "testdata/sample", self.root, dirs_exist_ok=True)
        self.write("build/includes.rsp", f'-I"{self.root}/include"')
        nvcc = (
            "ccache nvcc -forward-unknown-to-host-compiler --options-file includes.rsp -O3 -use_fast_math "
            '--generate-code=arch=compute_80,code=[compute_80,sm_80] -Xcompiler "-Wall -Wextra" -x cu'
        )
        self.database({**{file: nvcc for file, _ in sorted(SAMPLE_BUGS)}, "src/version.cpp": "c++ -DSAMPLE_NAME=0"})
