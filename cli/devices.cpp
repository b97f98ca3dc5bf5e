#include <fmt/core.h>

#include <memory>

#include "abreast/core.hpp"
#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/terminal.hpp"

namespace abreast::cli {
namespace {

int list_devices(bool json) {
  std::vector<JsonRecord> records;
  std::string lines;
  for (const DeviceInfo& info : devices()) {
    records.push_back({{"device", info.device.str()},
                       {"name", info.name},
                       {"architecture", info.architecture},
                       {"processors", std::int64_t{info.processors}},
                       {"memory", info.memory}});
    lines += fmt::format(
        "{:<7} {}, {}, {} {}{}, {:.1f} GiB\n", info.device.str(), info.name, info.architecture,
        info.processors, info.device.is_gpu() ? "multiprocessor" : "thread",
        info.processors == 1 ? "" : "s", static_cast<double>(info.memory) / (1 << 30));
  }
  json ? print_json({{"devices", records}}) : print(lines);
  return 0;
}

}  // namespace

Command devices_command() {
  const auto json = std::make_shared<bool>(false);
  return {.name = "devices",
          .summary = "List the CPU and the GPUs",
          .options = {flag("--json", "Print the list as JSON", *json)},
          .run = [json](const Arguments&) { return list_devices(*json); }};
}

}  // namespace abreast::cli
