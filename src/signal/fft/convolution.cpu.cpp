// Lanes take neighbouring items, except in the last pass, where each takes a node. The tree is
// walked depth first, so that whatever fits a cache is finished there.
#include <atomic>
#include <optional>

#include "core/target.hpp"
#include "lanes/cpu_rearrange.hpp"
#include "schedules/workers.hpp"
#include "signal/cpu_lines.hpp"
#include "signal/fft/passes.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::least_fft_bits;
using signal::pass_radix;
using signal::pass_stages;

template <class T>
class Transform {
 public:
  using L = Reals<T>;
  using Item = ComplexOf<L>;
  static constexpr int lanes = width_of<L>;

  Transform(int bits, const T* roots, const Launch& launch)
      : bits_(bits),
        roots_(roots),
        launch_(launch),
        memory_((place(Index{1} << bits) + 1) * Index{sizeof(Item)}),
        items_(aligned<Item>(memory_)) {}

  void read(const signal::FftOperand& operand, Index unit) const {
    for_each_piece<const T>(
        operand, unit, [&](const signal::BlockPart<const T>& part, int first, T* spare, L* values) {
          const int begin = std::clamp(part.begin - first, 0, piece);
          const int end = std::clamp(part.end - first, begin, piece);
          const T* samples = part.line.first + first;
          if (end - begin < piece || part.line.step != 1) {
            samples = spare;
            std::fill_n(spare, piece, T{0});
            if (begin < end) read_values(part.line, first + begin, end - begin, spare + begin);
          }
          Mask<L> all_finite = is_finite(splat<L>(0));
          for (int i = 0; i < piece / lanes; ++i) {
            const L value = load<L>(samples + i * lanes);
            all_finite = both(all_finite, is_finite(value));
            values[2 * i] = keep_if(is_finite(value), value);
          }
          if (!hn::AllTrue(hn::DFromV<L>(), all_finite)) std::atomic_ref(*operand.damage).store(1);
        });
  }

  void write(const signal::FftOperand& operand, Index unit) const {
    for_each_piece<T>(
        operand, unit, [&](const signal::BlockPart<T>& part, int first, T* spare, const L* values) {
          const int begin = std::clamp(part.begin - first, 0, piece);
          const int end = std::clamp(part.end - first, begin, piece);
          if (begin == end) return;
          T* const samples =
              end - begin < piece || part.line.step != 1 ? spare : part.line.first + first;
          for (int i = 0; i < piece / lanes; ++i) store(values[2 * i], samples + i * lanes);
          if (samples == spare) write_values(spare + begin, end - begin, part.line, first + begin);
        });
  }

  /// Leaves the spectrum in the items, in an order of its own.
  void make_spectrum() const { descend<false>(0, bits_, signal::root_node, nullptr); }
  void convolve(const Transform& spectrum) const {
    descend<true>(0, bits_, signal::root_node, spectrum.items_);
  }

 private:
  static constexpr int piece = 256;

  /// Leaves gaps, so that the items of a butterfly do not crowd one set of a cache.
  static Index place(Index item) {
    return item / lanes + (item >> 8) + (item >> 12) + (item >> 16) + (item >> 20) + (item >> 24);
  }

  /// Shares out `count` things that each take about `ns`, if the transform is large.
  void share(Index count, double ns, const auto& work) const {
    if (bits_ == least_fft_bits) return work(Index{0}, count);
    launch_.poll();
    for_each_share(count, ns, work);
  }

  template <class Value>
  void for_each_piece(const signal::FftOperand& operand, Index unit, const auto& visit) const {
    const signal::BlockParts<Value> parts = operand.parts<Value>(unit);
    share((1 << bits_) / piece, piece / 2.0, [&](Index begin, Index end) {
      T spare[piece];
      for (auto first = static_cast<int>(begin * piece); first < end * piece; first += piece) {
        visit(parts[0], first, spare, &items_[place(first)].re);
        visit(parts[1], first, spare, &items_[place(first)].im);
      }
    });
  }

  template <bool Returns>
  void descend(Index first, int bits, int node, const Item* spectrum) const {
    const int stages = signal::first_stages(bits);
    const int span_bits = bits - stages;
    sweep<false>(first, span_bits, stages, node);
    if (bits > least_fft_bits) {
      share(1 << stages, 2 << span_bits, [&](Index begin, Index end) {
        for (auto child = static_cast<int>(begin); child < end; ++child) {
          descend<Returns>(first + (Index{child} << span_bits), span_bits, (node << stages) + child,
                           spectrum);
        }
      });
    } else {
      for (int child = 0; child < pass_radix; ++child) {
        const Index at = place(first + Index{child} * piece);
        finish<Returns>(items_ + at, node * pass_radix + child, Returns ? spectrum + at : nullptr);
      }
    }
    if (Returns) sweep<true>(first, span_bits, stages, node);
  }

  template <bool Inverse>
  void sweep(Index first, int span_bits, int stages, int node) const {
    const Index span = Index{1} << span_bits;
    const auto work = [&](Index begin, Index end) {
      for (Index column = begin * piece; column < end * piece; column += piece) {
        Item* const items = items_ + place(first + column);
        const auto run = stages == 4   ? &Transform::columns<Inverse, 4>
                         : stages == 3 ? &Transform::columns<Inverse, 3>
                         : stages == 2 ? &Transform::columns<Inverse, 2>
                                       : &Transform::columns<Inverse, 1>;
        (this->*run)(items, piece / lanes, place(span), node);
      }
    };
    span == piece ? work(0, 1) : share(span / piece, (piece << stages) / 2.0, work);
  }

  /// A pass on `count` neighbouring vectors, each with those every `pitch` after it.
  template <bool Inverse, int Stages>
  [[gnu::noinline]] void columns(Item* first, int count, Index pitch, int node) const {
    T own[pass_radix / 2][2];
    const auto low_root = [&](int slot, int low_node) ABREAST_INLINE_LAMBDA {
      const T* const root = roots_ + 2 * slot * signal::low_nodes + low_node;
      return Item{splat<L>(root[0]), splat<L>(root[signal::low_nodes])};
    };
    ABREAST_UNROLL
    for (int stage = 0; stage < Stages; ++stage) {
      ABREAST_UNROLL
      for (int child = 0; child < 1 << stage; child += 2) {
        const Item root =
            pass_root<L>(roots_, node, stage, child, bits_ > least_fft_bits, low_root);
        own[signal::root_slot(stage, child)][0] = hn::GetLane(root.re);
        own[signal::root_slot(stage, child)][1] = hn::GetLane(root.im);
      }
    }
    for (Item* column = first; column < first + count; ++column) {
      Bundle<Item, 1 << Stages> items;
      ABREAST_UNROLL
      for (int i = 0; i < 1 << Stages; ++i) items[i] = column[i * pitch];
      fft_stages<Inverse, Stages>(items, [&](int stage, int child) ABREAST_INLINE_LAMBDA {
        return Twiddles<T>{own[0]}[signal::root_slot(stage, child)];
      });
      ABREAST_UNROLL
      for (int i = 0; i < 1 << Stages; ++i) column[i * pitch] = items[i];
    }
  }

  /// The last two passes, on the items of one piece.
  template <bool Returns>
  [[gnu::noinline]] void finish(Item* own, int node, const Item* spectrum) const {
    constexpr int node_vectors = pass_radix / lanes;
    columns<false, pass_stages>(own, node_vectors, node_vectors, node);
    for (int first = 0; first < pass_radix; first += lanes) {
      Item* const group = own + first * node_vectors;
      Bundle<Item, pass_radix / 2> roots;
      ABREAST_UNROLL
      for (int stage = 0; stage < pass_stages; ++stage) {
        ABREAST_UNROLL
        for (int child = 0; child < 1 << stage; child += 2) {
          roots[signal::root_slot(stage, child)] =
              pass_root<L>(roots_, node * pass_radix + first, stage, child, bits_ > least_fft_bits,
                           [&](int slot, int low_node) ABREAST_INLINE_LAMBDA {
                             const T* const root = roots_ + 2 * slot * signal::low_nodes + low_node;
                             return Item{load<L>(root), load<L>(root + signal::low_nodes)};
                           });
        }
      }
      const auto root_of = [&](int stage, int child) ABREAST_INLINE_LAMBDA {
        return roots[signal::root_slot(stage, child)];
      };
      Bundle<Item, pass_radix> items = nodes_in_lanes(group);
      fft_stages<false, pass_stages>(items, root_of);
      ABREAST_UNROLL
      for (int i = 0; i < pass_radix; ++i) {
        if constexpr (Returns) {
          items[i] = items[i] * spectrum[first * node_vectors + i];
        } else {
          group[i] = scaled_for_inverse(items[i], bits_);
        }
      }
      if constexpr (Returns) {
        fft_stages<true, pass_stages>(items, root_of);
        restore_nodes(items, group);
      }
    }
    if constexpr (Returns) columns<true, pass_stages>(own, node_vectors, node_vectors, node);
  }

  /// Where item `index` of each lane's node lies, for the real or the imaginary `part`.
  ABREAST_INLINE static auto starts(Item* group, int index, int part) {
    return [=](int lane) ABREAST_INLINE_LAMBDA {
      const int item = lane * pass_radix + index;
      return reinterpret_cast<T*>(group + item / lanes) + part * lanes + item % lanes;
    };
  }

  ABREAST_INLINE static Bundle<Item, pass_radix> nodes_in_lanes(Item* group) {
    Bundle<Item, pass_radix> items;
    ABREAST_UNROLL
    for (int first = 0; first < pass_radix; first += quad_size<T>) {
      const Columns<L> re = load_columns<L>(starts(group, first, 0));
      const Columns<L> im = load_columns<L>(starts(group, first, 1));
      ABREAST_UNROLL
      for (int i = 0; i < quad_size<T>; ++i) items[first + i] = {re[i], im[i]};
    }
    return items;
  }

  ABREAST_INLINE static void restore_nodes(const Bundle<Item, pass_radix>& items, Item* group) {
    ABREAST_UNROLL
    for (int first = 0; first < pass_radix; first += quad_size<T>) {
      Columns<L> re;
      Columns<L> im;
      ABREAST_UNROLL
      for (int i = 0; i < quad_size<T>; ++i) {
        re[i] = items[first + i].re;
        im[i] = items[first + i].im;
      }
      store_columns<L>(re, starts(group, first, 0));
      store_columns<L>(im, starts(group, first, 1));
    }
  }

  int bits_;
  const T* roots_;
  const Launch& launch_;
  Allocation memory_;
  Item* items_;
};

template <class T>
void run(const signal::FftPlan& plan, const Launch& launch) {
  const int bits = plan.signal.bits;
  const auto roots = signal::pass_roots<T>(bits, false);
  const double unit_ns = 0.25 * bits * (1 << bits);
  const Index width = plan.signal.width;
  const Index blocks = plan.units / width;
  const bool shares_kernel = plan.kernel.width == 1;
  const auto spectrum_into = [&](const Transform<T>& spectrum, Index unit) {
    spectrum.read(plan.kernel, plan.kernel_unit(unit));
    spectrum.make_spectrum();
  };
  std::optional<Transform<T>> common;
  if (shares_kernel) spectrum_into(common.emplace(bits, roots->data(), launch), 0);
  const auto work = [&](Index begin, Index end) {
    const Transform<T> own(bits, roots->data(), launch);
    std::optional<Transform<T>> spectrum;
    if (!shares_kernel) spectrum.emplace(bits, roots->data(), launch);
    for (Index task = begin; task < end; ++task) {
      launch.poll();
      const Index unit = shares_kernel ? task : task % blocks * width + task / blocks;
      if (spectrum && (task == begin || task % blocks == 0)) spectrum_into(*spectrum, unit);
      own.read(plan.signal, unit);
      own.convolve(spectrum ? *spectrum : *common);
      own.write(plan.target, unit);
    }
  };
  // Each of a few large transforms has all threads to itself.
  const bool is_few =
      bits > least_fft_bits + pass_stages && plan.units < Index{4} * threads_for(unit_ns);
  is_few ? work(0, plan.units) : for_each_share(plan.units, unit_ns, work);
}

}  // namespace

template <>
void kernel<this_target>(const signal::FftPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.target.lines.dtype, [&]<class T>(T) {
    // As a task, for its floating-point mode.
    run_tasks(1, 1, [&](Index /*only*/) { run<T>(plan, launch); });
  });
}

}  // namespace abreast
