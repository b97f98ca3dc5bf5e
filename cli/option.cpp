#include "cli/option.hpp"

#include <charconv>
#include <cmath>
#include <ranges>

#include "cli/errors.hpp"

namespace abreast::cli {
namespace {

template <class T>
std::optional<T> from_text(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return {};
  return value;
}

}  // namespace

std::optional<double> to_number(std::string_view text) {
  const std::optional<double> value = from_text<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

void parse(std::string_view text, int& value) {
  const std::optional<int> parsed = from_text<int>(text);
  if (!parsed) throw UsageError("'{}' is not a whole number below 2^31", text);
  value = *parsed;
}

void parse(std::string_view text, double& value) {
  const std::optional<double> parsed = from_text<double>(text);
  if (!parsed) throw UsageError("'{}' is not a number such as 2 or 1.5", text);
  value = *parsed;
}

std::vector<std::string_view> split_numbers(std::string_view text, int count) {
  std::vector<std::string_view> words;
  for (const auto word : std::views::split(text, ',')) words.emplace_back(word.begin(), word.end());
  if (std::ssize(words) != count) throw UsageError("'{}' is not {} numbers", text, count);
  return words;
}

Option flag(std::string name, std::string help, bool& value) {
  return {std::move(name), "", std::move(help), [&value](const std::string&) { value = true; }};
}

Option required(Option option) {
  option.is_required = true;
  return option;
}

std::vector<Option> joined(std::initializer_list<std::vector<Option>> groups) {
  std::vector<Option> options;
  for (const auto& group : groups) options.insert(options.end(), group.begin(), group.end());
  return options;
}

}  // namespace abreast::cli
