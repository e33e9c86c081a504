// Stands for every header under c10/.
#pragma once

#include "torch.h"
