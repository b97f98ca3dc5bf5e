// A block works on a tile of 4096 items, sixteen in each thread's registers, and exchanges them
// through shared memory between passes. The last twelve stages, the product and their inverse take
// one trip through memory. Each trip before them does up to eight stages, on columns side by side.
#include "core/gpu/warp.hpp"
#include "core/pool.hpp"
#include "core/table.hpp"
#include "core/target.hpp"
#include "signal/fft/passes.hpp"
#include "signal/types.hpp"

namespace abreast {
namespace {

using signal::least_fft_bits;
using signal::pass_radix;
using signal::pass_stages;

constexpr int thread_bits = least_fft_bits - pass_stages;

/// A thread's items: `first`, and then every `2^step_bits`.
struct Stride {
  int first;
  int step_bits;

  ABREAST_INLINE int operator[](int index) const { return first + (index << step_bits); }
};

/// The stride that has the bits from `step_bits` in registers, and the others across threads.
ABREAST_INLINE Stride tile_stride(int thread, int step_bits) {
  return {(thread >> step_bits << (step_bits + pass_stages)) + (thread & ((1 << step_bits) - 1)),
          step_bits};
}

enum class Trip { forward, inverse, spectrum, product };

/// `IsOnlyTrip` if a transform is one tile.
template <class T, Trip Kind, bool IsOnlyTrip>
struct FftTile {
  using Item = ComplexOf<T>;
  using Items = Bundle<Item, pass_radix>;
  static constexpr int threads = 1 << thread_bits;
  static constexpr int resident_blocks = sizeof(T) == 8 ? 2 : Kind == Trip::product ? 3 : 4;

  signal::FftPlan plan;
  const T* roots;
  Item* work;  ///< Of the units from `first_unit`.
  const Item* spectra;
  Index first_unit;
  int done;  ///< Stages above this trip's.
  int stages;

  ABREAST_INLINE void operator()(const Block& block) const {
    const int bits = IsOnlyTrip ? least_fft_bits : plan.signal.bits;
    const unsigned own_unit = block.x() >> (bits - least_fft_bits);
    const auto tile = static_cast<int>(block.x() & ((1U << (bits - least_fft_bits)) - 1));
    Item* const own_work = work + (Index{own_unit} << bits);
    if constexpr (Kind == Trip::forward || Kind == Trip::inverse) {
      run_outer(block, first_unit + own_unit, tile, own_work);
    } else {
      run_inner(block, first_unit + own_unit, tile, own_work);
    }
  }

  ABREAST_INLINE void run_outer(const Block& block, Index unit, int tile, Item* own_work) const {
    const int thread = block.thread();
    const int size_bits = plan.signal.bits - done;
    const int group = tile >> (size_bits - least_fft_bits);
    const int row_bits = max(stages, pass_stages);
    const int column_bits = least_fft_bits - row_bits;
    const int pitch_bits = size_bits - row_bits;
    const int corner =
        (group << size_bits) + ((tile - (group << (size_bits - least_fft_bits))) << column_bits);
    const auto in_memory = [&](const Stride& in_tile) -> Stride {
      return {corner + (in_tile.first >> column_bits << pitch_bits) +
                  (in_tile.first & ((1 << column_bits) - 1)),
              in_tile.step_bits - column_bits + pitch_bits};
    };
    const Stride upper = tile_stride(thread, thread_bits);
    const Stride lower = tile_stride(thread, column_bits);
    const int upper_stages = signal::first_stages(stages);
    const int upper_node = (signal::root_node << done) + group;
    const int lower_node = (upper_node << upper_stages) + (thread >> column_bits);
    Items items;
    if constexpr (Kind == Trip::forward) {
      read(items, unit, own_work, in_memory(upper));
      pass<false>(items, upper_node, upper_stages);
      if (stages > pass_stages) {
        exchange<false>(block, items, upper, lower);
        pass<false>(items, lower_node);
      }
      store_items(items, own_work, in_memory(lower));
    } else {
      load_items(items, own_work, in_memory(lower));
      if (stages > pass_stages) {
        pass<true>(items, lower_node);
        exchange<false>(block, items, lower, upper);
      }
      pass<true>(items, upper_node, upper_stages);
      write(items, unit, own_work, in_memory(upper));
    }
  }

  ABREAST_INLINE void run_inner(const Block& block, Index unit, int tile, Item* own_work) const {
    const int thread = block.thread();
    const Stride in_memory{(tile << least_fft_bits) + thread, thread_bits};
    const Stride top = tile_stride(thread, thread_bits);
    const Stride middle = tile_stride(thread, pass_stages);
    const Stride bottom = tile_stride(thread, 0);
    const int node = IsOnlyTrip ? signal::root_node : (signal::root_node << done) + tile;
    const int middle_node = (node << pass_stages) + (thread >> pass_stages);
    const int bottom_node = (node << thread_bits) + thread;
    Items items;
    read(items, unit, own_work, in_memory);
    pass<false>(items, node);
    exchange<false>(block, items, top, middle);
    pass<false>(items, middle_node);
    exchange<true>(block, items, middle, bottom);
    pass<false>(items, bottom_node);
    if constexpr (Kind == Trip::spectrum) {
      ABREAST_UNROLL
      for (Item& item : items.lanes) item = scaled_for_inverse(item, plan.signal.bits);
      store_items(items, own_work, in_memory);
    } else {
      const Item* const spectrum =
          spectra + (plan.kernel.width == 1 ? 0 : plan.kernel_unit(unit) << plan.signal.bits) +
          in_memory.first;
      ABREAST_UNROLL
      for (int i = 0; i < pass_radix; ++i) items[i] = items[i] * spectrum[i << thread_bits];
      pass<true>(items, bottom_node);
      exchange<true>(block, items, bottom, middle);
      pass<true>(items, middle_node);
      exchange<false>(block, items, middle, top);
      pass<true>(items, node);
      write(items, unit, own_work, in_memory);
    }
  }

  template <bool Inverse>
  ABREAST_INLINE void pass(Items& items, int node, int count = pass_stages) const {
    const auto low_root = [&](int slot, int low_node) {
      return (reinterpret_cast<const Item*>(roots) + low_node)[slot * signal::low_nodes];
    };
    fft_stages<Inverse, pass_stages>(
        items,
        [&](int stage, int child) {
          return pass_root<T>(roots, node, stage, child, !IsOnlyTrip, low_root);
        },
        count);
  }

  /// A thread writes only where it last read, so one barrier is enough.
  template <bool WithinWarp>
  ABREAST_INLINE static void exchange(const Block& block, Items& items, const Stride& from,
                                      const Stride& to) {
    // Against bank conflicts.
    const auto shared = [&](int index) -> Item& {
      return reinterpret_cast<Item*>(
          block.shared())[index ^ (index >> pass_stages & (pass_radix - 1))];
    };
    ABREAST_UNROLL
    for (int i = 0; i < pass_radix; ++i) shared(from.first | i << from.step_bits) = items[i];
    WithinWarp ? warp_barrier(block) : block.barrier();
    ABREAST_UNROLL
    for (int i = 0; i < pass_radix; ++i) items[i] = shared(to.first | i << to.step_bits);
  }

  ABREAST_INLINE static void load_items(Items& items, const Item* memory, const Stride& at) {
    ABREAST_UNROLL
    for (int i = 0; i < pass_radix; ++i) items[i] = (memory + at.first)[i << at.step_bits];
  }

  ABREAST_INLINE static void store_items(const Items& items, Item* memory, const Stride& at) {
    ABREAST_UNROLL
    for (int i = 0; i < pass_radix; ++i) (memory + at.first)[i << at.step_bits] = items[i];
  }

  /// Calls `visit(own, global)` for the parts of the items that exist.
  template <class Value>
  ABREAST_INLINE static void for_each_value(Items& items, const signal::FftOperand& operand,
                                            Index unit, const Stride& at, const auto& visit) {
    const signal::BlockParts<Value> parts = operand.parts<Value>(unit);
    const auto with_step = [&](auto step) {
      ABREAST_UNROLL
      for (int index = 0; index < 2; ++index) {
        const signal::BlockPart<Value>& part = parts[index];
        Value* const first = &part.line[at.first];
        const auto count = static_cast<unsigned>(max(part.end - part.begin, 0));
        ABREAST_UNROLL
        for (int i = 0; i < pass_radix; ++i) {
          if (static_cast<unsigned>(at[i] - part.begin) >= count) continue;
          visit(index == 0 ? items[i].re : items[i].im, first[(i << at.step_bits) * step]);
        }
      }
    };
    parts[0].line.step == 1 ? with_step(std::integral_constant<int, 1>())
                            : with_step(parts[0].line.step);
  }

  ABREAST_INLINE bool is_outermost() const {
    return IsOnlyTrip || ((Kind == Trip::forward || Kind == Trip::inverse) && done == 0);
  }

  ABREAST_INLINE void read(Items& items, Index unit, const Item* own_work, const Stride& at) const {
    if (!is_outermost()) return load_items(items, own_work, at);
    const signal::FftOperand& operand = plan.signal;
    items = {};
    for_each_value<const T>(items, operand, unit, at, [](T& own, T global) { own = global; });
    T probe = 0;
    ABREAST_UNROLL
    for (const Item& item : items.lanes) probe = fma(item.re, T{0}, fma(item.im, T{0}, probe));
    if (probe == 0) return;
    *operand.damage = 1;
    ABREAST_UNROLL
    for (Item& item : items.lanes)
      item = {keep_if(is_finite(item.re), item.re), keep_if(is_finite(item.im), item.im)};
  }

  ABREAST_INLINE void write(Items& items, Index unit, Item* own_work, const Stride& at) const {
    if (!is_outermost()) return store_items(items, own_work, at);
    for_each_value<T>(items, plan.target, unit, at, [](T own, T& global) { global = own; });
  }
};

template <class T>
class Convolver {
 public:
  using Item = ComplexOf<T>;

  Convolver(const signal::FftPlan& plan, const Launch& launch)
      : plan_(plan),
        launch_(launch),
        bits_(plan.signal.bits),
        roots_(*signal::pass_roots<T>(bits_, true), launch),
        spectra_((plan.kernel.width << bits_) * Index{sizeof(Item)}, launch.device, launch.stream) {
  }

  void run() const {
    descend<Trip::spectrum>(0, 0, plan_.kernel.width, spectra_.data<Item>());
    // Bounds the memory. Batches that fit the second cache measured slower, for their many
    // launches.
    constexpr Index batch_bytes = 256 << 20;
    const Index unit_bytes = Index{sizeof(Item)} << bits_;
    const bool is_one_trip = bits_ == least_fft_bits;
    const Index batch =
        is_one_trip ? plan_.units : std::min(ceil_div(batch_bytes, unit_bytes), plan_.units);
    const Allocation work(is_one_trip ? 0 : batch * unit_bytes, launch_.device, launch_.stream);
    for (Index first = 0; first < plan_.units; first += batch) {
      descend<Trip::product>(0, first, std::min(batch, plan_.units - first), work.data<Item>());
    }
  }

 private:
  template <Trip Inner>
  void descend(int done, Index first_unit, Index units, Item* work) const {
    const int left = bits_ - least_fft_bits - done;
    const int stages = left <= 2 * pass_stages ? left : signal::first_stages(left) + pass_stages;
    signal::FftPlan plan = plan_;
    if (Inner == Trip::spectrum) plan.signal = plan.kernel;
    const auto make = [&]<Trip Kind, bool IsOnlyTrip = false>() {
      launch_blocks(launch_, {units << (bits_ - least_fft_bits)}, sizeof(Item) << least_fft_bits,
                    FftTile<T, Kind, IsOnlyTrip>{plan, roots_.data(), work, spectra_.data<Item>(),
                                                 first_unit, done, stages});
    };
    if (bits_ == least_fft_bits) return make.template operator()<Inner, true>();
    if (left == 0) return make.template operator()<Inner>();
    make.template operator()<Trip::forward>();
    descend<Inner>(done + stages, first_unit, units, work);
    if (Inner == Trip::product) make.template operator()<Trip::inverse>();
  }

  const signal::FftPlan& plan_;
  const Launch& launch_;
  int bits_;
  Table<T> roots_;
  Allocation spectra_;
};

}  // namespace

template <>
void kernel<this_target>(const signal::FftPlan& plan, const Launch& launch) {
  signal::with_float_type(plan.target.lines.dtype,
                          [&]<class T>(T) { Convolver<T>(plan, launch).run(); });
}

}  // namespace abreast
