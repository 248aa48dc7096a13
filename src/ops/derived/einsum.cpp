// Einstein's summation, as a series of batched matrix products.
#include "treadle/ops/einsum.hpp"

#include <limits>
#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "ops/elementwise/numbers.hpp"
#include "ops/linalg/scaling.hpp"
#include "treadle/array/formula.hpp"
#include "treadle/base/error.hpp"
#include "treadle/ops/elementwise.hpp"
#include "treadle/ops/products.hpp"
#include "treadle/ops/reductions.hpp"
#include "treadle/ops/views.hpp"

namespace treadle {
namespace contraction {
namespace {

/// A character for each axis: its letter, or for an axis of the ellipsis its place from the last, counted from 1.
using Labels = std::string;
using Lengths = std::map<char, std::int64_t>;

bool is_letter(char label) { return (label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'); }
bool has(const Labels& labels, char label) { return labels.find(label) != Labels::npos; }

/// Those of `labels` that are among the others, or that are not.
Labels among(Labels labels, const Labels& others, bool is_among = true) {
  std::erase_if(labels, [&](char label) { return has(others, label) != is_among; });
  return labels;
}

Labels distinct(const Labels& labels) {
  Labels found;
  for (const char label : labels) found += has(found, label) ? "" : Labels(1, label);
  return found;
}

Labels labels_of(std::string_view term, std::size_t ndim) {
  const std::size_t dots = term.find("...");
  Labels labels(term);
  if (dots != Labels::npos) labels.erase(dots, 3);
  if (!std::ranges::all_of(labels, is_letter)) {
    throw ArgumentError(concat("einsum: '", term, "' is not a list of letters with at most one ellipsis"));
  }
  if (labels.size() > ndim || (labels.size() < ndim && dots == Labels::npos)) {
    throw ArgumentError(concat("einsum: '", term, "' does not suit an array of ", ndim, " axes"));
  }
  for (char place = 1; labels.size() < ndim; ++place) labels.insert(dots, 1, place);
  return labels;
}

Labels output_labels(std::optional<std::string> term, const Labels& given) {
  if (!term) {
    Labels once = given;
    std::erase_if(once, [&](char label) { return !is_letter(label) || std::ranges::count(given, label) != 1; });
    std::ranges::sort(once);
    term = "..." + once;
  }
  const Labels letters = among(*term, ".", false);
  if (among(distinct(letters), given) != letters) {
    throw ArgumentError(concat("einsum: each letter of the output '", *term, "' must be an input's, and appear once"));
  }
  const Labels all = distinct(given);
  return labels_of(*term, letters.size() + all.size() - std::ranges::count_if(all, is_letter));
}

struct Equation {
  Equation(std::string_view subscripts, const std::vector<ArrayRef>& operands) {
    const std::string text = among(std::string(subscripts), " ", false);
    const std::size_t arrow = text.find("->");
    const std::string terms = text.substr(0, arrow) + ",";
    if (std::ranges::count(terms, ',') != std::ssize(operands)) {
      throw ArgumentError(
          concat("einsum: '", subscripts, "' is not a list of letters for each of ", operands.size(), " arrays"));
    }
    std::size_t start = 0;
    for (const ArrayRef& x : operands) {
      const std::size_t end = terms.find(',', start);
      inputs.push_back(labels_of(terms.substr(start, end - start), x.ndim()));
      measure(inputs.back(), x.shape());
      start = end + 1;
    }
    output =
        output_labels(arrow == Labels::npos ? std::nullopt : std::optional(text.substr(arrow + 2)), join(inputs, ""));
  }

  void measure(const Labels& labels, const Shape& shape) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const char label = labels[axis];
      if (shape[labels.find(label)] != shape[axis]) {
        throw ArgumentError(
            concat("einsum: the axes of a diagonal have one length, unlike those of the shape ", shape_text(shape)));
      }
      std::int64_t& length = lengths.try_emplace(label, 1).first->second;
      if (length == 1) length = shape[axis];
      if (shape[axis] == 1 || shape[axis] == length) continue;
      const std::string name = is_letter(label) ? Labels(1, label) : "...";
      throw ArgumentError(concat("einsum: '", name, "' has the lengths ", length, " and ", shape[axis]));
    }
  }

  Shape shape_of(const Labels& labels) const {
    return map_list(labels, [&](char label) { return lengths.at(label); });
  }
  /// A float, since the size of a product that is never formed may not fit an integer.
  double size_of(const Labels& labels) const {
    double size = 1;
    for (const char label : labels) size *= static_cast<double>(lengths.at(label));
    return size;
  }

  std::vector<Labels> inputs;
  Labels output;
  Lengths lengths;
};

/// A view with an axis for each of `wanted`, which runs along all the axes that have that label.
ArrayRef rearranged(const ArrayRef& x, const Labels& labels, const Labels& wanted) {
  const ArrayLayout own = x.layout();
  ArrayLayout layout = {.offset = own.offset};
  for (const char label : wanted) {
    std::int64_t stride = 0;
    for (std::size_t axis = 0; axis < labels.size(); ++axis) stride += labels[axis] == label ? own.strides[axis] : 0;
    layout.append(own.shape[labels.find(label)], stride);
  }
  return x.with_layout(std::move(layout));
}

struct Factor {
  Array items;
  Labels labels;

  /// With each group of labels as one axis.
  Array grouped(const std::vector<Labels>& groups, const Equation& equation) const {
    const auto size = [&](const Labels& group) { return static_cast<std::int64_t>(equation.size_of(group)); };
    return reshape(rearranged(ArrayRef(items), labels, join(groups, "")).value(), map_list(groups, size));
  }

  Factor summed_to(const Labels& kept) const {
    const Shape axes =
        map_list(among(labels, kept, false), [&](char label) { return static_cast<std::int64_t>(labels.find(label)); });
    if (axes.empty()) return *this;
    return {items.dtype() == bool_ ? any(items, axes) : sum(items, axes, false, items.dtype()), among(labels, kept)};
  }
};

/// Without the axes that broadcast, and with a diagonal for each label that repeats.
Factor simplified(const Array& x, const Labels& labels, const Equation& equation) {
  Labels kept = distinct(labels);
  std::erase_if(kept, [&](char label) { return x.shape()[labels.find(label)] != equation.lengths.at(label); });
  return {rearranged(ArrayRef(x), labels, kept), kept};
}

Factor product(const Factor& left, const Factor& right, const Labels& kept, const Equation& equation) {
  const Factor a = left.summed_to(kept + right.labels);
  const Factor b = right.summed_to(kept + a.labels);
  const Labels batch = among(among(a.labels, b.labels), kept);
  const Labels summed = among(a.labels, kept, false);
  const Labels rows = among(a.labels, b.labels, false);
  const Labels columns = among(b.labels, a.labels, false);
  const Array first = a.grouped({batch, rows, summed}, equation);
  const Array second = b.grouped({batch, summed, columns}, equation);
  const Labels labels = batch + rows + columns;
  return {reshape(summed.empty() ? first * second : matmul(first, second), equation.shape_of(labels)), labels};
}

/// The labels that the product of two factors must keep.
Labels kept_by(const std::vector<Factor>& factors, std::size_t i, std::size_t j, Labels needed) {
  for (std::size_t k = 0; k < factors.size(); ++k) needed += k == i || k == j ? "" : factors[k].labels;
  return among(distinct(factors[i].labels + factors[j].labels), needed);
}

Array contracted(std::vector<Factor> factors, const Equation& equation) {
  while (factors.size() > 1) {
    std::tuple best(std::numeric_limits<double>::infinity(), std::size_t{0}, std::size_t{1});
    for (std::size_t i = 0; i < factors.size(); ++i) {
      for (std::size_t j = i + 1; j < factors.size(); ++j) {
        best = std::min(best, std::tuple(equation.size_of(kept_by(factors, i, j, equation.output)), i, j));
      }
    }
    const auto [size, i, j] = best;
    factors[i] = product(factors[i], factors[j], kept_by(factors, i, j, equation.output), equation);
    factors.erase(factors.begin() + static_cast<std::ptrdiff_t>(j));
  }
  const Factor total = factors[0].summed_to(equation.output);
  return rearranged(ArrayRef(total.items), total.labels, equation.output);
}

/// Whether it takes more than one product or one sum.
bool has_partial_results(const std::vector<Factor>& factors, const Labels& output) {
  if (factors.size() != 2) return factors.size() > 2;
  const Labels shared = among(factors[0].labels, factors[1].labels);
  return !among(factors[0].labels + factors[1].labels, output + shared, false).empty();
}

/// For floats, whose partial results may leave their range although the final one does not.
Array contracted_in_range(std::vector<Factor> factors, const Equation& equation) {
  const ItemType type = factors[0].items.dtype();
  const linalg::BalancedFactors balanced = linalg::balance_factors(
      map_list(factors, [&](const Factor& factor) { return astype(factor.items, ops::working_type(type)); }));
  for (std::size_t k = 0; k < factors.size(); ++k) factors[k].items = balanced.factors[k];
  return astype(linalg::unbalance_product(contracted(factors, equation), balanced.exponent), type);
}

}  // namespace
}  // namespace contraction

ArrayRef einsum_view(std::string_view subscripts, const std::vector<ArrayRef>& operands) {
  const contraction::Equation equation(subscripts, operands);
  if (operands.size() == 1 && equation.output.size() == equation.lengths.size()) {
    return contraction::rearranged(operands[0], equation.inputs[0], equation.output);
  }
  const std::vector<Array> values = values_of(operands);
  const ItemType type = result_type(values);
  const std::vector factors = make_list(values.size(), [&](std::size_t k) {
    return contraction::simplified(ops::converted("einsum", values[k], type), equation.inputs[k], equation);
  });
  const bool may_overflow = ops::is_inexact(type) && contraction::has_partial_results(factors, equation.output);
  return ArrayRef(
      detach((may_overflow ? contraction::contracted_in_range : contraction::contracted)(factors, equation)));
}

Array einsum(std::string_view subscripts, const std::vector<Array>& operands) {
  return einsum_view(subscripts, map_list(operands, [](const Array& x) { return ArrayRef(x); }));
}

}  // namespace treadle
