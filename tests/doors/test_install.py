"""An installed or packaged warpcheck works away from the checkout."""

import shutil
import sys
import unittest

from harness import BUILD, RACE, SOURCE, Workspace


class Install(Workspace):
    def install(self):
        self.run_tool("cmake", "--install", BUILD, "--prefix", "first")
        return (self.root / "first").rename(self.root / "moved")

    def check_tools(self, prefix):
        # Headers that the set-up script fetched are not part of an installation.
        if (BUILD / "share/warpcheck/cuda").exists():
            self.environment["CUDA_HOME"] = str(BUILD / "share/warpcheck/cuda")
        self.write("k.cu", RACE)
        self.database({"k.cu": "nvcc"})
        self.assertIn("warpcheck-shared-race", self.run_tool(prefix / "bin/warpcheck", "-p", "build", status=1).stdout)
        self.run_tool(prefix / "bin/warpcheck", "export-db", "-p", "build")
        exported = (self.root / "build/warpcheck/compile_commands.json").read_text()
        self.assertIn(f"{prefix}/share/warpcheck/include", exported)
        tidy = self.run_tool(SOURCE / "examples/clang-tidy-ci.sh", prefix, "build", status=1)
        self.assertIn("warpcheck-shared-race", tidy.stdout)
        self.assertIn("clangd version", self.run_tool(prefix / "bin/warpcheck-clangd", "--version").stdout)
        self.copy_sample()
        self.assertIn("3 warnings", self.run_tool(prefix / "bin/warpcheck", "-p", "build", status=1).stdout)

    def test_cmake_install(self):
        self.check_tools(self.install())

    @unittest.skipUnless(shutil.which("dpkg-deb"), "not a Debian system")
    def test_debian_package(self):
        self.run_tool("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "package")
        (package,) = (self.root / "package").glob("*.deb")
        self.assertIn("libclang-cpp22", self.run_tool("dpkg-deb", "--field", package, "Depends").stdout)
        self.run_tool("dpkg-deb", "--extract", package, "unpacked")
        self.check_tools(self.root / "unpacked/usr")

    @unittest.skipUnless(shutil.which("nvcc"), "CMake needs nvcc to configure a CUDA project")
    def test_cmake_function(self):
        prefix = self.install()
        sample = SOURCE / "testdata/sample"
        self.run_tool("cmake", "-G", "Ninja", "-S", sample, "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}")
        done = self.run_tool("cmake", "--build", "b", "--target", "check-kernels", status=1)
        self.assertIn("3 warnings; 3 kernels", done.stdout)

    @unittest.skipUnless(shutil.which("dpkg-query"), "not a Debian system")
    def test_archive_and_wheel_carry_their_own_clang(self):
        made = self.run_tool(SOURCE / "scripts/package.py", "--build", BUILD, "--output", "made")
        archive, wheel = made.stdout.split()
        self.run_tool("tar", "-xf", archive, "--strip-components=1", "--one-top-level=unpacked")
        self.run_tool(sys.executable, "-m", "venv", "venv")
        self.run_tool("venv/bin/pip", "install", "--no-index", wheel)
        self.copy_sample()
        if (BUILD / "share/warpcheck/cuda").exists():
            self.environment["CUDA_HOME"] = str(BUILD / "share/warpcheck/cuda")
        for prefix in (self.root / "unpacked", self.root / "venv"):
            self.assertIn("3 warnings", self.run_tool(prefix / "bin/warpcheck", "-p", "build", status=1).stdout)
            self.run_tool(prefix / "bin/warpcheck", "export-db", "-p", "build")
            exported = (self.root / "build/warpcheck/compile_commands.json").read_text()
            self.assertIn(f"-resource-dir={prefix}/", exported)
            self.assertIn("clangd version", self.run_tool(prefix / "bin/warpcheck-clangd", "--version").stdout)
        libraries = self.run_tool("ldd", "unpacked/bin/warpcheck").stdout
        self.assertNotRegex(libraries, r"lib(LLVM|clang|z3|tree-sitter|xml2)\S* => /(usr|lib)/")
