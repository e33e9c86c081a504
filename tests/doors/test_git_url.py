"""A project that takes warpcheck from a git URL. It builds the committed tree afresh, so it is slow."""

import shutil

from harness import SAMPLE_BUGS, SOURCE, Workspace

PROJECT = f"""\
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C CXX)
include(FetchContent)
FetchContent_Declare(warpcheck GIT_REPOSITORY {SOURCE.as_uri()} GIT_TAG HEAD)
FetchContent_MakeAvailable(warpcheck)
add_custom_target(check COMMAND warpcheck::warpcheck src -- -Iinclude WORKING_DIRECTORY ${{PROJECT_SOURCE_DIR}})
"""


class GitUrl(Workspace):
    def test_fetch_content(self):
        shutil.copytree(SOURCE / "testdata/sample", self.root, dirs_exist_ok=True)
        self.write("CMakeLists.txt", PROJECT)
        self.run_tool("cmake", "-G", "Ninja", "-B", "build")
        done = self.run_tool("cmake", "--build", "build", "--target", "check", status=1)
        for file, rule in SAMPLE_BUGS:
            self.assertRegex(done.stdout, rf"{file}:.*\[{rule}\]")
