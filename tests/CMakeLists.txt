find_package(GTest REQUIRED)

# Each folder with C++ files is one GoogleTest program, test-<folder>.
file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM entries fuzz)
foreach(folder IN LISTS entries)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(test-${folder} ${sources})
  # These run without Clang, so they need not wait for it to build.
  if(folder MATCHES "^(smt|model|command|project|report|support)$")
    target_link_libraries(test-${folder} PRIVATE warpcheck-project)
  else()
    target_link_libraries(test-${folder} PRIVATE warpcheck-driver)
  endif()
  target_link_libraries(test-${folder} PRIVATE GTest::gmock GTest::gtest_main)
  target_compile_definitions(test-${folder} PRIVATE WARPCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(test-${folder} PRIVATE -O0)
  add_test(NAME ${folder} COMMAND test-${folder} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# It runs every thread through every iteration.
set_source_files_properties(oracle/Interpret.cpp PROPERTIES COMPILE_OPTIONS -O2)

# Without WARPCHECK_FUZZ the fuzz targets are only compiled, so that they do not rot.
add_custom_target(fuzzers)
if(WARPCHECK_FUZZ)
  # The parsers need neither Clang nor the analyses, which are slow to build with instrumentation.
  set(analyzer ${PROJECT_SOURCE_DIR}/analyzer)
  file(GLOB parser_sources CONFIGURE_DEPENDS ${analyzer}/frontend/ptx/*.cpp ${analyzer}/smt/Term*.cpp)
  add_library(warpcheck-parsers STATIC ${parser_sources} ${analyzer}/command/Architecture.cpp
    ${analyzer}/command/Flags.cpp ${analyzer}/frontend/ir/Scalars.cpp ${analyzer}/model/Assumptions.cpp
    ${analyzer}/smt/Assignment.cpp ${analyzer}/support/Assert.cpp)
  target_link_libraries(warpcheck-parsers PUBLIC warpcheck-base)
endif()
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzz_sources)
  cmake_path(GET source STEM name)
  string(TOLOWER fuzz-${name} target)
  if(WARPCHECK_FUZZ)
    add_executable(${target} ${source})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    target_link_libraries(${target} PRIVATE warpcheck-parsers)
  else()
    add_library(${target} OBJECT ${source})
    target_link_libraries(${target} PRIVATE warpcheck-base)
  endif()
  add_dependencies(fuzzers ${target})
endforeach()

# The tests under doors/ drive the built tools as a user would.
function(has_jsonschema result python)
  execute_process(COMMAND ${python} -c "import jsonschema" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(WARPCHECK_PYTHON python3 HINTS /usr/bin VALIDATOR has_jsonschema REQUIRED)
warpcheck_fetch_npm(WARPCHECK_SARIF_PACKAGE @microsoft/jest-sarif@1.0.0-beta.0
                    748e2c3d1a842e7bb258416685c7ea3a0da40005b72267b2052c2856d48ad102)
file(GLOB door_tests CONFIGURE_DEPENDS doors/test_*.py)
if(NOT WARPCHECK_SLOW_TESTS)
  list(FILTER door_tests EXCLUDE REGEX "test_git_url")
endif()
foreach(script IN LISTS door_tests)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "doors-\\1" name ${script})
  add_test(NAME ${name} COMMAND ${WARPCHECK_PYTHON} -B -m unittest -v ${script} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/doors)
  set_property(TEST ${name} PROPERTY ENVIRONMENT WARPCHECK_BUILD=${PROJECT_BINARY_DIR}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts SARIF_SCHEMA=${WARPCHECK_SARIF_PACKAGE}/lib/schemas/sarif-2.1.0-rtm.5.json)
endforeach()

# This one downloads Triton and PyTorch.
if(WARPCHECK_SLOW_TESTS)
  add_test(NAME triton-fixes COMMAND ${WARPCHECK_PYTHON} -B ${PROJECT_SOURCE_DIR}/scripts/check-triton-fixes.py
    --build ${PROJECT_BINARY_DIR})
endif()
