cmake_minimum_required(VERSION 3.25)
project(warpcheck VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(CLANG_CPP_LIBRARY clang-cpp REQUIRED HINTS ${LLVM_LIBRARY_DIR})
find_library(Z3_LIBRARY z3 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_library(warpcheck-base INTERFACE)
target_include_directories(warpcheck-base INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(warpcheck-base SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(warpcheck-base INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                -fno-semantic-interposition)
target_link_libraries(warpcheck-base INTERFACE LLVM)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS analyzer/*.cpp checkers/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/analyzer/frontend/")
add_library(warpcheck-core STATIC ${core_sources})
target_link_libraries(warpcheck-core PUBLIC warpcheck-base PRIVATE ${Z3_LIBRARY} nlohmann_json::nlohmann_json)

file(GLOB_RECURSE frontend_sources CONFIGURE_DEPENDS analyzer/frontend/*.cpp)
add_library(warpcheck-frontend STATIC ${frontend_sources})
target_link_libraries(warpcheck-frontend PUBLIC warpcheck-core ${CLANG_CPP_LIBRARY})
# Clang does the heavy work here, so a higher level would only slow the build.
target_compile_options(warpcheck-frontend PRIVATE -O1)
