#include <cuda_runtime_api.h>
#include <pthread.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <shared_mutex>

#include "core/fail.hpp"
#include "core/gpu/runtime.hpp"

namespace abreast::gpu {
namespace {

std::atomic<bool> started = false;
std::atomic<bool> forked = false;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Reported here, so not to be blamed on the next launch.
  fail(status == cudaErrorMemoryAllocation ? ErrorKind::memory : ErrorKind::runtime, "CUDA: {}",
       cudaGetErrorString(status));
}

cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle); }

/// Makes a GPU current for a scope, and leaves the caller's choice as it was.
class Current {
 public:
  explicit Current(int index) : index_(index), previous_(index) {
    cudaGetDevice(&previous_);
    if (previous_ != index_) cudaSetDevice(index_);
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    if (previous_ != index_) cudaSetDevice(previous_);
  }

 private:
  int index_;
  int previous_;
};

class CudaRuntime final : public Runtime {
 public:
  explicit CudaRuntime(int index) : index_(index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index));
    info_ = {Device::cuda(index), properties.name,
             fmt::format("sm_{}{}", properties.major, properties.minor),
             properties.multiProcessorCount, static_cast<Index>(properties.totalGlobalMem)};
    shared_bytes_ = static_cast<int>(properties.sharedMemPerBlockOptin);
  }

  const DeviceInfo& info() const override { return info_; }
  int shared_bytes() const override { return shared_bytes_; }

  void* allocate(Index bytes, bool pinned) override {
    const Current current(index_);
    const std::unique_lock lock(allocating_);
    void* address = nullptr;
    const cudaError_t status = pinned ? cudaHostAlloc(&address, bytes, cudaHostAllocPortable)
                                      : cudaMalloc(&address, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status);
    started = true;
    return address;
  }

  void release(void* address, bool pinned) noexcept override {
    if (forked) return;
    const Current current(index_);
    if ((pinned ? cudaFreeHost(address) : cudaFree(address)) != cudaSuccess) cudaGetLastError();
  }

  bool is_pinned(const void* address) override {
    const Current current(index_);
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, address));
    return attributes.type == cudaMemoryTypeHost;
  }

  void copy(void* target, const void* source, Index bytes, Stream stream) override {
    const Current current(index_);
    check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, native(stream)));
  }

  void fill(void* target, int byte, Index bytes, Stream stream) override {
    const Current current(index_);
    check(cudaMemsetAsync(target, byte, bytes, native(stream)));
  }

  void submit(FunctionRef<void()> queue) override {
    const Current current(index_);
    const std::shared_lock lock(allocating_);
    queue();
    check(cudaGetLastError());
  }

  Stream make_stream() override {
    const Current current(index_);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return {stream};
  }

  std::uint64_t stream_id(Stream stream) override {
    const Current current(index_);
    unsigned long long id = 0;
    check(cudaStreamGetId(native(stream), &id));
    return id;
  }

  void order_after(Stream later, Stream earlier) override {
    const Current current(index_);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    cudaError_t status = cudaEventRecord(event, native(earlier));
    if (status == cudaSuccess) status = cudaStreamWaitEvent(native(later), event);
    cudaEventDestroy(event);
    check(status);
  }

  void synchronize(Stream stream) override {
    const Current current(index_);
    check(cudaStreamSynchronize(native(stream)));
  }

  void synchronize_all() noexcept override {
    if (forked) return;
    const Current current(index_);
    if (cudaDeviceSynchronize() != cudaSuccess) cudaGetLastError();
  }

 private:
  int index_;
  DeviceInfo info_;
  int shared_bytes_ = 0;
  /// compute-sanitizer's initcheck loses a kernel's writes if another thread allocates meanwhile.
  std::shared_mutex allocating_;
};

struct Driver {
  Driver() {
    int count = 0;
    status = cudaGetDeviceCount(&count);
    cudaGetLastError();
    for (int index = 0; status == cudaSuccess && index < count; ++index) gpus.emplace_back(index);
    if (!gpus.empty()) pthread_atfork(nullptr, nullptr, [] { forked = true; });
  }

  cudaError_t status;
  std::deque<CudaRuntime> gpus;
};

Driver& driver() {
  static auto* instance = new Driver;  // Outlives `main`, as arrays may.
  return *instance;
}

}  // namespace

int cuda_device_count() { return forked ? 0 : static_cast<int>(driver().gpus.size()); }

bool cuda_is_started() { return started && !forked; }

Runtime& cuda_runtime(int index) {
  if (index < cuda_device_count()) return driver().gpus[index];
  std::string reason = fmt::format("this machine has {} GPU(s)", cuda_device_count());
  if (forked) {
    reason = "CUDA was started before this process forked";
  } else if (driver().status == cudaErrorInsufficientDriver) {
    reason = fmt::format("there is no NVIDIA driver for CUDA {}", CUDART_VERSION / 1000);
  } else if (driver().status != cudaSuccess) {
    reason = cudaGetErrorString(driver().status);
  }
  fail(ErrorKind::runtime, "device 'cuda:{}' is not available: {}", index, reason);
}

}  // namespace abreast::gpu
