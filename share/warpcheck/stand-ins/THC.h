// Stands for every header under THC/.
#pragma once

#include "torch.h"
