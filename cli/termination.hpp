// Ctrl-C, `kill` and a closed terminal end the process at once, except that outputs which are being
// written are finished or abandoned first. So no temporary file is left.
#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace abreast::cli {

/// Installs the handlers for its lifetime.
class SignalHandlers {
 public:
  SignalHandlers();
  SignalHandlers(const SignalHandlers&) = delete;
  SignalHandlers& operator=(const SignalHandlers&) = delete;
  ~SignalHandlers();

 private:
  std::vector<std::pair<int, struct sigaction>> previous_;
};

/// Holds off the end of the process for its lifetime. Once the end is near, neither its
/// constructor nor its destructor returns.
class WritingOutput {
 public:
  WritingOutput();
  WritingOutput(const WritingOutput&) = delete;
  WritingOutput& operator=(const WritingOutput&) = delete;
  ~WritingOutput();
};

/// Long work under a `WritingOutput` polls this, and throws to abandon its output.
bool end_is_near();

}  // namespace abreast::cli
