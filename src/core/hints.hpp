// Hints to the compiler that differ between CPUs and GPUs.
#pragma once

#include "core/portable.hpp"

// For loops over an array that a GPU must keep in registers, and a CPU need not.
#if ABREAST_ON_GPU
#define ABREAST_UNROLL_ON_GPU ABREAST_UNROLL
#else
#define ABREAST_UNROLL_ON_GPU
#endif

// For a function that is rarely called, from many places.
#ifdef __CUDACC__
#define ABREAST_COLD ABREAST_OUT_OF_LINE
#else
#define ABREAST_COLD [[gnu::noinline]]
#endif

// For a loop of unknown length with a short body.
#ifdef __CUDACC__
#define ABREAST_UNROLL_A_LITTLE _Pragma("unroll 4")
#else
#define ABREAST_UNROLL_A_LITTLE _Pragma("GCC unroll 2")
#endif

namespace abreast {

/// A CPU's compiler would load a vector again for each use, and loads are what is scarce.
template <class L>
ABREAST_PORTABLE L held_in_register(L value) {
#if defined(__x86_64__) && !ABREAST_ON_GPU
  asm("" : "+v"(value.raw));
#endif
  return value;
}

}  // namespace abreast
