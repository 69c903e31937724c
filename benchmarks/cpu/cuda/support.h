// What the CUDA versions share.
#pragma once

#include <cuda_runtime.h>

#include "../harness/trial.h"

constexpr int kThreads = 256;
constexpr int kWarpSize = 32;
constexpr unsigned kAllLanes = 0xffffffffu;

// Throws unless the call succeeded.
void require(cudaError_t status);

// Enough blocks to fill the device, for kernels that stride over their input.
int stridingBlocks();
