"""A project that takes warpcheck from a git URL. It builds the committed tree afresh, so it is slow."""

from harness import RACE, SOURCE, Workspace

PROJECT = f"""\
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C CXX)
include(FetchContent)
FetchContent_Declare(warpcheck GIT_REPOSITORY {SOURCE.as_uri()} GIT_TAG HEAD)
FetchContent_MakeAvailable(warpcheck)
add_custom_target(check COMMAND warpcheck::warpcheck ${{PROJECT_SOURCE_DIR}}/k.cu)
"""


class GitUrl(Workspace):
    def test_fetch_content(self):
        self.write("CMakeLists.txt", PROJECT)
        self.write("k.cu", RACE)
        self.run_tool("cmake", "-G", "Ninja", "-B", "build")
        done = self.run_tool("cmake", "--build", "build", "--target", "check", status=1)
        self.assertIn("warpcheck-shared-race", done.stdout)
