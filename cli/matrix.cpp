#include "cli/matrix.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "abreast/io.hpp"
#include "cli/errors.hpp"
#include "cli/option.hpp"

namespace abreast::cli {
namespace {

using Cells = std::vector<std::string>;

constexpr std::uintmax_t max_text_bytes = 64 << 20;

bool contains_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}

std::string replaced(std::string_view text, std::string_view old_part, std::string_view new_part) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(old_part)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(new_part);
    text.remove_prefix(at + old_part.size());
  }
  return result.append(text);
}

/// Splits outside double quotes, trims each piece, and drops empty ones at the end.
Cells split(std::string_view text, char separator) {
  Cells cells(1);
  bool is_quoted = false;
  for (const char c : text) {
    if (c == '"' || c == '\n') is_quoted = c == '"' && !is_quoted;
    if (c == separator && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back().push_back(c);
    }
  }
  for (std::string& cell : cells) {
    cell.erase(cell.find_last_not_of(" \t") + 1).erase(0, cell.find_first_not_of(" \t"));
  }
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// A decimal number or a fraction. A comma that has not split the row is a decimal comma.
std::optional<double> cell_value(const std::string& cell) {
  const std::string text = replaced(replaced(cell, "\"", ""), ",", ".");
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) return to_number(text);
  const std::optional<double> numerator = to_number(text.substr(0, slash));
  const std::optional<double> denominator = to_number(text.substr(slash + 1));
  if (!numerator || denominator.value_or(0) == 0) return {};
  return *numerator / *denominator;
}

/// Whether the comma in a cell such as 1,250 could as well group thousands.
bool has_doubtful_comma(const std::string& cell) {
  const std::string digits = replaced(replaced(cell, "\"", ""), "-", "");
  const std::size_t comma = digits.find(',');
  return comma >= 1 && comma <= 3 && digits.size() == comma + 4 && digits[0] != '0';
}

Cells cells_of(const std::string& row) {
  if (contains_any(row, ";")) return split(row, ';');
  if (contains_any(row, "\t") && row.find(",\t") == std::string::npos) return split(row, '\t');
  return split(row, contains_any(row, ",") ? ',' : ' ');
}

/// In "1 2; 3 4" a semicolon ends a row. In a spreadsheet's "0,5;1" it ends a cell.
Cells rows_of(const std::string& line, bool is_file) {
  const auto is_row = [](const std::string& piece) {
    return contains_any(piece, " \t]") || std::ranges::count(piece, ',') > 1;
  };
  if (is_file && std::ranges::none_of(split(line, ';'), is_row)) return {line};
  return split(replaced(line, "]", ";"), ';');
}

/// What programs write for a number that is missing or cannot be computed.
bool starts_with_no_number(const std::string& text) {
  const std::string word = text.substr(0, text.find_first_of(",;\t "));
  return std::ranges::any_of(
      std::array{"nan", "inf", "n/a", "na", "#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!",
                 "#VALUE!"},
      [&](const char* known) { return ::strcasecmp(word.c_str(), known) == 0; });
}

/// A # right after a separator starts no comment: it is a spreadsheet's error, in any language.
std::string without_comment(const std::string& line) {
  const std::size_t at = line.find('#');
  if (at == std::string::npos) return line;
  const bool is_cell = (at > 0 && contains_any(line.substr(at - 1, 1), ",;")) ||
                       starts_with_no_number(line.substr(at));
  return is_cell ? line : line.substr(0, at);
}

/// A title or column names: words, and nothing that is or starts like a number.
bool is_heading(const Cells& cells) {
  return std::ranges::none_of(cells, [&](const std::string& cell) {
    const bool starts_like_fullwidth_number = cell >= "\uFF0B" && cell < "\uFF1A";
    return cell_value(cell) || cell.find_first_of("+-.0123456789") == 0 ||
           starts_like_fullwidth_number || starts_with_no_number(cell) ||
           (cells.size() == 1 && cell == "\"\"");
  });
}

/// Removes what editors, spreadsheets and Python put around numbers.
std::string plain_text(std::string text) {
  constexpr std::pair<std::string_view, std::string_view> replacements[] = {
      {"\uFEFF", ""}, {"\u00A0", " "}, {"\u2212", "-"}, {"\x1A", ""},
      {"\r\n", "\n"}, {"\r", "\n"},    {"[", ""},       {"],", "]"}};
  for (const auto& [old_part, new_part] : replacements) text = replaced(text, old_part, new_part);
  return text;
}

/// Collects rows, and refuses numbers that could be read in two ways.
class MatrixBuilder {
 public:
  bool empty() const { return values_.empty(); }

  /// `place` starts any error message.
  void add_row(const Cells& cells, bool has_semicolons, const std::string& place) {
    for (const std::string& cell : cells) {
      const std::optional<double> value = cell_value(cell);
      if (!value) {
        throw UsageError("{}'{}' is not a number such as 2, -0.5 or 1/9", place,
                         cell.substr(0, 40));
      }
      // Files with semicolons come from places that write decimal commas.
      if (!has_semicolons && has_doubtful_comma(cell)) {
        throw UsageError(
            "{}the comma in '{}' may be decimal or group thousands; use a point, or none", place,
            cell);
      }
      has_commas_ |= contains_any(cell, ",");
      has_points_ |= contains_any(cell, ".");
      if (has_commas_ && has_points_) {
        throw UsageError(
            "{}with '{}', numbers have both commas and points; use only one, for decimals", place,
            cell);
      }
      values_.push_back(*value);
    }
    if (columns_ > 0 && std::ssize(cells) != columns_) {
      throw UsageError("{}a row has {} numbers, but the first has {}", place, cells.size(),
                       columns_);
    }
    columns_ = std::ssize(cells);
  }

  Array matrix() const {
    return copy_to(View(values_.data(), {std::ssize(values_) / columns_, columns_}), Device::cpu());
  }

 private:
  std::vector<double> values_;
  std::int64_t columns_ = 0;
  bool has_commas_ = false;
  bool has_points_ = false;
};

Array parse_matrix(const std::string& text, const std::string& file_name) {
  const bool is_file = !file_name.empty();
  MatrixBuilder builder;
  int line_number = 0;
  for (const std::string& line : split(plain_text(text), '\n')) {
    ++line_number;
    const std::string place = is_file ? fmt::format("'{}', line {}: ", file_name, line_number) : "";
    for (const std::string& row : rows_of(without_comment(line), is_file)) {
      const Cells cells = cells_of(row);
      if (cells.empty() || (is_file && builder.empty() && is_heading(cells))) continue;
      builder.add_row(cells, contains_any(row, ";"), place);
    }
  }
  if (builder.empty()) throw UsageError("'{}' holds no numbers", is_file ? file_name : text);
  return builder.matrix();
}

Array read_text_matrix(const std::string& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw Failure("'{}': {}", path, error.message());
  if (size > max_text_bytes)
    throw Failure("'{}' is larger than {} MiB", path, max_text_bytes >> 20);
  std::string text(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text))) {
    throw Failure("'{}' cannot be read", path);
  }
  if (text.find('\0') != std::string::npos) {
    throw Failure("'{}' is binary or UTF-16; save it as UTF-8 text or as .npy", path);
  }
  try {
    return parse_matrix(text, path);
  } catch (const UsageError& content_error) {
    throw Failure("{}", content_error.what());
  }
}

}  // namespace

Array load_matrix(const std::string& value) {
  if (io::image_format_for(value)) return io::read_image(value);
  std::error_code ignored;
  // A missing file is told from mistyped numbers by the letters that end its name.
  const bool is_file =
      std::filesystem::is_regular_file(value, ignored) ||
      (!value.empty() && std::isalpha(static_cast<unsigned char>(value.back())) != 0);
  return is_file ? read_text_matrix(value) : parse_matrix(value, "");
}

Array load_vector(const std::string& value) {
  const Array matrix = load_matrix(value);
  if (std::ranges::count_if(matrix.shape(), [](std::int64_t extent) { return extent != 1; }) > 1) {
    throw UsageError("'{}' has shape {}; it must be one row or one column, with decimal points",
                     value, matrix.shape().str());
  }
  return copy_to(View(matrix.data(), matrix.dtype(), {matrix.size()}, {size_of(matrix.dtype())}),
                 Device::cpu());
}

}  // namespace abreast::cli
