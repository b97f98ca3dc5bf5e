// Objects that carry state from block to block, and work on it without the GIL.
#pragma once

#include <mutex>
#include <thread>
#include <utility>

#include "bindings/call.hpp"

namespace abreast::python {

/// Lends its value to one thread at a time. Use it with the GIL held.
template <class T>
class Guarded {
 public:
  class Loan {
   public:
    explicit Loan(Guarded& owner) : owner_(owner) {
      // A signal handler can run in the middle of a call, and would wait for itself.
      if (owner.user_ == std::this_thread::get_id()) {
        throw Error(ErrorKind::runtime, "this object is in use by a call that was interrupted");
      }
      if (!owner.mutex_.try_lock()) without_gil([&] { owner.mutex_.lock(); });
      owner.user_ = std::this_thread::get_id();
    }
    ~Loan() {
      owner_.user_ = {};
      owner_.mutex_.unlock();
    }
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    Loan(Loan&&) = delete;
    Loan& operator=(Loan&&) = delete;

    T* operator->() const { return &owner_.value_; }
    T& operator*() const { return owner_.value_; }

   private:
    Guarded& owner_;
  };

  explicit Guarded(T value) : value_(std::move(value)) {}

  /// Waits, without the GIL, until no other thread has a loan.
  Loan lend() { return Loan(*this); }

 private:
  T value_;
  std::mutex mutex_;
  std::thread::id user_;
};

/// A class whose copies go on separately, from the same state.
template <class T>
nb::class_<Guarded<T>> bind_guarded(nb::module_& module, const char* name, const char* doc) {
  nb::class_<Guarded<T>> type(module, name, doc);
  const auto copy = [](Guarded<T>& self) { return new Guarded<T>(*self.lend()); };
  type.def("__copy__", copy);
  type.def(
      "__deepcopy__", [copy](Guarded<T>& self, nb::handle /*memo*/) { return copy(self); },
      nb::arg("memo").none());
  return type;
}

}  // namespace abreast::python
