"""Which files a run analyses, and which it names as passed over."""

from harness import NO_RACE, RACE, Workspace

RACY = "warpcheck-shared-race"
KERNEL = RACE.split("void run")[0]
TEMPLATE = "template <int N>\n" + KERNEL.replace("[64]", "[N]")
LAUNCH = "inline void run(int *data) { reverse<64><<<1, 64>>>(data); }\n"


class Folders(Workspace):
    def test_kernels_in_every_kind_of_file(self):
        names = {"a.h", "b.hpp", "c.inl", "d.cu.cc"}
        for name in names:
            self.write(name, KERNEL)
        self.write("words.h", "// __global__ void k() {}\n__global__ void declared(Unknown *);\n")
        self.assertEqual(self.bugs("."), {(name, RACY) for name in names})

    def test_standard_of_the_build_script(self):
        self.write("k.cu", f"#if __cplusplus >= 202002L\n{KERNEL}#endif\n__global__ void other() {{}}\n")
        for script, text, found in (
            ("setup.py", "flags = ['-std=c++17']", False),
            ("setup.py", "flags = ['-std=c++20']", True),
            ("CMakeLists.txt", "set(CMAKE_CUDA_STANDARD 20)", True),
        ):
            with self.subTest(text):
                self.write("setup.py", "")
                self.write(script, text)
                self.warpcheck(".", status=int(found))
        self.warpcheck(".", "--", "-std=c++17", status=0)

    def test_kernel_behind_a_macro(self):
        self.write("a.h", '#include "z.h"\n' + KERNEL.replace("__global__", "KERNEL"))
        self.write("z.h", "#define KERNEL static __global__\n")
        self.assertEqual(self.bugs("."), {("a.h", RACY)})

    def test_file_that_is_only_included_is_no_unit(self):
        self.write("parts/part.cu", KERNEL.replace("int tile", "cell tile"))
        self.write("app.cu", 'typedef int cell;\n#include "parts/part.cu"\n')
        self.assertEqual(self.bugs("."), {("parts/part.cu", RACY)})

    def test_included_program_is_a_unit_too(self):
        self.write("train.cu", f"#ifndef TESTING\n{KERNEL}int main() {{}}\n#endif\n")
        self.write("test.cu", '#define TESTING\n#include "train.cu"\n')
        self.assertEqual(self.bugs("."), {("train.cu", RACY)})

    def test_headers_are_read_from_the_outermost(self):
        self.write("a.inl", TEMPLATE.replace("int tile", "cell tile"))
        self.write("b.h", '#pragma once\ntypedef int cell;\n#include "a.inl"\n')
        self.write("c.h", '#include "b.h"\n' + LAUNCH)
        self.assertEqual(self.bugs("."), {("a.inl", RACY)})

    def test_files_that_are_passed_over_are_named(self):
        self.write("built.cu", '#include "read.cuh"\n')
        self.write("read.cuh", NO_RACE)
        for name in ("stray.cu", "stray.cuh", "host.cpp"):
            self.write(name, KERNEL)
        self.database({"built.cu": "nvcc"})
        notes = self.warpcheck("-p", "build", ".", status=0).stderr.splitlines()
        self.assertEqual([note.split()[2] for note in notes], ["host.cpp", "stray.cu", "stray.cuh"])
        self.assertRegex(self.warpcheck(".", status=1).stderr, r"\Awarpcheck: note: host.cpp has kernels[^\n]*\n\Z")


class NamedFiles(Workspace):
    def test_header_is_analysed_through_its_units(self):
        self.write("include/k.cuh", TEMPLATE)
        self.write("k.cu", "#include <k.cuh>\n" + LAUNCH + KERNEL.replace("reverse", "other"))
        self.database({"k.cu": "nvcc -I../include"})
        for path in ("include/k.cuh", "include"):
            self.assertEqual(self.bugs("-p", "build", path), {("include/k.cuh", RACY)})
        self.assertEqual(len(self.bugs("-p", "build", "include/k.cuh", "k.cu")), 2)

    def test_files_without_device_code_do_not_stop_a_hook(self):
        self.write("setup.py", "import {{ cookiecutter.name }}\n")
        self.write("host.h", "Undeclared value;\n")
        self.assertIn("host.h was passed over", self.warpcheck("setup.py", "host.h", status=0).stderr)
