#pragma once

#include <frit/compile.hpp>
#include <frit/creation.hpp>
#include <frit/elementwise.hpp>
#include <frit/evaluation.hpp>
#include <frit/io.hpp>
#include <frit/reductions.hpp>
#include <frit/tensor.hpp>
#include <frit/views.hpp>
