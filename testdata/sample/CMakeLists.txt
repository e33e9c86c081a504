# A small nvcc project with a bug in each kernel. -DFIXED repairs them.
cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES 75 80)
project(sample LANGUAGES CXX CUDA)

add_library(sample STATIC src/attention.cu src/normalize.cu src/scale_rows.cu src/version.cpp)
target_include_directories(sample PRIVATE include)
target_compile_definitions(sample PRIVATE "SAMPLE_NAME=\"sample project\"")
target_compile_options(sample PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-use_fast_math;-Xcompiler=-Wall,-Wextra>")

find_package(warpcheck QUIET)
if(warpcheck_FOUND)
  warpcheck_add_target(check-kernels TARGETS sample)
endif()
