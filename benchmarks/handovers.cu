// Kernels in which every block waits for another. Checking them must not cost the square of the grid.

// Each block adds its 32 values to the totals, under a lock.
extern "C" __global__ void lock(const int* x, int* state, int* out) {
    if (threadIdx.x == 0) {
        while (atomicCAS(state, 0, 1) != 0) {}
        __threadfence();
    }
    __syncthreads();
    out[threadIdx.x] += x[32 * blockIdx.x + threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicExch(state, 0);
    }
}

// out[tile] becomes the sum of the tiles before it. A tile posts its own sum, and then its running total.
// state holds the next tile's number, then each tile's status, sum and total.
extern "C" __global__ void look_back(const int* x, int* state, int* out) {
    int tile = __shfl_sync(~0u, threadIdx.x == 0 ? atomicAdd(state, 1) : 0, 0);
    int own = __reduce_add_sync(~0u, x[32 * tile + threadIdx.x]), before = 0;
    if (threadIdx.x != 0) return;
    volatile int* status = state + 1;
    int *sums = state + 1 + gridDim.x, *totals = sums + gridDim.x;
    sums[tile] = own;
    __threadfence();
    status[tile] = 1;
    for (int other = tile - 1, seen = 0; other >= 0 && seen != 2; --other) {
        while ((seen = status[other]) == 0) {}
        __threadfence();
        before += seen == 2 ? totals[other] : sums[other];
    }
    totals[tile] = before + own;
    __threadfence();
    status[tile] = 2;
    out[tile] = before;
}
