#pragma once

#include <string>

#include <frit/chart.hpp>
#include <frit/screen.hpp>
#include <frit/tensor.hpp>

// Pictures made of characters.
namespace frit::chart {

/// A line or scatter chart in Braille dots, or a histogram as a bar on each line.
std::string to_text(const Chart& chart, const Screen& screen);

/// As many pixels of the image as the screen shows, evenly spread. The rest are never computed.
Tensor fitted_to(const Screen& screen, Tensor image);
/// Fitted uint8 pixels, gray or in the channels red, green and blue.
std::string to_text(const Tensor& pixels, const Screen& screen);

}  // namespace frit::chart
