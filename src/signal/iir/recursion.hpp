// A recursive filter applied to lines, in the terms that all its methods share.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/launch.hpp"
#include "signal/lines.hpp"

namespace abreast::signal {

/// Sections of one order, each in transposed direct form II.
struct Cascade {
  int sections = 1;
  int order = 2;
  bool is_complex = false;
  Index filters = 1;  ///< One for all channels, or one for each.
  /// By filter and section: b[0] to b[order], then a[0] = 1 to a[order].
  std::vector<double> values;

  int parts() const { return is_complex ? 2 : 1; }
  int section_size() const { return 2 * (order + 1) * parts(); }
  std::span<const double> filter(Index index) const {
    const Index size = Index{sections} * section_size();
    return std::span(values).subspan(index * size, size);
  }
};

/// One line's delays in the direct form. Absent ones read as zero and ignore what is written.
struct Delays {
  ABREAST_PORTABLE double get(int section, int delay) const {
    return delay < order ? first[delay * delay_step + section * section_step] : 0;
  }
  ABREAST_PORTABLE void set(int section, int delay, double value) const {
    if (delay < order) first[delay * delay_step + section * section_step] = value;
  }

  double* first;
  Index delay_step;
  Index section_step;
  Index order;
};

/// The delays of all lines, which SciPy calls `zi`.
struct States {
  /// `zi` has the sections first, and then a signal's axes with the delays at `axis`.
  static States of(const View& zi, int axis);

  ABREAST_PORTABLE bool exist() const { return lines.data != nullptr; }
  ABREAST_PORTABLE Delays operator[](Index line) const {
    const Line<double> own = lines.line<double>(line);
    return {own.first, own.step, section_step / Index{sizeof(double)}, lines.length};
  }
  States from_section(int first) const {
    States rest = *this;
    if (exist()) rest.lines.data += first * section_step;
    return rest;
  }

  Lines lines;  ///< Float64; along each, the delays of the first section.
  Index section_step = 0;
};

/// The target may be the source, but the two sets of states must be apart.
struct RecursionJob {
  Lines source;
  Lines target;
  States initial = {};
  States final = {};
};

/// Chooses the method. The source may have any type and layout.
void run_recursion(const Cascade& cascade, const RecursionJob& job, const Launch& launch);

/// The same filters of real sections, in an order that keeps rounding errors low. Their states
/// differ.
std::shared_ptr<const Cascade> steadied(const Cascade& cascade);

/// States that own their memory.
class StateScratch {
 public:
  StateScratch(const Lines& like, int sections, int order, const Launch& launch);
  const States& states() const { return states_; }

 private:
  Array memory_;
  States states_;
};

/// Multiplies each channel's values by a matrix: to[row] = sum of matrix[row][column] from[column].
struct StateMapPlan {
  States from;  ///< These may also be float32.
  States to;
  int from_sections;
  int to_sections;
  std::span<const double> matrices;  ///< One, or one for each channel.
  bool is_complex = false;
};

}  // namespace abreast::signal
