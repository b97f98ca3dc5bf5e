// A task copies a tile of lines and samples that fits the cache, transposing it where it can.
#include "signal/transfer.hpp"
#include "core/real_types.hpp"
#include "core/target.hpp"
#include "core/threads.hpp"
#include "lanes/cpu_rearrange.hpp"
#include "signal/cpu_lines.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::Line;
using signal::Lines;

constexpr Index tile_values = 8192;
constexpr Index most_tile_lines = 64;

template <class T>
class Transfer {
 public:
  explicit Transfer(const signal::TransferPlan& plan) : plan_(plan) {}

  void copy_tile(Index line, Index end_line, Index begin, Index count) const {
    while (line < end_line) {
      if (line + lanes <= end_line && transpose(line, begin, count)) {
        line += lanes;
      } else {
        copy_line(line++, begin, count);
      }
    }
  }

 private:
  using L = Reals<T>;
  static constexpr int lanes = width_of<L>;

  bool is_plain() const { return plan_.scale == 1 && !plan_.adds && !plan_.rounds; }

  void copy_line(Index index, Index begin, Index count) const {
    const Line<T> target = plan_.target.line<T>(index);
    if (plan_.source.data == nullptr) {
      for (Index i = begin; i < begin + count; ++i) target[i] = 0;
      return;
    }
    with_real_type(plan_.source.dtype, [&]<class Source>(Source) {
      const Line<const Source> source = plan_.source.line<const Source>(index);
      if (is_plain() && target.step == 1) return read_values(source, begin, count, &target[begin]);
      double values[tile_values];
      read_values(source, begin, count, values);
      with_known_step(target.step, [&, plan = plan_, first = &target[begin]](auto step) {
        for (Index i = 0; i < count; ++i) plan.put(first[i * step], values[i]);
      });
    });
  }

  /// False unless a vector of lines lies side by side in one array and apart in the other.
  bool transpose(Index first_line, Index begin, Index count) const {
    const bool spreads = plan_.target.step == sizeof(T);
    const Lines& woven = spreads ? plan_.source : plan_.target;
    const Lines& apart = spreads ? plan_.target : plan_.source;
    if (!is_plain() || plan_.source.data == nullptr || woven.dtype != apart.dtype ||
        apart.step != sizeof(T) || woven.spacing() < lanes) {
      return false;
    }
    const Line<T> row = woven.line<T>(first_line);
    T* starts[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      if (woven.line<T>(first_line + lane).first != row.first + lane) return false;
      starts[lane] = apart.line<T>(first_line + lane).first;
    }
    constexpr int size = quad_size<T>;
    Index at = begin;
    for (; at + size <= begin + count; at += size) {
      const auto start_of = [&](int lane) ABREAST_INLINE_LAMBDA { return starts[lane] + at; };
      Columns<L> columns;
      if (spreads) {
        for (int i = 0; i < size; ++i) columns[i] = load<L>(&row[at + i]);
        store_columns<L>(columns, start_of);
      } else {
        columns = load_columns<L>(start_of);
        for (int i = 0; i < size; ++i) store(columns[i], &row[at + i]);
      }
    }
    for (int lane = 0; lane < lanes && at < begin + count; ++lane) {
      copy_line(first_line + lane, at, begin + count - at);
    }
    return true;
  }

  const signal::TransferPlan& plan_;
};

}  // namespace

template <>
void kernel<this_target>(const signal::TransferPlan& plan, const Launch& launch) {
  const Lines& target = plan.target;
  const Index woven = std::max({plan.source.spacing(), target.spacing(), Index{1}});
  const Index lines = std::min(
      std::max(std::min(woven, most_tile_lines), tile_values / target.length), target.count);
  const Index samples = tile_values / lines;
  const Index across = ceil_div(target.count, lines);
  constexpr double ns_per_value = 0.5;
  run_tasks(across * ceil_div(target.length, samples),
            threads_for(ns_per_value * static_cast<double>(target.size())), [&](Index task) {
              launch.poll();
              const Index line = task % across * lines;
              const Index begin = task / across * samples;
              signal::with_float_type(target.dtype, [&]<class T>(T) {
                Transfer<T>(plan).copy_tile(line, std::min(line + lines, target.count), begin,
                                            std::min(samples, target.length - begin));
              });
            });
}

}  // namespace abreast
