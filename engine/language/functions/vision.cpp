#include <frit/vision.hpp>

#include "engine/language/library.hpp"
#include "engine/language/values/quantized.hpp"
#include "ir/error.hpp"

namespace frit::language {
namespace {

template <class Image>
using Morphology = std::remove_cvref_t<Image> (*)(Image, const Tensor&, const Border&);

Border border_of(const std::optional<std::string>& mode, std::optional<Scalar> fill) {
  using enum PadMode;
  if (fill && mode != "constant") {
    fail("fill is only for the mode 'constant'");
  }
  if (!mode) {
    return {};
  }
  return {chosen<PadMode>("mode", *mode,
                          {{"constant", constant},
                           {"edge", edge},
                           {"reflect", reflect},
                           {"symmetric", symmetric},
                           {"wrap", wrap}}),
          fill.value_or(0)};
}

constexpr std::string_view morphology_parameters = "image, element, mode=None, fill=None";
template <Morphology<Tensor> plain, Morphology<const Quantized&> quantized>
Value morphed(Value image, const Tensor& element, const std::optional<std::string>& mode,
              std::optional<Scalar> fill) {
  const Border border = border_of(mode, fill);
  return is_quantized(image) ? value_of(quantized(to<Quantized>(std::move(image)), element, border))
                             : plain(to<Tensor>(std::move(image)), element, border);
}

template <class Image>
using Pool = std::remove_cvref_t<Image> (*)(Image, const Shape&, const PoolOptions&);

template <Pool<Tensor> plain, Pool<const Quantized&> quantized>
Value pooled(Value image, const Value& size, std::optional<Dims> stride, Dims padding,
             bool count_padding) {
  const Shape window =
      is_single_number(size) ? Shape::filled(2, to<std::int64_t>(size)) : to<Dims>(size);
  const PoolOptions options{std::move(stride), std::move(padding), count_padding};
  return is_quantized(image) ? value_of(quantized(to<Quantized>(std::move(image)), window, options))
                             : plain(to<Tensor>(std::move(image)), window, options);
}

Value max_pooled(Value image, const Value& size, std::optional<Dims> stride, Dims padding) {
  return pooled<max_pool, max_pool>(std::move(image), size, std::move(stride), std::move(padding),
                                    false);
}

Value components_of(Tensor image, int connectivity) {
  const auto [labels, count, areas, boxes] = connected_components(std::move(image), connectivity);
  return named_tuple("Components",
                     {{"labels", labels}, {"count", count}, {"areas", areas}, {"boxes", boxes}});
}

}  // namespace

void add_vision(Library& library) {
  library.add({
      {"erode", morphology_parameters, "the least value in each pixel's neighbourhood",
       morphed<erode, erode>},
      {"dilate", morphology_parameters, "the greatest value in each pixel's mirrored neighbourhood",
       morphed<dilate, dilate>},
      {"opening", morphology_parameters, "erosion and then dilation", morphed<opening, opening>},
      {"closing", morphology_parameters, "dilation and then erosion", morphed<closing, closing>},
      {"local_maxima", "image, element", "whether no pixel in the neighbourhood is greater",
       local_maxima},
      {"max_pool", "image, window, stride=None, padding=0",
       "the greatest value in each window; one number is a square window", max_pooled},
      {"avg_pool", "image, window, stride=None, padding=0, count_padding=True",
       "the mean of each window; one number is a square window", pooled<avg_pool, avg_pool>},
      {"connected_components", "image, connectivity=4",
       "the labels, count, areas and boxes of the regions of non-zero pixels", components_of},
      {"non_max_suppression", "boxes, scores, iou_threshold=0.5, max_count=None",
       "the positions of the boxes that overlap no better one too much, best first",
       non_max_suppression},
  });
}

}  // namespace frit::language
