# With no compiler named, takes the Clang that matches the libraries we build against.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(WARPCHECK_CLANG clang-22)
  find_program(WARPCHECK_CLANGXX clang++-22)
  if(WARPCHECK_CLANG AND WARPCHECK_CLANGXX)
    set(CMAKE_C_COMPILER ${WARPCHECK_CLANG})
    set(CMAKE_CXX_COMPILER ${WARPCHECK_CLANGXX})
  endif()
endif()
