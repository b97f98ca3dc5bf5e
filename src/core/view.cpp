#include "abreast/core/view.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <numeric>

#include "core/fail.hpp"
#include "core/views.hpp"

namespace abreast {
namespace {

struct AddressRange {
  std::intptr_t begin;
  std::intptr_t end;
};

AddressRange address_range(const View& view) {
  const auto origin = reinterpret_cast<std::intptr_t>(view.data());
  AddressRange range{origin, origin + size_of(view.dtype())};
  for (int axis = 0; axis < view.rank(); ++axis) {
    const Index reach = (view.shape()[axis] - 1) * view.strides()[axis];
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

void check_shape(const Shape& shape, DType dtype) {
  Index bytes = size_of(dtype);
  for (const Index extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, std::max<Index>(extent, 1), &bytes)) {
      fail(ErrorKind::value, "array: shape is {}; no extent may be negative, nor the size 2^63",
           shape.str());
    }
  }
}

}  // namespace

std::string_view name(DType dtype) {
  static constexpr std::array names = {"uint8",   "int8",    "uint16",    "int16",
                                       "uint32",  "int32",   "uint64",    "int64",
                                       "float32", "float64", "complex64", "complex128"};
  return names.at(static_cast<int>(dtype));
}

void Extents::push_back(std::int64_t value) {
  if (size_ == max_rank) fail(ErrorKind::value, "array: more than {} axes", max_rank);
  values_[size_++] = value;
}

std::string Extents::str() const {
  return fmt::format("({}{})", fmt::join(begin(), end(), ", "), size_ == 1 ? "," : "");
}

Strides contiguous_strides(const Shape& shape, DType dtype) {
  check_shape(shape, dtype);
  Strides strides = shape;
  Index stride = size_of(dtype);
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<Index>(shape[axis], 1);
  }
  return strides;
}

View::View(const void* data, DType dtype, const Shape& shape, const Strides& strides, Device device)
    : data_(data),
      shape_(shape),
      strides_(strides),
      dtype_(dtype),
      device_(device.index() == Device::any_index ? Device::cuda() : device) {
  check_shape(shape, dtype);
  if (strides.size() != shape.size()) {
    fail(ErrorKind::value, "array: strides are {}; shape {} needs one for each axis", strides.str(),
         shape.str());
  }
  if (device.kind() == DeviceKind::automatic) {
    fail(ErrorKind::value, "array: device is 'auto'; data lives on 'cpu' or 'cuda'");
  }
  if (data == nullptr && size() > 0) {
    fail(ErrorKind::value, "array: data is null; shape {} needs memory", shape.str());
  }
}

std::int64_t View::size() const {
  return std::accumulate(shape_.begin(), shape_.end(), Index{1}, std::multiplies());
}

bool View::is_contiguous() const {
  Index stride = size_of(dtype_);
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape_[axis] > 1 && strides_[axis] != stride) return size() == 0;
    stride *= shape_[axis];
  }
  return true;
}

bool may_overlap(const View& a, const View& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  const AddressRange first = address_range(a);
  const AddressRange second = address_range(b);
  return first.begin < second.end && second.begin < first.end;
}

bool may_overlap_itself(const View& view) {
  if (view.size() == 0) return false;
  // Each axis must step past everything that the axes with smaller strides span.
  for (int axis = 0; axis < view.rank(); ++axis) {
    const Index stride = std::abs(view.strides()[axis]);
    Index span = size_of(view.dtype());
    for (int other = 0; other < view.rank(); ++other) {
      const Index other_stride = std::abs(view.strides()[other]);
      if (other != axis && other_stride <= stride) span += (view.shape()[other] - 1) * other_stride;
    }
    if (view.shape()[axis] > 1 && stride < span) return true;
  }
  return false;
}

}  // namespace abreast
