#include "cli/termination.hpp"

#include <unistd.h>

#include <atomic>

namespace abreast::cli {
namespace {

std::atomic<int> pending_signal = 0;
std::atomic<int> writers = 0;

/// Dying of the signal, unlike exiting, tells a shell to stop its loop too.
void die_if_due() {
  const int signal = pending_signal;
  if (signal == 0 || writers > 0) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  ::_exit(128 + signal);  // A container's first process survives its own signals.
}

void on_signal(int signal) {
  pending_signal = signal;
  die_if_due();
}

void stop_writing() {
  --writers;
  die_if_due();
  while (end_is_near()) ::pause();  // The last writer ends the process.
}

}  // namespace

SignalHandlers::SignalHandlers() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) {
    struct sigaction previous = {};
    ::sigaction(signal, nullptr, &previous);
    if (previous.sa_handler == SIG_IGN) continue;  // As under nohup.
    struct sigaction action = {};
    // Ignored, a limit on file size fails the one write, as a full disk does.
    action.sa_handler = signal == SIGXFSZ ? SIG_IGN : on_signal;
    action.sa_flags = SA_RESTART | SA_NODEFER;
    ::sigaction(signal, &action, nullptr);
    previous_.emplace_back(signal, previous);
  }
}

SignalHandlers::~SignalHandlers() {
  for (const auto& [signal, previous] : previous_) ::sigaction(signal, &previous, nullptr);
}

WritingOutput::WritingOutput() {
  ++writers;
  if (end_is_near()) stop_writing();
}

WritingOutput::~WritingOutput() { stop_writing(); }

bool end_is_near() { return pending_signal != 0; }

}  // namespace abreast::cli
