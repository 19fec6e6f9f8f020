#include "engine/language/values/tensors_in.hpp"

#include "engine/language/values/convert.hpp"
#include "engine/language/values/dict.hpp"

namespace frit::language {
namespace {

void collect_tensors(Value value, std::vector<Tensor>& tensors, int nesting) {
  if (value.is<Tensor>()) {
    check_length(std::ssize(tensors) + 1);
    tensors.push_back(std::move(value).take<Tensor>());
  } else if (value.is<Sequence>()) {
    for (Value& item : to<Values>(std::move(value))) {
      collect_tensors(std::move(item), tensors, deeper(nesting));
    }
  } else if (const Dict* dict = value.get<Dict>()) {
    for (const Dict::Entry& entry : dict->entries()) {
      collect_tensors(entry[1], tensors, deeper(nesting));
    }
  }
}

}  // namespace

std::vector<Tensor> tensors_in(Value value) {
  std::vector<Tensor> tensors;
  collect_tensors(std::move(value), tensors, 0);
  return tensors;
}

}  // namespace frit::language
