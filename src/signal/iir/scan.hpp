// A cascade of real second-order sections, run in parallel along time.
//
// A line is cut into chunks. The state that each chunk would leave from rest is a dot product with
// its samples. Powers of the transition matrix carry these to the start of every chunk, in a fixed
// order, and then each chunk runs from its true state.
//
// A section has the state (u, v), and takes a sample x to y by
//
//   y = u + d x        u' = p u + v + f x        v' = q u + r v + g x
//
// Complex poles are p +- sqrt(q), with r = p: a rotation, but for the scale of v. Real ones are p
// and r, with q = 0. Rounding these moves a pole by at most 3e-8 in float32. That would add up over
// the filter's memory, but it only acts within a chunk, since the powers are taken before rounding.
#pragma once

#include <optional>
#include <vector>

#include "signal/iir/recursion.hpp"

namespace abreast::signal {

/// How a device cuts lines.
struct ScanGeometry {
  int chunk;
  int max_sections;  ///< In one pass. The carries grow with their square.
  int powers;        ///< Those of 1, 2, 4 and so on chunks.
};

constexpr int max_scan_sections = 8;

constexpr int cpu_chunk = 64;
/// The chunks that one lane takes in turn. Between such runs, the carry is in double precision.
constexpr int cpu_run_chunks = 4;
constexpr ScanGeometry cpu_scan_geometry{cpu_chunk, max_scan_sections, 1};

template <class T>
constexpr int gpu_chunk = 128 / sizeof(T);
/// The coefficients of more would not fit among a kernel's arguments.
constexpr int gpu_max_sections = 4;
/// A block has a chunk for each thread.
constexpr int gpu_tile_bits = 8;
/// Carries between tiles form a tree with a warp's width.
constexpr int gpu_level_bits = 5;

template <class T>
constexpr int gpu_levels(Index length) {
  int levels = 0;
  while ((length - 1) / gpu_chunk<T> >> (gpu_tile_bits + levels * gpu_level_bits) > 0) ++levels;
  return levels;
}

template <class T>
constexpr ScanGeometry gpu_scan_geometry(Index length) {
  return {gpu_chunk<T>, gpu_max_sections, gpu_tile_bits + gpu_level_bits * gpu_levels<T>(length)};
}

template <class T>
struct alignas(alignof(T) > 16 ? alignof(T) : 16) SectionForm {
  T p, q, r, f, g, d;
};

/// How one section's state acts on another's.
template <class T>
struct alignas(16) Coupling {
  T u_from_u, u_from_v, v_from_u, v_from_v;
};

/// A matrix has the couplings to each section from itself and those before it.
ABREAST_PORTABLE constexpr int coupling_count(int sections) {
  return sections * (sections + 1) / 2;
}

/// A section for the steps that are taken in double precision.
struct ExactSection {
  double direct_form[6];
  double r;
  /// Powers of two keep the signal between sections near the input's size. This one has been
  /// applied to the output and the delays.
  double scale;
};

/// Where the parts of a filter's table lie, in bytes.
template <class T>
struct ScanLayout {
  int sections;
  int chunk;
  int powers;

  /// For each sample of a chunk, what it adds to u and v of each section.
  ABREAST_PORTABLE constexpr int weights() const { return sections * sizeof(SectionForm<T>); }
  ABREAST_PORTABLE constexpr int power(int bits) const {
    return weights() + chunk * 2 * sections * sizeof(T) +
           bits * coupling_count(sections) * sizeof(Coupling<T>);
  }
  /// Of a CPU's run, in double precision.
  ABREAST_PORTABLE constexpr int run_power() const { return power(powers); }
  ABREAST_PORTABLE constexpr int exact_sections() const {
    return run_power() + coupling_count(sections) * sizeof(Coupling<double>);
  }
  ABREAST_PORTABLE constexpr int size() const {
    return exact_sections() + sections * sizeof(ExactSection);
  }
};

/// Some of the sections, for every filter.
template <class T>
struct ScanPass {
  ScanLayout<T> layout;
  Index filters;
  std::vector<std::byte> tables;
};

/// Nothing if a filter is unstable, or T is too narrow for it.
template <class T>
std::optional<std::vector<ScanPass<T>>> scan_passes(const Cascade& cascade,
                                                    const ScanGeometry& geometry);

/// Source and target are of type T, with their samples close together.
template <class T>
struct ScanPlan {
  const ScanPass<T>& pass;
  const RecursionJob& job;
};

}  // namespace abreast::signal
