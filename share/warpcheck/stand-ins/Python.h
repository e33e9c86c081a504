// Stands for Python.h, of which launchers need nothing.
#pragma once

struct PyObject;
