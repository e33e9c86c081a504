"""An overflow in a kernel that no code of its repository leads to is a note."""

from harness import Workspace

CUDA = """\
__global__ void NAME_kernel(float *x, int cols) { x[int(blockIdx.x) * cols + threadIdx.x] = 0; }
LINKAGE void NAME(float *x, int rows, int cols) { NAME_kernel<<<rows, 128>>>(x, cols); }
"""
TRITON = """\
@triton.jit
def NAME_kernel(x, cols):
    tl.store(x + tl.program_id(0) * cols + tl.arange(0, 128), 0)

DECORATOR
def NAME(x):
    NAME_kernel[(x.shape[0],)](x, x.shape[1])
"""


def cuda(*names, linkage=""):
    return "".join(CUDA.replace("NAME", name).replace("LINKAGE", linkage) for name in names)


def triton(*names, decorator=""):
    kernels = (TRITON.replace("NAME", name).replace("DECORATOR", decorator) for name in names)
    return "import torch\nimport triton\nimport triton.language as tl\n" + "".join(kernels)


class Callers(Workspace):
    def setUp(self):
        super().setUp()
        (self.root / ".git").mkdir()

    def unused(self, *paths):
        """The launchers whose kernels get notes. Every kernel keeps its finding."""
        run = self.sarif(*paths, status=None)
        self.assertEqual(len(run["results"]), len(run["properties"]["kernels"]))
        notes = [result for result in run["results"] if result["level"] == "note"]
        return {result["properties"]["kernel"].removesuffix("_kernel") for result in notes}

    def test_declarations_comments_and_dead_wrappers_are_no_use(self):
        self.write("src/ops.cu", cuda("called", "called_too", "declared", "commented", "wrapped", "instantiated"))
        self.write("include/ops.h", "namespace ops {\nvoid declared(float *, int, int);\n}\n")
        self.write(
            "app/layers.cpp",
            "#define FOR(T) \\\n  template void instantiated<T>(T *);\nFOR(float)\n"
            "template <class T> std::vector<T> wrapper(T *x) { wrapped(x, 1, 1); }\n"
            "void layer() { called(0, 1, 1); called_too(0, 1, 1); /* commented(0, 1, 1); */ }\n",
        )
        self.write("app/main.cpp", "int main() { layer(); }\n")
        self.assertEqual(self.unused("src/ops.cu"), {"declared", "commented", "wrapped", "instantiated"})
        self.assertIn("nothing uses 'wrapper'", self.warpcheck("src/ops.cu", status=1).stdout)

    def test_whatever_may_run_is_a_use(self):
        names = ["bound", "in_method", "in_macro", "pasted_half", "documented", "in_table", "in_test", "pasted_spare"]
        self.write("ops.cu", cuda(*names) + cuda("for_c", linkage='extern "C"'))
        self.write(
            "bind.cpp",
            'PYBIND11_MODULE(ops, m) { m.def("f", &bound); }\n'
            "void Layer::forward() { in_method(x, 1, 1); }\n"
            "#define CALL() in_macro(x, 1, 1)\n#define BY_TYPE(type) pasted_##type(x, 1, 1)\n"
            "struct Op { void run() { CALL(); BY_TYPE(half); } };\nauto table = make(in_table);\n"
            "TEST(Ops, Run) { in_test(x, 1, 1); }\n",
        )
        self.write("README.md", "Call `documented`.\n")
        self.assertEqual(self.unused("ops.cu"), {"pasted_spare"})

    def test_what_only_looks_like_a_dead_function_is_a_use(self):
        self.write("main.cpp", "int main() { called(0, 1, 1); }\n")
        for use in [
            "static Entry entry(launch);\nvoid old() { launch(0, 1, 1); }\n",
            "__attribute__((constructor)) void start() { launch(0, 1, 1); }\n",
            "#if OLD\nvoid old(int) {\n#else\nvoid old(long) {\n#endif\n}\nTEST(A, B) { launch(0, 1, 1); }\n",
        ]:
            self.write("ops.cu", cuda("called", "launch") + "#if 0\n" + use + "#endif\n")
            self.assertEqual(self.unused("ops.cu"), set(), use)
        self.write("ops.cu", cuda("called", "launch") + "void old() { launch(0, 1, 1); }\n")
        self.assertEqual(self.unused("ops.cu"), {"launch"})

    def test_a_file_that_is_hardly_used_is_for_callers_elsewhere(self):
        self.write("ops.cu", cuda("first", "second", "by_chance", "last"))
        self.write("other.cu", "void first() {}\nint main() { first(); by_chance(); }\n")
        self.write("ops.py", triton("third"))
        self.assertEqual(self.unused("ops.cu", "ops.py"), set())

    def test_outside_a_repository_callers_may_be_missing(self):
        self.write("ops.cu", cuda("called", "spare"))
        self.write("main.cpp", "int main() { called(0, 1, 1); }\n")
        self.assertEqual(self.unused("ops.cu"), {"spare"})
        (self.root / ".git").rmdir()
        self.assertEqual(self.unused("ops.cu"), set())

    def test_a_new_caller_shows_though_the_unit_is_cached(self):
        self.write("ops.cu", cuda("called", "spare"))
        self.write("main.cpp", "int main() { called(0, 1, 1); }\n")
        self.assertEqual(self.unused("ops.cu"), {"spare"})
        self.write("more.cpp", "int main() { spare(0, 1, 1); }\n")
        self.assertEqual(self.unused("ops.cu"), set())

    def test_a_saved_report_is_no_use(self):
        self.write("ops.cu", cuda("called", "spare"))
        self.write("main.cpp", "int main() { called(0, 1, 1); }\n")
        for form in "text", "sarif", "json", "html":
            self.warpcheck("ops.cu", "--format", form, "-o", f"report.{form}", status=1)
        self.warpcheck("ops.cu", "--write-baseline", "known.json", status=None)
        self.assertIn("spare_kernel", (self.root / "known.json").read_text())
        self.assertEqual(self.unused("ops.cu"), {"spare"})

    def test_python_names_are_followed_through_imports(self):
        names = ["exported", "renamed", "imported", "namesake", "in_function", "in_spare_function", "passed_on"]
        classes = "".join(
            f"class {name}(torch.autograd.Function):\n    def forward(ctx, x):\n        {callee}(x)\n"
            for name, callee in [("Used", "in_function"), ("Spare", "in_spare_function")]
        )
        self.write("pkg/ops.py", triton(*names) + triton("registered", decorator="@register") + classes)
        self.write("pkg/__init__.py", "from .ops import exported\n")
        self.write("pkg/between.py", "from .ops import passed_on\n")
        self.write("train.py", "from pkg.ops import Used, imported, renamed as f\nf(Used.apply(0))  # imported\n")
        self.write("serve.py", "from pkg.between import passed_on\nfrom other import namesake\nnamesake(passed_on)\n")
        self.assertEqual(self.unused("pkg/ops.py"), {"imported", "namesake", "in_spare_function"})
        for use in "from pkg.ops import *\n", "from pkg import ops\ngetattr(ops, input())(0)\n":
            self.write("all.py", use)
            self.assertEqual(self.unused("pkg/ops.py"), set(), use)

    def test_an_import_with_a_fallback_is_no_use(self):
        self.write("ops.py", triton("called", "in_function", "imported"))
        self.write(
            "train.py",
            "try:\n    from .ops import called, imported\nexcept ImportError:\n    from ops import called, imported\n"
            "def step():\n    from ops import in_function as f\n    f(called(0))\nstep()\n",
        )
        self.assertEqual(self.unused("ops.py"), {"imported"})

    def test_a_left_over_module_of_a_package_in_use(self):
        self.write("pkg/old.py", triton("before"))
        self.write("pkg/new.py", triton("now"))
        self.assertEqual(self.unused("pkg"), set())
        self.write("train.py", "from pkg.new import now\nnow(0)\n")
        self.assertEqual(self.unused("pkg"), {"before"})
