#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace abreast::cli {

struct Option {
  std::string name;
  std::string placeholder;  ///< Stands for the value in the help. Empty for a flag.
  std::string help;
  /// Takes the value as typed. A `UsageError` or a value `Error` from it is a usage error.
  std::function<void(const std::string&)> set;
  bool is_required = false;
  bool repeats = false;  ///< `set` gets every occurrence, not just the last.
  /// If more than 1, the value is so many numbers. Typed as words or with commas, they reach `set`
  /// with commas.
  int numbers = 1;
};

/// A finite number, if that is all of `text`.
std::optional<double> to_number(std::string_view text);

/// Overloads of `parse` give `option` its types. They throw a `UsageError` that says what is
/// allowed.
void parse(std::string_view text, int& value);
void parse(std::string_view text, double& value);
inline void parse(std::string_view text, std::string& value) { value = text; }

template <class T>
void parse(std::string_view text, std::optional<T>& value) {
  parse(text, value.emplace());
}

/// Anything with `y` and `x`: one value for both, or "Y,X".
template <class Pair>
  requires requires(Pair pair) { pair.y + pair.x; }
void parse(std::string_view text, Pair& value) {
  const std::size_t comma = text.find(',');
  parse(text.substr(0, comma), value.y);
  parse(comma == std::string_view::npos ? text : text.substr(comma + 1), value.x);
}

/// An option that fills `value`, which must outlive the parsing.
template <class T>
Option option(std::string name, std::string placeholder, std::string help, T& value) {
  return {std::move(name), std::move(placeholder), std::move(help),
          [&value](const std::string& text) { parse(text, value); }};
}

/// Splits the value of an option with several `numbers`.
std::vector<std::string_view> split_numbers(std::string_view text, int count);

/// An option whose `Count` numbers of type `Number` are the members of `value`, in order.
template <class Value, class Number, int Count, class Target>
Option numbers_option(std::string name, std::string placeholder, std::string help, Target& value) {
  const auto set = [&value](const std::string& text) {
    const std::vector<std::string_view> words = split_numbers(text, Count);
    std::array<Number, Count> numbers = {};
    for (int i = 0; i < Count; ++i) parse(words[i], numbers[i]);
    value = std::make_from_tuple<Value>(numbers);
  };
  return {.name = std::move(name),
          .placeholder = std::move(placeholder),
          .help = std::move(help),
          .set = set,
          .numbers = Count};
}

Option flag(std::string name, std::string help, bool& value);
Option required(Option option);
std::vector<Option> joined(std::initializer_list<std::vector<Option>> groups);

}  // namespace abreast::cli
