cmake_minimum_required(VERSION 3.25)
include(cmake/PreferClang.cmake)
project(warpcheck VERSION 0.1.0 LANGUAGES C CXX)

option(WARPCHECK_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WARPCHECK_FUZZ "Link the fuzz targets with libFuzzer" OFF)
option(WARPCHECK_SLOW_TESTS "Also test a build from a git URL, and fixes in Triton itself" OFF)
option(WARPCHECK_WERROR "Treat compiler warnings as errors" OFF)
# Clang does the heavy work there, so a higher level would only slow the build.
set(WARPCHECK_FRONTEND_LEVEL -O1 CACHE STRING "How to optimize the code that includes Clang")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# A project that takes this one in may have no build type, which would leave the analyses unoptimized.
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(CLANG_CPP_LIBRARY clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIR})
find_library(Z3_LIBRARY z3 REQUIRED)
find_library(TREE_SITTER_LIBRARY tree-sitter REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld WARPCHECK_HAS_LLD)
if(WARPCHECK_HAS_LLD)
  add_link_options(-fuse-ld=lld)
endif()
# The result cache tells one build of the tool from another by this id.
add_link_options(LINKER:--build-id=sha1)

include(cmake/Generated.cmake)
include(cmake/Npm.cmake)

# Later grammars need a newer tree-sitter than Debian has.
warpcheck_fetch_npm(WARPCHECK_PYTHON_GRAMMAR tree-sitter-python@0.23.6
                    aab5b860d93dbf84b37fed532f7dacc0468ede5387d0c74911d68f964287662a)
add_library(python-grammar STATIC ${WARPCHECK_PYTHON_GRAMMAR}/src/parser.c ${WARPCHECK_PYTHON_GRAMMAR}/src/scanner.c)
target_include_directories(python-grammar PRIVATE ${WARPCHECK_PYTHON_GRAMMAR}/src)
target_link_libraries(python-grammar PUBLIC ${TREE_SITTER_LIBRARY})

add_library(warpcheck-base INTERFACE)
target_include_directories(warpcheck-base INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
target_include_directories(warpcheck-base SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(warpcheck-base INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                -fno-semantic-interposition)
if(WARPCHECK_WERROR)
  # GCC 12's std::stable_sort calls a deprecated function of its own.
  target_compile_options(warpcheck-base INTERFACE -Werror -Wno-error=deprecated-declarations)
endif()
target_link_libraries(warpcheck-base INTERFACE LLVM)

include(cmake/Layers.cmake)
target_compile_options(warpcheck-frontend PRIVATE ${WARPCHECK_FRONTEND_LEVEL})
target_precompile_headers(warpcheck-frontend PRIVATE <clang/AST/ASTContext.h> <clang/AST/Attr.h>
  <clang/AST/DeclCXX.h> <clang/AST/DeclTemplate.h> <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h>
  <clang/Basic/SourceManager.h> <clang/Lex/Preprocessor.h> <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(warpcheck-frontend PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
endif()

add_subdirectory(tools)
add_executable(warpcheck::warpcheck ALIAS warpcheck)
include(cmake/WarpcheckAddTarget.cmake)
include(cmake/Install.cmake)
if(WARPCHECK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
