// The arithmetic of a power-of-two FFT, with one transform in each lane.
//
// A transform takes remainders down a tree. Node v holds a polynomial modulo z^n - t^2, where t is
// `fft_root(v)`; its children 2v and 2v + 1 hold it modulo z^(n/2) - t and z^(n/2) + t. From node 0
// this is a cyclic transform with its frequencies scrambled, and the inverse expects them so, which
// suits convolution. The inverse is not scaled.
#pragma once

#include "lanes/lanes.hpp"

namespace abreast::inline ABREAST_TARGET {

template <class L>
struct alignas(2 * sizeof(L)) ComplexOf {
  L re;
  L im;

  ABREAST_INLINE ComplexOf operator+(const ComplexOf& b) const { return {re + b.re, im + b.im}; }
  ABREAST_INLINE ComplexOf operator-(const ComplexOf& b) const { return {re - b.re, im - b.im}; }
  ABREAST_INLINE ComplexOf operator*(const ComplexOf& b) const {
    return {minus_product(re * b.re, im, b.im), fma(re, b.im, im * b.re)};
  }
};

using Complex = ComplexOf<Floats>;

/// Goes from a node to its children, or back. The root of an `Odd` node is i times `root`.
template <bool Inverse, bool Odd, class L>
ABREAST_INLINE void butterfly(ComplexOf<L>& a, ComplexOf<L>& b, const ComplexOf<L>& root) {
  if constexpr (Inverse) {
    const ComplexOf<L> turned = Odd ? ComplexOf<L>{a.im - b.im, b.re - a.re} : a - b;
    a = a + b;
    b = {fma(turned.im, root.im, turned.re * root.re),
         minus_product(turned.im * root.re, turned.re, root.im)};
  } else {
    ComplexOf<L> sum;
    if constexpr (Odd) {
      sum = {minus_product(minus_product(a.re, b.re, root.im), b.im, root.re),
             minus_product(fma(b.re, root.re, a.im), b.im, root.im)};
    } else {
      sum = {minus_product(fma(b.re, root.re, a.re), b.im, root.im),
             fma(b.im, root.re, fma(b.re, root.im, a.im))};
    }
    const L two = splat<L>(2);
    b = {product_minus(two, a.re, sum.re), product_minus(two, a.im, sum.im)};
    a = sum;
  }
}

/// The first `stages` levels below a node, on items in registers. `root_of(stage, child)` is the
/// root of the even `child` among the nodes `stage` levels down.
template <bool Inverse, int Stages, int Stage = 0, class L, class RootOf>
ABREAST_INLINE void fft_stages(Bundle<ComplexOf<L>, 1 << Stages>& items, const RootOf& root_of,
                               int stages = Stages) {
  if constexpr (Stage < Stages) {
    if (Stage > 0 && Stage >= stages) return;
    if constexpr (Inverse) fft_stages<Inverse, Stages, Stage + 1>(items, root_of, stages);
    constexpr int half = 1 << (Stages - 1 - Stage);
    ABREAST_UNROLL
    for (int child = 0; child < 1 << Stage; child += 2) {
      const ComplexOf<L> root = root_of(Stage, child);
      ABREAST_UNROLL
      for (int offset = 0; offset < half; ++offset) {
        const int i = 2 * half * child + offset;
        butterfly<Inverse, false>(items[i], items[i + half], root);
        if constexpr (Stage > 0)
          butterfly<Inverse, true>(items[i + 2 * half], items[i + 3 * half], root);
      }
    }
    if constexpr (!Inverse) fft_stages<Inverse, Stages, Stage + 1>(items, root_of, stages);
  }
}

/// `fft_root` of the first nodes, as `fft_roots` gives them.
template <class T>
struct Twiddles {
  const T* pairs;

  ABREAST_INLINE ComplexOf<Reals<T>> operator[](int node) const {
    return {splat<Reals<T>>(pairs[2 * node]), splat<Reals<T>>(pairs[2 * node + 1])};
  }
};

/// One pass of a cyclic transform in memory: `2^size_bits / radix` independent butterflies on items
/// `2^span_bits` apart.
template <bool Inverse, int Stages, class T>
struct FftPass {
  static constexpr int radix = 1 << Stages;
  Twiddles<T> twiddles;
  int span_bits;

  /// `item(i)` is a reference to the i-th item of the transform.
  template <class Item>
  ABREAST_INLINE void butterfly(int index, const Item& item) const {
    const int node = index >> span_bits;
    const int first = index + (node * (radix - 1) << span_bits);
    Bundle<ComplexOf<Reals<T>>, radix> items;
    ABREAST_UNROLL
    for (int i = 0; i < radix; ++i) items[i] = item(first + (i << span_bits));
    fft_stages<Inverse, Stages>(items, [&](int stage, int child) ABREAST_INLINE_LAMBDA {
      return twiddles[(node << stage) + child];
    });
    ABREAST_UNROLL
    for (int i = 0; i < radix; ++i) item(first + (i << span_bits)) = items[i];
  }
};

/// Calls `run(pass)` for each pass of a cyclic transform of 2^size_bits items.
template <bool Inverse, class T, class Run>
ABREAST_INLINE void for_each_fft_pass(int size_bits, const Twiddles<T>& twiddles, const Run& run) {
  const int paired_bits = size_bits & ~1;
  const auto run_odd_stage = [&]() ABREAST_INLINE_LAMBDA {
    if (paired_bits != size_bits) run(FftPass<Inverse, 1, T>{twiddles, paired_bits});
  };
  if constexpr (!Inverse) run_odd_stage();
  ABREAST_NO_UNROLL
  for (int done = 0; done < paired_bits; done += 2) {
    run(FftPass<Inverse, 2, T>{twiddles, Inverse ? done : paired_bits - 2 - done});
  }
  if constexpr (Inverse) run_odd_stage();
}

}  // namespace abreast::inline ABREAST_TARGET
