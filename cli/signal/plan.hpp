// Which signal files a command reads and writes. A SigMF recording is one file here: its metadata.
#pragma once

#include <map>

#include "cli/file_plan.hpp"

namespace abreast::cli {

extern const FileKind signal_files;

/// For IN... OUT.
FilePlan plan_signals(Arguments paths, PlanOptions options);

/// For a command that reports on each of IN..., and writes only what its options ask for.
struct AnalysisPlan {
  FilePlan files;                                                ///< With the outputs of --output.
  std::map<std::filesystem::path, std::filesystem::path> plots;  ///< By input.
  std::filesystem::path plot_folder;
};

struct AnalysisOutputs {
  std::optional<std::string> output;
  std::string format;  ///< Of `output`, in a folder.
  std::optional<std::string> plot;
};

/// `kind` is that of the outputs. None may replace an input, or one of `other_inputs`.
AnalysisPlan plan_analysis(const Arguments& sources, const AnalysisOutputs& outputs,
                           const FileKind& kind,
                           std::span<const std::filesystem::path> other_inputs);

/// --output, --format and --plot.
std::vector<Option> analysis_options(std::string_view result, AnalysisOutputs& outputs);

}  // namespace abreast::cli
