// How the shape commands get from a file to a model.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "abreast/shape.hpp"
#include "cli/option.hpp"

namespace abreast::cli {

/// By its content. False if it cannot be read.
bool is_model_file(const std::filesystem::path& path);

struct Training {
  shape::ModelOptions options;  ///< Without the mask.
  std::filesystem::path mask;
  /// One of the options that were given and that a trained model cannot take; empty if none.
  std::string for_templates_only;

  /// The template, and the mask if there is one.
  std::vector<std::filesystem::path> inputs(const std::filesystem::path& source) const;
};

std::vector<Option> training_options(Training& training);

/// A template that is read and trained.
class Template {
 public:
  Template(const std::filesystem::path& path, const Training& training);

  const Array& image() const { return image_; }
  const shape::ModelOptions& options() const { return options_; }
  const shape::Model& model() const { return model_; }

 private:
  Array image_;
  std::optional<Array> mask_;
  shape::ModelOptions options_;
  shape::Model model_;
};

}  // namespace abreast::cli
