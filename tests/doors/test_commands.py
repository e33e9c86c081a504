"""The flags and macros of a unit, held to nvcc's own, and where commands come from."""

import re
import shlex
import shutil
import unittest

from harness import RACE, Workspace

RACY = {("k.cu", "warpcheck-shared-race")}

COMMANDS = [
    "-arch=sm_80",
    "-arch=all",
    "-arch=all-major",
    "-arch=sm_90a -arch=sm_80 -rdc true -G",
    "-arch=sm_90a -gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90 -dc",
    "--gpu-architecture compute_86 -code sm_89 -rdc=true -rdc=false -G -dopt=on -ewp",
    "-arch=sm_80 --default-stream per-thread -DLEVEL=2,OTHER -UOTHER -Xcompiler -DLEVEL=1,-DHOST=3",
    "-arch=sm_100f -default-stream per-thread -default-stream legacy",
    "-arch=sm_100a",
]
# The prelude always defines the first two, and cannot know the third.
UNMATCHED = {"__CUDACC_EXTENDED_LAMBDA__", "__CUDACC_RELAXED_CONSTEXPR__", "__CUDACC_VER_BUILD__"}
UNMATCHED |= {"__CUDACC_DEVICE_ATOMIC_BUILTINS__"}


class Commands(Workspace):
    def finds_race_if(self, condition, *arguments):
        self.write("k.cu", f"#if {condition}\n{RACE}#endif\n")
        self.assertEqual(self.bugs(*arguments), RACY)

    def test_macros_of_a_command(self):
        for flags, condition in {
            "-arch=all-major": "__CUDA_ARCH__ >= 900 && __CUDA_API_VER_MAJOR__ >= 12",
            "-arch=sm_90 -arch=sm_80 -G -rdc true": "__CUDA_ARCH__ == 800 && __CUDACC_DEBUG__ && __CUDACC_RDC__",
            "-arch=sm_100f": "__CUDA_ARCH_FAMILY_SPECIFIC__ == 1000 && !defined(__CUDA_ARCH_FEAT_SM100_ALL)",
            "-DLEVEL=2 -Xcompiler -DLEVEL=1,-fopenmp,-pthread": "LEVEL == 2 && _OPENMP && _REENTRANT",
        }.items():
            with self.subTest(flags):
                self.database({"k.cu": f"nvcc {flags}"})
                self.finds_race_if(condition, "-p", "build")

    def test_default_dialect_is_the_host_compilers(self):
        extensions = "#include <type_traits>\nstatic_assert(std::is_integral_v<__int128>);\ntypeof(1) n;\n"
        self.write("k.cu", extensions + RACE)
        self.assertEqual(self.bugs("k.cu"), RACY)

    def test_flags_from_the_environment(self):
        self.environment.update(NVCC_PREPEND_FLAGS="-DFIRST=1 -DLEVEL=1", NVCC_APPEND_FLAGS="-DLAST=3")
        self.database({"k.cu": "nvcc -DLEVEL=2 -DLAST=2"})
        self.finds_race_if("FIRST == 1 && LEVEL == 2 && LAST == 3", "-p", "build")
        self.database({"k.cu": "clang++"})
        self.finds_race_if("!defined(FIRST)", "-p", "build")

    def test_architecture_that_is_approximated_is_named(self):
        for flags, condition, note in (
            ("-arch=native", "__CUDA_ARCH__ == 800", "'native' .* sm_80 was analysed"),
            ("-arch=sm_90 -gencode arch=compute_107f,code=sm_107f", "__CUDA_ARCH__ == 1070", "sm_107f .* sm_103f"),
        ):
            with self.subTest(flags):
                self.database({"k.cu": f"nvcc {flags}"})
                self.finds_race_if(condition, "-p", "build")
                self.assertRegex(self.warpcheck("-p", "build", status=1).stderr, note)
                self.assertRegex(str(self.sarif("-p", "build")["invocations"]), note)

    def test_shared_memory_of_older_devices(self):
        self.write(
            "k.cu",
            "__global__ void k(int *out) { __shared__ int t[32]; t[threadIdx.x] = 1; }\n"
            "void run(int *out) { cudaDeviceProp device; cudaGetDeviceProperties(&device, 0);\n"
            "  k<<<1, device.sharedMemPerMultiprocessor <= 64 * 1024 ? 64 : 32>>>(out); }\n",
        )
        self.warpcheck("k.cu", "--arch", "sm_80", status=0)
        self.warpcheck("k.cu", "--arch", "sm_60", status=1)

    def macros_of_nvcc(self, flags):
        """Those of the device pass for the newest architecture."""
        passes = []
        for line in self.run_tool("nvcc", "--dryrun", "-c", "k.cu", *flags.split()).stderr.splitlines():
            if "-D__CUDA_ARCH__=" in line and " -E " in line:
                macros = {}
                for word in shlex.split(re.sub(r" -([DU]) ", r" -\1", line)):
                    name, _, value = word[2:].partition("=")
                    if word.startswith(("-D", "-U")):
                        macros[name] = (value or "1") if word.startswith("-D") else None
                passes.append(macros)
        return max(passes, key=lambda macros: (int(macros["__CUDA_ARCH__"]), len(macros)))

    @unittest.skipUnless(shutil.which("nvcc"), "nvcc is not installed")
    def test_macros_are_those_of_a_dry_run(self):
        built = self.run_tool("nvcc", "--list-gpu-arch").stdout
        commands = [flags for flags in COMMANDS if "sm_100" not in flags or "compute_100" in built]
        expected = {flags: self.macros_of_nvcc(flags) for flags in commands}
        names = sorted(set().union(*expected.values()) - UNMATCHED)
        self.assertIn("__CUDA_ARCH_LIST__", names)
        for index, macros in enumerate(expected.values()):
            text = "template <int...> struct List;\n"
            for name in names:
                if macros.get(name) is None:
                    text += f"#ifdef {name}\n#error {name} is defined\n#endif\n"
                elif name == "__CUDACC__":
                    text += f"#ifndef {name}\n#error {name} is not defined\n#endif\n"
                else:
                    text += f"static_assert(__is_same(List<{name}>, List<{macros[name]}>));\n"
            self.write(f"k{index}.cu", text + "__global__ void k() {}\n")
        self.database({f"k{index}.cu": f"nvcc {flags}" for index, flags in enumerate(commands)})
        done = self.warpcheck("-p", "build", status=0)
        self.assertEqual(done.stderr, "")
        self.assertIn(f"{len(commands)} checked", done.stdout)


@unittest.skipUnless(shutil.which("ninja"), "ninja is not installed")
class Ninja(Workspace):
    def test_commands_are_read_and_nothing_is_built(self):
        self.write("k.cu", f"#if WIDTH == 64\n{RACE}#endif\n")
        rules = (
            "flags = -DWIDTH=64 --compiler-options ''\"'\"'-fPIC'\"'\"''\n"
            "rule cuda\n  command = nvcc $flags -c $in -o $out\nrule touch\n  command = touch ran\n  generator = 1\n"
            "build k.o: cuda ../k.cu\nbuild build.ninja: touch ../k.cu\nbuild sources: phony ../gone.cu\n"
        )
        for ending in ("\n", "\r\n"):
            file = self.write("build/build.ninja", rules.replace("\n", ending))
            self.assertEqual(self.bugs("-p", "build"), RACY)
            self.assertEqual(list(file.parent.iterdir()), [file])

    def test_faults_are_named(self):
        self.write("build/build.ninja", "build k.o: absent k.cu\n")
        self.assertIn("unknown build rule 'absent'", self.warpcheck("-p", "build", status=2).stderr)
        self.environment["PATH"] = str(self.root)
        self.assertIn("ninja, which is not on PATH", self.warpcheck("-p", "build", status=2).stderr)
