// What lets one piece of code compile for the host and for the GPU.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define ABREAST_PORTABLE __host__ __device__ __forceinline__
#define ABREAST_INLINE __device__ __forceinline__
#define ABREAST_OUT_OF_LINE __device__ __noinline__
#define ABREAST_INLINE_LAMBDA
#define ABREAST_UNROLL _Pragma("unroll")
#define ABREAST_NO_UNROLL _Pragma("unroll 1")
#elif defined(ABREAST_TARGET_EMULATED)
// Emulation is for tests, where compile time matters more than speed.
#define ABREAST_PORTABLE inline
#define ABREAST_INLINE inline
#define ABREAST_OUT_OF_LINE inline
#define ABREAST_INLINE_LAMBDA
#define ABREAST_UNROLL
#define ABREAST_NO_UNROLL
#else
#define ABREAST_PORTABLE [[gnu::always_inline]] inline
#define ABREAST_INLINE [[gnu::always_inline]] inline
#define ABREAST_INLINE_LAMBDA __attribute__((always_inline))
#define ABREAST_UNROLL _Pragma("GCC unroll 64")
#define ABREAST_NO_UNROLL _Pragma("GCC unroll 1")
#endif

// Before a portable template that may be given host code or device code to call.
#ifdef __CUDACC__
#define ABREAST_CALLS_EITHER _Pragma("nv_exec_check_disable")
#else
#define ABREAST_CALLS_EITHER
#endif

#if defined(ABREAST_TARGET_CUDA) || defined(ABREAST_TARGET_EMULATED)
#define ABREAST_ON_GPU 1
#else
#define ABREAST_ON_GPU 0
#endif

namespace abreast {

using Index = std::int64_t;

template <class A, class B>
ABREAST_PORTABLE constexpr auto ceil_div(A value, B divisor) {
  return (value + divisor - 1) / divisor;
}

template <class A, class B>
ABREAST_PORTABLE constexpr auto round_up(A value, B multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace abreast
