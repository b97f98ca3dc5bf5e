// Each lane transforms a segment.
#include "signal/fft/power.hpp"

#include "core/memo.hpp"
#include "core/target.hpp"
#include "lanes/cpu_rearrange.hpp"
#include "lanes/fft.hpp"
#include "lanes/fft_roots.hpp"
#include "schedules/workers.hpp"
#include "signal/cpu_lines.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

template <class T>
class Powers {
 public:
  using L = Reals<T>;
  static constexpr int lanes = width_of<L>;

  explicit Powers(const signal::PowerPlan& plan)
      : plan_(plan),
        size_(1 << plan.bits),
        roots_(remembered({{1.0 * plan.bits}}, size_ * Index{sizeof(T)},
                          [&] { return fft_roots<T>(plan.bits); })),
        window_(plan.window.begin(), plan.window.end()) {
    window_.resize(size_);
  }

  void run(const Launch& launch) const {
    const Index groups = ceil_div(plan_.segments, lanes);
    const double group_ns = 2.0 * plan_.bits * size_;
    constexpr Index round_bytes = 4 << 20;
    const Index group_bytes = Index{sizeof(L)} * size_;
    const Index round = std::min(groups, ceil_div(round_bytes, group_bytes));
    const Allocation memory(round * group_bytes);
    for (Index channel = 0; channel < plan_.source.channels(); ++channel) {
      for (Index first = 0; first < groups; first += round) {
        launch.poll();
        const Index count = std::min(round, groups - first);
        for_each_share(count, group_ns, [&](Index begin, Index end) {
          const Allocation items((size_ + 1) * Index{sizeof(ComplexOf<L>)});
          for (Index group = begin; group < end; ++group) {
            transform(channel, (first + group) * lanes, aligned<ComplexOf<L>>(items),
                      memory.data<T>() + group * lanes * size_);
          }
        });
        double* const sums = &plan_.sums[channel * size_];
        for (Index segment = 0; segment < std::min(count * lanes, plan_.segments - first * lanes);
             ++segment) {
          const T* const power = memory.data<T>() + segment * size_;
          for (int i = 0; i < size_; ++i) sums[i] += power[i];
        }
      }
    }
  }

 private:
  /// `rows` has one for each lane: first for its samples, and then for its powers.
  void transform(Index channel, Index first_segment, ComplexOf<L>* items, T* rows) const {
    const signal::Lines& source = plan_.source;
    std::fill_n(items, size_, ComplexOf<L>{splat<L>(0), splat<L>(0)});
    for (int part = 0; part < source.parts; ++part) {
      for (int lane = 0; lane < lanes; ++lane) {
        const Index segment = std::min(first_segment + lane, plan_.segments - 1);
        T* const row = rows + Index{lane} * size_;
        read_values(source.line<const T>(channel * source.parts + part), segment * size_ / 2,
                    std::ssize(plan_.window), row);
        std::fill(row + plan_.window.size(), row + size_, T{0});
      }
      for (int at = 0; at < size_; at += quad_size<T>) {
        const Columns<L> columns = load_columns<L>(rows + at, size_);
        for (int i = 0; i < quad_size<T>; ++i) {
          (part == 0 ? items[at + i].re : items[at + i].im) =
              columns[i] * splat<L>(window_[at + i]);
        }
      }
    }
    for_each_fft_pass<false>(
        plan_.bits, Twiddles<T>{roots_->data()}, [&](const auto pass) ABREAST_INLINE_LAMBDA {
          for (int index = 0; index < size_ / pass.radix; ++index) {
            pass.butterfly(index,
                           [&](int i) ABREAST_INLINE_LAMBDA -> ComplexOf<L>& { return items[i]; });
          }
        });
    for (int at = 0; at < size_; at += quad_size<T>) {
      Columns<L> powers;
      for (int i = 0; i < quad_size<T>; ++i) {
        powers[i] = fma(items[at + i].re, items[at + i].re, items[at + i].im * items[at + i].im);
      }
      store_columns<L>(
          powers, [&](int lane) ABREAST_INLINE_LAMBDA { return rows + Index{lane} * size_ + at; });
    }
  }

  const signal::PowerPlan& plan_;
  int size_;
  std::shared_ptr<const std::vector<T>> roots_;
  std::vector<T> window_;
};

}  // namespace

template <>
void kernel<this_target>(const signal::PowerPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.source.dtype, [&]<class T>(T) { Powers<T>(plan).run(launch); });
}

}  // namespace abreast
