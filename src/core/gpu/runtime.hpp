// The calls that the library makes to a GPU, real or emulated.
#pragma once

#include <cstdint>

#include "abreast/core/device.hpp"
#include "core/function_ref.hpp"
#include "core/portable.hpp"

namespace abreast::gpu {

class Runtime {
 public:
  virtual ~Runtime() = default;

  virtual const DeviceInfo& info() const = 0;
  /// The most shared memory that one block can have.
  virtual int shared_bytes() const = 0;

  /// Null when memory has run out.
  virtual void* allocate(Index bytes, bool pinned) = 0;
  /// Waits for work that may use the memory.
  virtual void release(void* address, bool pinned) noexcept = 0;
  virtual bool is_pinned(const void* address) = 0;

  /// Queues a copy to, from or within the GPU. Pageable memory may be changed once this returns.
  virtual void copy(void* target, const void* source, Index bytes, Stream stream) = 0;
  /// Queues the setting of GPU memory to one byte.
  virtual void fill(void* target, int byte, Index bytes, Stream stream) = 0;
  /// Calls `queue` with this GPU current, and throws if that left an error.
  virtual void submit(FunctionRef<void()> queue) = 0;

  /// A stream that does not wait for the default one. It lasts as long as the process.
  virtual Stream make_stream() = 0;
  /// Unlike a handle, never reused for a later stream.
  virtual std::uint64_t stream_id(Stream stream) = 0;
  /// Makes `later` wait for the work queued on `earlier`.
  virtual void order_after(Stream later, Stream earlier) = 0;
  virtual void synchronize(Stream stream) = 0;
  virtual void synchronize_all() noexcept = 0;
};

/// Throws, with the reason, if the device is not there.
Runtime& runtime(Device device);

/// Starts the driver. 0 without one.
int cuda_device_count();

/// Whether this process has used a GPU through the library.
bool cuda_is_started();

Runtime& cuda_runtime(int index);
Runtime& emulated_runtime();

}  // namespace abreast::gpu
