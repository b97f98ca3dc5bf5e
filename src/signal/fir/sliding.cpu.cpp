// Lanes take neighbouring results, and read their samples unaligned. That costs a load for each
// product, but needs neither a band nor a transposition.
#include "core/target.hpp"
#include "schedules/workers.hpp"
#include "signal/fir/band.hpp"
#include "signal/fir/cpu_samples.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

template <class T>
class Sliding {
 public:
  using L = Reals<T>;
  static constexpr int most_vectors = 8;
  static constexpr int piece = 1024;

  explicit Sliding(const signal::SlidingPlan& plan)
      : fir_(plan.fir),
        job_(plan.job),
        count_(fir_.ratio.taps),
        memory_((2 * count_ + 2 * Index{piece}) * Index{sizeof(T)}),
        taps_(memory_.data<T>()),
        results_(taps_ + count_),
        spare_(results_ + piece) {}

  void run_piece(Index line, Index begin, const ResultWriter<T>& writer) {
    load_taps(fir_.filters > 1 ? job_.source.channel_of(line) : 0);
    const auto count = static_cast<int>(std::min<Index>(piece, job_.target.length - begin));
    const int padded = round_up(count, width_of<L>);
    const Index first = job_.first_result + begin + fir_.ratio.delay + 1 - count_;
    const ExtendedLine<T> source(job_, line);
    const T* const samples = samples_in_a_row(source, first, padded + count_ - 1, spare_);
    const bool ends = job_.extension == signal::Extension::constant && job_.fill == 0;
    const Stretch stretch{samples, ends ? source.begin - first : 0,
                          ends ? source.begin + source.length - first : padded + count_};
    const bool has_nan = multiply<most_vectors>(stretch, 0, padded);
    for (int i = 0; has_nan && i < count; ++i) {
      if (!std::isnan(results_[i])) continue;
      results_[i] = source.exact_sum(fir_.ratio, {first + i + count_ - 1, 0},
                                     [&](Index sample) { return taps_[sample - first - i]; });
    }
    const signal::Line<T> target = job_.target.line<T>(line);
    writer.write(results_, count, {&target[begin], target.step});
  }

 private:
  /// Samples outside [begin, end) are zeros.
  struct Stretch {
    const T* samples;
    Index begin;
    Index end;
  };

  /// In the order of their samples.
  void load_taps(Index filter) {
    if (std::exchange(filter_, filter) == filter) return;
    read_values(signal::Line<const double>{&fir_.real_taps[(filter + 1) * count_ - 1], -1}, 0,
                count_, taps_);
  }

  /// As many at a time as are left. True if a result is NaN.
  template <int Vectors>
  bool multiply(const Stretch& stretch, int done, int end) const {
    const T* const samples = stretch.samples;
    bool has_nan = false;
    for (; done + Vectors * width_of<L> <= end; done += Vectors * width_of<L>) {
      Bundle<L, Vectors> sums;
      ABREAST_UNROLL
      for (int i = 0; i < Vectors; ++i) sums[i] = splat<L>(0);
      const Index end_tap = std::min(count_, stretch.end - done);
      for (Index tap = std::max<Index>(stretch.begin - done - Vectors * width_of<L>, 0);
           tap < end_tap; ++tap) {
        ABREAST_UNROLL
        for (int i = 0; i < Vectors; ++i) {
          sums[i] =
              fma(splat<L>(taps_[tap]), load<L>(samples + done + tap + i * width_of<L>), sums[i]);
        }
      }
      L total = splat<L>(0);
      ABREAST_UNROLL
      for (int i = 0; i < Vectors; ++i) {
        total = total + sums[i];
        store(sums[i] + splat<L>(0), results_ + done + i * width_of<L>);
      }
      has_nan |= !hn::AllFalse(hn::DFromV<L>(), is_nan(total));
    }
    if constexpr (Vectors > 1) has_nan |= multiply<Vectors / 2>(stretch, done, end);
    return has_nan;
  }

  const signal::Fir& fir_;
  const signal::FirJob& job_;
  Index count_;
  Allocation memory_;
  T* taps_;
  T* results_;
  T* spare_;
  Index filter_ = -1;
};

}  // namespace

template <>
void kernel<this_target>(const signal::SlidingPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.job.target.dtype, [&]<class T>(T) {
    const signal::Lines& target = plan.job.target;
    constexpr Index piece = Sliding<T>::piece;
    // Interleaved lines take turns, since they share their cache lines.
    const Index turns =
        std::max(plan.job.source.spacing(), target.spacing()) > 1 ? target.count : 1;
    const Index along = ceil_div(target.length, piece);
    const double ns =
        static_cast<double>(std::min(piece, target.length)) * plan.fir.cpu_ns_per_result();
    for_each_share(along * target.count, ns, [&](Index begin, Index end) {
      Sliding<T> sliding(plan);
      const ResultWriter<T> writer(target, 1);
      for (Index task = begin; task < end; ++task) {
        if (task % 64 == 0) launch.poll();
        sliding.run_piece(task / turns / along * turns + task % turns, task / turns % along * piece,
                          writer);
      }
    });
  });
}

}  // namespace abreast
