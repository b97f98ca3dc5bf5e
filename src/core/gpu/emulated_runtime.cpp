// A GPU whose memory is the host's and whose streams finish each piece of work at once.
#include <cstdlib>
#include <cstring>

#include "core/gpu/emulated_block.hpp"
#include "core/gpu/runtime.hpp"

namespace abreast::gpu {
namespace {

class EmulatedRuntime final : public Runtime {
 public:
  const DeviceInfo& info() const override { return info_; }
  int shared_bytes() const override { return emulated_shared_bytes; }

  void* allocate(Index bytes, bool /*pinned*/) override {
    void* address = bytes <= info_.memory ? std::aligned_alloc(256, round_up(bytes, 256)) : nullptr;
    return address == nullptr ? nullptr : std::memset(address, emulated_poison, bytes);
  }
  void release(void* address, bool /*pinned*/) noexcept override { std::free(address); }
  bool is_pinned(const void* /*address*/) override { return false; }

  void copy(void* target, const void* source, Index bytes, Stream /*stream*/) override {
    std::memcpy(target, source, bytes);
  }
  void fill(void* target, int byte, Index bytes, Stream /*stream*/) override {
    std::memset(target, byte, bytes);
  }
  void submit(FunctionRef<void()> queue) override { queue(); }

  Stream make_stream() override { return {new char}; }
  std::uint64_t stream_id(Stream stream) override {
    return reinterpret_cast<std::uintptr_t>(stream.handle);
  }
  void order_after(Stream /*later*/, Stream /*earlier*/) override {}
  void synchronize(Stream /*stream*/) override {}
  void synchronize_all() noexcept override {}

 private:
  DeviceInfo info_ = {Device("emulated"), "Emulated GPU", "host", 1, Index{1} << 30};
};

}  // namespace

Runtime& emulated_runtime() {
  static auto* runtime = new EmulatedRuntime;  // Outlives `main`, as arrays may.
  return *runtime;
}

}  // namespace abreast::gpu
