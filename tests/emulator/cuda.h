// Enough of CUDA for g++ to run the sources in kernels/ on the host.
//
// Each thread is a fiber. A warp runs on until it reaches a block barrier, and so does each lane up to
// a warp operation: a kernel that lacks a barrier reads stale values and gives a wrong result.
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(...)

using std::max;
using std::min;

struct dim3 { unsigned x, y, z; };
static dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator {

enum State { READY, AT_WARP_BARRIER, AT_BLOCK_BARRIER, DONE };
struct Fiber { ucontext_t context; State state; unsigned offered; char stack[1 << 14]; };

static std::vector<Fiber> fibers;
static ucontext_t scheduler;
static std::function<void()> body;
static unsigned current, exchanged[32], block_vote;

static void wait_at(State state, unsigned value) {
    fibers[current].state = state;
    fibers[current].offered = value;
    swapcontext(&fibers[current].context, &scheduler);
}

static void run_warp(unsigned first, unsigned stop) {
    for (;;) {
        unsigned waiting = 0;
        for (current = first; current < stop; ++current) {
            threadIdx = {current % blockDim.x, current / blockDim.x, 0};
            if (fibers[current].state == READY) swapcontext(&scheduler, &fibers[current].context);
            waiting += fibers[current].state == AT_WARP_BARRIER;
        }
        if (!waiting) return;
        if (waiting != 32) std::abort();  // every warp operation here names all 32 lanes
        for (unsigned lane = 0; lane < 32; ++lane) {
            exchanged[lane] = fibers[first + lane].offered;
            fibers[first + lane].state = READY;
        }
    }
}

static void run_block() {
    for (Fiber& fiber : fibers) {
        fiber.context.uc_stack = {fiber.stack, 0, sizeof fiber.stack};
        fiber.context.uc_link = &scheduler;
        fiber.state = READY;
        makecontext(&fiber.context, [] { body(); fibers[current].state = DONE; }, 0);
    }
    for (bool running = true; running;) {
        for (unsigned first = 0; first < fibers.size(); first += 32)
            run_warp(first, min<unsigned>(first + 32, fibers.size()));
        running = false;
        block_vote = 0;
        for (Fiber& fiber : fibers)
            if (fiber.state == AT_BLOCK_BARRIER) fiber.state = READY, running = true, block_vote |= fiber.offered;
    }
}

template <class... Parameters, size_t... I>
void call(void (*kernel)(Parameters...), void** arguments, std::index_sequence<I...>) {
    kernel(*static_cast<Parameters*>(arguments[I])...);
}

// shape: the grid's x and y, then the block's.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), const unsigned* shape, void** arguments) {
    gridDim = {shape[0], shape[1], 1};
    blockDim = {shape[2], shape[3], 1};
    body = [=] { call(kernel, arguments, std::index_sequence_for<Parameters...>{}); };
    fibers.resize(blockDim.x * blockDim.y);
    for (Fiber& fiber : fibers) getcontext(&fiber.context);
    for (blockIdx.y = 0; blockIdx.y < gridDim.y; ++blockIdx.y)
        for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x) run_block();
}

template <class T>
T shuffle(T value, int from) {
    static_assert(sizeof(T) == sizeof(unsigned));
    unsigned bits;
    std::memcpy(&bits, &value, sizeof bits);
    wait_at(AT_WARP_BARRIER, bits);
    if (from >= 0 && from < 32) std::memcpy(&value, &exchanged[from], sizeof bits);
    return value;
}

static int lane() { return current % 32; }

}  // namespace emulator

static int __syncthreads_or(int vote) {
    emulator::wait_at(emulator::AT_BLOCK_BARRIER, vote != 0);
    return emulator::block_vote;
}
static void __syncthreads() { __syncthreads_or(0); }

template <class T> T __shfl_sync(unsigned, T v, int from) { return emulator::shuffle(v, from); }
template <class T> T __shfl_up_sync(unsigned, T v, int by) { return emulator::shuffle(v, emulator::lane() - by); }
template <class T> T __shfl_down_sync(unsigned, T v, int by) { return emulator::shuffle(v, emulator::lane() + by); }
template <class T> T __shfl_xor_sync(unsigned, T v, int by) { return emulator::shuffle(v, emulator::lane() ^ by); }

static unsigned __ballot_sync(unsigned, int vote) {
    emulator::wait_at(emulator::AT_WARP_BARRIER, vote != 0);
    unsigned votes = 0;
    for (int lane = 0; lane < 32; ++lane) votes |= emulator::exchanged[lane] << lane;
    return votes;
}

static int atomicOr(int* target, int value) { return std::exchange(*target, *target | value); }
static int __clz(unsigned word) { return word ? __builtin_clz(word) : 32; }
static int __ffs(unsigned word) { return __builtin_ffs(word); }
