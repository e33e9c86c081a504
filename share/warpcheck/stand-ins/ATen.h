// Stands for every header under ATen/.
#pragma once

#include "torch.h"
