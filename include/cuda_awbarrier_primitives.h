// Arrive-wait barriers in shared memory, as plain functions. It is empty before compute_70.
#ifndef _CUDA_AWBARRIER_PRIMITIVES_H_
#define _CUDA_AWBARRIER_PRIMITIVES_H_

#pragma GCC system_header

#include "warpcc/intrinsic.h"

#if defined(__CUDACC__) && __WARPCC_HAS_ARCH(70)

#include "warpcc/address_spaces.h"
#include "warpcc/soft_barrier.h"
#include <stdint.h>

typedef __UINT64_TYPE__ __mbarrier_t;
typedef __UINT64_TYPE__ __mbarrier_token_t;

__WARPCC_BOTH_SIDES constexpr unsigned __mbarrier_maximum_count() { return (1 << 14) - 1; }

#if __WARPCC_HAS_ARCH(80)

#define __WARPCC_BARRIER "r"(__nvvm_get_smem_pointer(__barrier))

// The body of a function that returns the predicate of a waiting instruction.
#define __WARPCC_RETURN_COMPLETED(instruction, operands, ...)                          \
    unsigned __completed;                                                              \
    __asm__ volatile("{ .reg .pred p; mbarrier." instruction ".shared.b64 p, " operands \
                     "; selp.u32 %0, 1, 0, p; }"                                       \
                     : "=r"(__completed)                                               \
                     : __WARPCC_BARRIER, __VA_ARGS__                                   \
                     : "memory");                                                      \
    return __completed

__WARPCC_INTRINSIC void __mbarrier_init(__mbarrier_t *__barrier, unsigned __count) {
    __asm__ volatile("mbarrier.init.shared.b64 [%0], %1;" ::__WARPCC_BARRIER, "r"(__count)
                     : "memory");
}

__WARPCC_INTRINSIC void __mbarrier_inval(__mbarrier_t *__barrier) {
    __asm__ volatile("mbarrier.inval.shared.b64 [%0];" ::__WARPCC_BARRIER : "memory");
}

__WARPCC_INTRINSIC __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *__barrier) {
    __mbarrier_token_t __token;
    __asm__ volatile("mbarrier.arrive.shared.b64 %0, [%1];"
                     : "=l"(__token)
                     : __WARPCC_BARRIER
                     : "memory");
    return __token;
}

__WARPCC_INTRINSIC __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *__barrier) {
    __mbarrier_token_t __token;
    __asm__ volatile("mbarrier.arrive_drop.shared.b64 %0, [%1];"
                     : "=l"(__token)
                     : __WARPCC_BARRIER
                     : "memory");
    return __token;
}

__WARPCC_INTRINSIC unsigned __mbarrier_token_pending_count(__mbarrier_token_t __token) {
    unsigned __count;
    __WARPCC_ASM("mbarrier.pending_count.b64 %0, %1;" : "=r"(__count) : "l"(__token));
    return __count;
}

__WARPCC_INTRINSIC bool __mbarrier_test_wait(__mbarrier_t *__barrier,
                                             __mbarrier_token_t __token) {
    __WARPCC_RETURN_COMPLETED("test_wait", "[%1], %2", "l"(__token));
}

__WARPCC_INTRINSIC bool __mbarrier_test_wait_parity(__mbarrier_t *__barrier,
                                                    bool __parity) {
    __WARPCC_RETURN_COMPLETED("test_wait.parity", "[%1], %2", "r"((unsigned)__parity));
}

#else

__WARPCC_INTRINSIC void __mbarrier_init(__mbarrier_t *__barrier, unsigned __count) {
    __warpcc::__soft_barrier::__init(__barrier, __count);
}

__WARPCC_INTRINSIC void __mbarrier_inval(__mbarrier_t *) {}

__WARPCC_INTRINSIC __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *__barrier) {
    return __warpcc::__soft_barrier::__arrive(__barrier, false);
}

__WARPCC_INTRINSIC __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *__barrier) {
    return __warpcc::__soft_barrier::__arrive(__barrier, true);
}

__WARPCC_INTRINSIC unsigned __mbarrier_token_pending_count(__mbarrier_token_t __token) {
    return __warpcc::__soft_barrier::__pending(__token);
}

__WARPCC_INTRINSIC bool __mbarrier_test_wait_parity(__mbarrier_t *__barrier,
                                                    bool __parity) {
    return __warpcc::__soft_barrier::__has_left(__barrier, __parity);
}

__WARPCC_INTRINSIC bool __mbarrier_test_wait(__mbarrier_t *__barrier,
                                             __mbarrier_token_t __token) {
    return __mbarrier_test_wait_parity(__barrier, __warpcc::__soft_barrier::__parity(__token));
}

#endif

namespace __warpcc {

// Repeats a test until it holds or `limit` has passed on a clock.
template <class _Clock, class _Test>
__WARPCC_INTRINSIC bool __poll(_Clock __now, unsigned long long __limit, _Test __holds) {
    const unsigned long long __start = __now();
    while (!__holds()) {
        if (__now() - __start >= __limit)
            return false;
        __nanosleep(20);
    }
    return true;
}

struct __cycles {
    __device__ unsigned long long operator()() const { return clock64(); }
};

struct __nanoseconds {
    __device__ unsigned long long operator()() const { return __nvvm_read_ptx_sreg_globaltimer(); }
};

} // namespace __warpcc

__WARPCC_INTRINSIC bool
__mbarrier_try_wait(__mbarrier_t *__barrier, __mbarrier_token_t __token, unsigned __nanoseconds) {
#if __WARPCC_HAS_ARCH(90)
    __WARPCC_RETURN_COMPLETED("try_wait", "[%1], %2, %3", "l"(__token), "r"(__nanoseconds));
#else
    const auto __completed = [=] { return __mbarrier_test_wait(__barrier, __token); };
    return __warpcc::__poll(__warpcc::__nanoseconds(), __nanoseconds, __completed);
#endif
}

__WARPCC_INTRINSIC bool __mbarrier_try_wait_parity(__mbarrier_t *__barrier, bool __parity,
                                                   unsigned __nanoseconds) {
#if __WARPCC_HAS_ARCH(90)
    __WARPCC_RETURN_COMPLETED("try_wait.parity", "[%1], %2, %3", "r"((unsigned)__parity),
                              "r"(__nanoseconds));
#else
    const auto __completed = [=] { return __mbarrier_test_wait_parity(__barrier, __parity); };
    return __warpcc::__poll(__warpcc::__nanoseconds(), __nanoseconds, __completed);
#endif
}

#undef __WARPCC_RETURN_COMPLETED
#undef __WARPCC_BARRIER

#endif
#endif
