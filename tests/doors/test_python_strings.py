"""CUDA in Python strings."""

from harness import OVERFLOW, RACE, Workspace, place_of

KERNEL = RACE.split("void run")[0]
RAW_KERNEL = f"import cupy\nk = cupy.RawKernel(r'''\n{KERNEL}''', 'reverse')\nk((1,), (64,), (data,))\n"


class Strings(Workspace):
    def places(self, *arguments):
        """The text that each finding points at, with its file."""
        found = []
        for result in self.sarif(*arguments)["results"]:
            file, line = place_of(result)
            column = result["locations"][0]["physicalLocation"]["region"]["startColumn"]
            found.append((file, (self.root / file).read_text("latin-1").splitlines()[line - 1][column - 1:][:12]))
        return found

    def test_findings_are_where_the_text_is_written(self):
        ((_, expected),) = self.places(self.write("k.cu", RACE))
        (self.root / "k.cu").unlink()
        lines = "\n".join(repr(line) for line in KERNEL.splitlines(keepends=True))
        forms = {
            "raw.py": RAW_KERNEL,
            "crlf.py": "\ufeff" + RAW_KERNEL.replace("\n", "\r\n"),
            "latin1.py": ("# größer\n" + RAW_KERNEL).encode("latin-1"),
            "one_line.py": f"def make():\n    code = {KERNEL!r}\n    return RawModule(code=code)\n",
            "pieces.py": f"from pycuda.compiler import SourceModule as S\nS(({lines}))\n",
            "options.py": f"RawKernel(HEAD + {KERNEL.replace('[64]', '[SIZE]')!r}, 'reverse', ('-DWIDTH=64',))\n"
            "HEAD = '#define SIZE WIDTH\\n'\n",
            "library.py": f"SOURCE = '''{KERNEL}'''\n",
        }
        for name, text in forms.items():
            self.write(name, text)
        self.write("user.py", "from library import SOURCE\nRawKernel(SOURCE, 'reverse')\n")
        self.assertEqual(self.places("."), [(name, expected) for name in sorted(forms)])

    def test_launches_give_the_block(self):
        kernel = "__global__ void k(int *p, int n) { __shared__ int t[64]; if (n == 2) t[threadIdx.x] = *p; }"
        for launch in (
            "k = RawKernel(CODE, 'k')\nk((blocks,), (THREADS,), (p, cupy.int32(2)))",
            "k = SourceModule(CODE).get_function('k')\nk(p, n, block=(THREADS, 1, 1), grid=grid)",
        ):
            for threads, bugs in {64: set(), 96: {("k.py", "warpcheck-shared-bounds")}}.items():
                with self.subTest(launch=launch, threads=threads):
                    self.write("k.py", f"CODE = {kernel!r}\nTHREADS = {threads}\n{launch}\n")
                    self.assertEqual(self.bugs("k.py", status=len(bugs)), bugs)

    def test_fixes_and_suppressions(self):
        self.write("k.py", RAW_KERNEL.replace(";\n", "; // NOLINT\n"))
        self.warpcheck("k.py", status=0)
        for text in (RAW_KERNEL, f"RawModule(code={OVERFLOW!r})\n"):
            file = self.write("k.py", text)
            self.warpcheck("k.py", "--unsafe-fixes", status=1)
            compile(file.read_text(), "k.py", "exec")
            self.warpcheck("k.py", status=0)

    def test_fix_that_would_break_the_string_is_left_out(self):
        text = f"RawModule(code={RACE!r})\n"
        file = self.write("k.py", text)
        self.assertIn("not fixed", self.warpcheck("k.py", "--unsafe-fixes", status=1).stderr)
        self.assertEqual(file.read_text(), text)

    def test_error_is_on_the_python_line(self):
        self.write("k.py", f"\nRawModule(code={KERNEL.replace('= tile', '= tyle')!r})\n")
        self.assertRegex(self.warpcheck("k.py", status=2).stderr, r"k.py:2:\d+: error: use of undeclared identifier")

    def test_sources_that_are_built_are_skipped(self):
        for text in (
            f"RawKernel({KERNEL!r} % sizes, 'reverse')",
            f"code = {KERNEL!r}\ncode += tail\nRawModule(code=code)",
            f"load_inline('m', [], {KERNEL!r}, extra_cuda_cflags=[f'-DN={{n}}'])",
            f"own_compiler({KERNEL!r})",
            "RawKernel(open('k.txt').read(), 'reverse')",
        ):
            with self.subTest(text):
                output = self.warpcheck(self.write("k.py", text), status=0).stdout
                self.assertIn("'reverse' is skipped: its source is a string that is built at run time", output)
                self.assertIn("1 kernel:", output)

    def test_string_that_nothing_compiles_is_named(self):
        self.write("k.py", f"SOURCE = {KERNEL!r}\n")
        self.assertIn("k.py has kernels and was passed over", self.warpcheck(".", status=0).stderr)
