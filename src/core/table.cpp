#include "core/table.hpp"

#include <cstring>
#include <vector>

#include "core/gpu/runtime.hpp"
#include "core/recent.hpp"

namespace abreast {
namespace {

struct KeptTable {
  Index size() const { return std::ssize(bytes); }

  Device device;
  std::vector<std::byte> bytes;
  std::shared_ptr<const Allocation> value;
};

using Kept = Recent<KeptTable, 64, Index{32} << 20>;

}  // namespace

std::shared_ptr<const Allocation> upload_table(std::span<const std::byte> bytes,
                                               const Launch& launch) {
  gpu::Runtime& runtime = gpu::runtime(launch.device);
  const std::uint64_t stream_id = runtime.stream_id(launch.stream);
  std::shared_ptr<const Allocation> copy = Kept::instance().find([&](const KeptTable& table) {
    return table.device == launch.device && table.value->stream_id() == stream_id &&
           table.bytes.size() == bytes.size() &&
           (bytes.empty() || std::memcmp(table.bytes.data(), bytes.data(), bytes.size()) == 0);
  });
  if (copy) return copy;
  const Index size = std::ssize(bytes);
  copy = std::make_shared<const Allocation>(size, launch.device, launch.stream);
  runtime.copy(copy->data(), bytes.data(), size, launch.stream);
  if (Kept::is_worth_keeping(size)) {
    Kept::instance().add({launch.device, {bytes.begin(), bytes.end()}, copy});
  }
  return copy;
}

void forget_tables() { Kept::instance().clear(); }

}  // namespace abreast
