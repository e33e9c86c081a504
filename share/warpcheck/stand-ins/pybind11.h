// Stands for every header under pybind11/.
#pragma once
#pragma clang system_header

#include "Python.h"

namespace pybind11 {}
namespace py = pybind11;

// A template that is never instantiated, so what it binds counts as called from outside.
#define PYBIND11_MODULE(name, variable)                                                                      \
  template <class __Module>                                                                                  \
  void __warpcheck_bind(__Module &variable)
