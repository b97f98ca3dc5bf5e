#include "signal/iir/serial.hpp"

#include "core/target.hpp"
#include "signal/transfer.hpp"
#include "signal/types.hpp"

namespace abreast::signal {
namespace {

void run_here(const Cascade& cascade, const RecursionJob& job, const Launch& launch) {
  if (job.source.dtype == job.target.dtype && job.source.parts == job.target.parts) {
    return dispatch(SerialPlan{cascade, job}, launch);
  }
  transfer(job.source, job.target, launch);
  dispatch(SerialPlan{cascade, {job.target, job.target, job.initial, job.final}}, launch);
}

/// A GPU's lines, and a copy of them on the host.
class Mirror {
 public:
  Mirror(const Lines& like, Index length, int sections, DType dtype, const Launch& gpu)
      : gpu_(gpu),
        there_(Array::empty({sections, like.channels(), length}, dtype, gpu.device, gpu.stream)),
        here_(Array::empty(there_.shape(), dtype)) {}

  States states() const { return States::of(here_, 1); }
  void fetch(const States& from) const {
    for_each_section(from,
                     [&](const Lines& theirs, const Lines& own) { transfer(theirs, own, gpu_); });
    copy(there_, here_, gpu_.stream);
  }
  void deliver(const States& to) const {
    copy(here_, there_, gpu_.stream);
    for_each_section(to,
                     [&](const Lines& theirs, const Lines& own) { transfer(own, theirs, gpu_); });
  }

 private:
  void for_each_section(const States& theirs, const auto& visit) const {
    for (int section = 0; section < there_.shape()[0]; ++section) {
      visit(theirs.from_section(section).lines, States::of(there_, 1).from_section(section).lines);
    }
  }

  const Launch& gpu_;
  Array there_;
  Array here_;
};

void run_on_host(const Cascade& cascade, const RecursionJob& job, const Launch& gpu) {
  const Mirror signal(job.target, job.target.length, 1, channel_type(job.target), gpu);
  const DType state_type = float_type(false, job.target.parts == 2);
  const Mirror initial(job.target, cascade.order, cascade.sections, state_type, gpu);
  const Mirror final(job.target, cascade.order, cascade.sections, state_type, gpu);
  signal.fetch({job.source});
  initial.fetch(job.initial);
  run_here(cascade,
           {signal.states().lines, signal.states().lines, initial.states(), final.states()},
           {Device::cpu(), {}, gpu.interruption});
  signal.deliver({job.target});
  if (job.final.exist()) final.deliver(job.final);
}

}  // namespace

void run_serially(const Cascade& cascade, const RecursionJob& job, const Launch& launch) {
  // A GPU would have too little to do side by side.
  const bool suits_host =
      launch.device.is_gpu() && job.target.count < 256 && job.target.length > 256;
  suits_host ? run_on_host(cascade, job, launch) : run_here(cascade, job, launch);
}

}  // namespace abreast::signal
