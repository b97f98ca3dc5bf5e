#include "abreast/signal/correlate.hpp"
#include "core/fail.hpp"
#include "core/pool.hpp"
#include "core/target.hpp"
#include "signal/call.hpp"
#include "signal/shapes.hpp"
#include "signal/stats/products.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

int time_axis(std::string_view argument, const View& series, int axis) {
  if (series.rank() != 1 && series.rank() != 2) {
    fail(ErrorKind::value, "{} has shape {}; it needs one axis or two", argument,
         series.shape().str());
  }
  return series.rank() == 1 && axis >= -2 && axis <= 1 ? 0 : resolve_axis(axis, series.rank());
}

/// The result with an axis for the series of each operand, also if it has just one.
View as_matrix(const View& result, bool has_rows, bool has_columns) {
  Shape shape = result.shape();
  Strides strides = result.strides();
  for (const auto& [axis, exists] : {std::pair(0, has_rows), std::pair(1, has_columns)}) {
    if (exists) continue;
    shape = with_axis(shape, axis, 1);
    strides = with_axis(strides, axis, 0);
  }
  return {result.data(), result.dtype(), shape, strides, result.device()};
}

void correlate_series(const Series& rows, const Series& columns, const Lines& target,
                      const Launch& launch) {
  // Enough squares to fill a GPU, and sums short enough to keep their precision.
  constexpr Index wanted_squares = 1024;
  constexpr Index square_side = 128;
  const Index squares =
      ceil_div(rows.lines.count, square_side) * ceil_div(columns.lines.count, square_side);
  const Index length = rows.lines.length;
  const Index least_split = Index{product_block} * (squares < 16 ? 4 : 16);
  const Index split_length =
      round_up(std::max<Index>(ceil_div(length, ceil_div(wanted_squares, squares)), least_split),
               product_block);
  const Index splits = ceil_div(length, split_length);
  const Index pitch = round_up(columns.lines.count, ProductPlan::column_multiple);
  const Allocation sums(splits * rows.lines.count * pitch * target.value_bytes, launch.device,
                        launch.stream);
  const ProductPlan plan{rows,        columns, &rows == &columns, splits, split_length,
                         sums.data(), pitch};
  dispatch(plan, launch);
  dispatch(CoefficientPlan{plan, target}, launch);
}

void with_series(const View& view, int axis, DType dtype, const Launch& launch,
                 FunctionRef<void(const Series&)> use) {
  with_close_samples(Lines::of(view, axis), dtype, launch, [&](const Lines& lines) {
    const OwnPyramid moments(lines, lines.length, launch);
    use({lines, moments.pyramid()});
  });
}

}  // namespace

Array pearson(const View& x, const PearsonOptions& options, const Execution& execution) {
  return named("pearson", [&] {
    const View& y = options.y ? *options.y : x;
    const int x_axis = time_axis("x", x, options.axis);
    const int y_axis = time_axis("y", y, options.axis);
    const Index length = x.shape()[x_axis];
    if (y.shape()[y_axis] != length || length < 2) {
      fail(ErrorKind::value,
           "the series of x and y have {} and {} samples; they need as many, and at least 2",
           length, y.shape()[y_axis]);
    }
    Shape shape = without_axis(x.shape(), x_axis);
    if (y.rank() == 2) shape.push_back(y.shape()[1 - y_axis]);
    const DType dtype = wider_type(x.dtype(), y.dtype());
    const double cpu_ns =
        0.005 * size_of(dtype) * static_cast<double>(product(shape)) * static_cast<double>(length) +
        2.0 * static_cast<double>(x.size() + y.size());
    const Call call(x, execution);
    return call.run(
        {shape, dtype, cpu_ns, cpu_ns / 400, false, &y},
        [&](const View& source, const MutableView& result, const Launch& launch) {
          if (result.size() == 0) return;
          const Lines target = Lines::of(as_matrix(result, x.rank() == 2, y.rank() == 2), 1);
          with_series(source, x_axis, dtype, launch, [&](const Series& rows) {
            if (!options.y) return correlate_series(rows, rows, target, launch);
            with_series(call.bring(y, launch), y_axis, dtype, launch, [&](const Series& columns) {
              correlate_series(rows, columns, target, launch);
            });
          });
        });
  });
}

}  // namespace abreast::signal
