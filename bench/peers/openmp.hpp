#pragma once

// Each workload as a programmer fuses it by hand: plain loops that the compiler vectorizes, without
// intrinsics or fast-math. They are templates so that only the one in use is compiled.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

// glibc has vector forms of these, but declares them only under -ffast-math.
#ifdef __x86_64__
extern "C" {
[[gnu::simd("notinbranch")]] double exp(double) noexcept;
[[gnu::simd("notinbranch")]] double log(double) noexcept;
[[gnu::simd("notinbranch")]] double log1p(double) noexcept;
[[gnu::simd("notinbranch")]] double erf(double) noexcept;
[[gnu::simd("notinbranch")]] double sin(double) noexcept;
[[gnu::simd("notinbranch")]] double cos(double) noexcept;
[[gnu::simd("notinbranch")]] double atan2(double, double) noexcept;
[[gnu::simd("notinbranch")]] float expf(float) noexcept;
[[gnu::simd("notinbranch")]] float tanhf(float) noexcept;
}
#endif

template <class T>
struct Array {
  T* data;
  const long* shape;

  T& operator[](long position) const { return data[position]; }
  T* row(long number) const { return data + number * shape[1]; }
};

template <int Rank, class T>
Array<T> wrap(T* data, const long* shape) {
  return {data, shape};
}

/// `body` must copy the arrays that it uses, so that their addresses stay in registers.
void for_each_element(long count, auto body) {
#pragma omp parallel
  {
    const auto own = body;
#pragma omp for simd
    for (long i = 0; i < count; ++i) {
      own(i);
    }
  }
}

void triad(auto a, auto b, auto y) {
  for_each_element(a.shape[0], [=](long i) { y[i] = a[i] + 2.5 * b[i]; });
}

void adamw_step(auto p, auto g, auto m, auto v, auto p1, auto m1, auto v1) {
  for_each_element(p.shape[0], [=](long i) {
    const float first = 0.9F * m[i] + 0.1F * g[i];
    const float second = 0.999F * v[i] + 0.001F * g[i] * g[i];
    p1[i] = p[i] * 0.99999F - 0.001F / 0.65F * first / (std::sqrt(second * 100) + 1e-8F);
    m1[i] = first;
    v1[i] = second;
  });
}

void black_scholes(auto spot, auto strike, auto years, auto call, auto put) {
  for_each_element(spot.shape[0], [=](long i) {
    const double spread = 0.3 * sqrt(years[i]);
    const double d1 = (log(spot[i] / strike[i]) + 0.065 * years[i]) / spread;
    const double discounted = strike[i] * exp(-0.02 * years[i]);
    const double value = spot[i] * (0.5 + 0.5 * erf(d1 * M_SQRT1_2)) -
                         discounted * (0.5 + 0.5 * erf((d1 - spread) * M_SQRT1_2));
    put[i] = value - spot[i] + discounted;
    call[i] = value;
  });
}

void gelu_tanh(auto x, auto y) {
  for_each_element(x.shape[0], [=](long i) {
    y[i] = 0.5F * x[i] * (1 + tanhf(0.7978845608F * (x[i] + 0.044715F * x[i] * x[i] * x[i])));
  });
}

void haversine(auto lat1, auto lon1, auto lat2, auto lon2, auto km) {
  for_each_element(km.shape[0], [=](long i) {
    constexpr double degree = M_PI / 180;
    const double north = sin((lat2[i] - lat1[i]) * (degree / 2));
    const double east = sin((lon2[i] - lon1[i]) * (degree / 2));
    const double h = north * north + cos(lat1[i] * degree) * cos(lat2[i] * degree) * east * east;
    km[i] = 12742 * atan2(sqrt(h), sqrt(1 - h));
  });
}

void alpha_blend_u8(auto front, auto back, auto alpha, auto y) {
  for_each_element(y.shape[0], [=](long i) {
    y[i] = static_cast<std::uint16_t>(front[i] * alpha[i] + back[i] * (255 - alpha[i]) + 127) / 255;
  });
}

void softmax_rows(auto x, auto y) {
  const long width = x.shape[1];
#pragma omp parallel for
  for (long row = 0; row < x.shape[0]; ++row) {
    const float* in = x.row(row);
    float* out = y.row(row);
    float largest = in[0];
    float total = 0;
#pragma omp simd reduction(max : largest)
    for (long i = 0; i < width; ++i) {
      largest = in[i] > largest ? in[i] : largest;
    }
#pragma omp simd reduction(+ : total)
    for (long i = 0; i < width; ++i) {
      out[i] = expf(in[i] - largest);
      total += out[i];
    }
    const float scale = 1 / total;
#pragma omp simd
    for (long i = 0; i < width; ++i) {
      out[i] *= scale;
    }
  }
}

void layernorm_rows(auto x, auto gain, auto bias, auto y) {
  const long width = x.shape[1];
#pragma omp parallel for firstprivate(gain, bias)
  for (long row = 0; row < x.shape[0]; ++row) {
    const float* in = x.row(row);
    float* out = y.row(row);
    float total = 0;
    float squares = 0;
#pragma omp simd reduction(+ : total)
    for (long i = 0; i < width; ++i) {
      total += in[i];
    }
    const float mean = total / width;
#pragma omp simd reduction(+ : squares)
    for (long i = 0; i < width; ++i) {
      squares += (in[i] - mean) * (in[i] - mean);
    }
    const float scale = 1 / std::sqrt(squares / width + 1e-5F);
#pragma omp simd
    for (long i = 0; i < width; ++i) {
      out[i] = (in[i] - mean) * scale * gain[i] + bias[i];
    }
  }
}

float dot(const auto* a, const auto* b, long count) {
  float total = 0;
#pragma omp simd reduction(+ : total)
  for (long i = 0; i < count; ++i) {
    total += a[i] * b[i];
  }
  return total;
}

void cosine_scores(auto corpus, auto query, auto score) {
  const long width = query.shape[0];
  const float query_squares = dot(query.data, query.data, width);
#pragma omp parallel for
  for (long row = 0; row < corpus.shape[0]; ++row) {
    const float* in = corpus.row(row);
    score[row] = dot(in, query.data, width) / std::sqrt(dot(in, in, width) * query_squares);
  }
}

void tpch_q6(auto day, auto discount, auto quantity, auto price, auto revenue) {
  double total = 0;
#pragma omp parallel for simd reduction(+ : total) firstprivate(day, discount, quantity, price)
  for (long i = 0; i < day.shape[0]; ++i) {
    const bool keep = (day[i] >= 8766) & (day[i] < 9131) & (discount[i] >= 0.05) &
                      (discount[i] <= 0.07) & (quantity[i] < 24);
    const double amount = price[i] * discount[i];
    total += keep ? amount : 0;
  }
  revenue[0] = total;
}

void logistic_loss(auto margin, auto y, auto loss) {
  double total = 0;
#pragma omp parallel for simd reduction(+ : total) firstprivate(margin, y)
  for (long i = 0; i < y.shape[0]; ++i) {
    const double m = margin[i];
    total += (m > 0 ? m : 0) - m * y[i] + log1p(exp(-std::abs(m)));
  }
  loss[0] = total / y.shape[0];
}

void standardize_columns(auto x, auto z) {
  constexpr int width = 30;
  const long rows = x.shape[0];
  // Sums of differences from the first row give the mean and the variance in one trip.
  double sums[width] = {};
  double squares[width] = {};
#pragma omp parallel for reduction(+ : sums, squares) firstprivate(x)
  for (long row = 0; row < rows; ++row) {
#pragma omp simd
    for (int i = 0; i < width; ++i) {
      const double difference = x[row * width + i] - x[i];
      sums[i] += difference;
      squares[i] += difference * difference;
    }
  }
  double means[width];
  double scales[width];
  for (int i = 0; i < width; ++i) {
    means[i] = x[i] + sums[i] / rows;
    scales[i] = 1 / std::sqrt((squares[i] - sums[i] * sums[i] / rows) / rows);
  }
#pragma omp parallel for firstprivate(x, z, means, scales)
  for (long row = 0; row < rows; ++row) {
#pragma omp simd
    for (int i = 0; i < width; ++i) {
      z[row * width + i] = (x[row * width + i] - means[i]) * scales[i];
    }
  }
}

void rgb_to_gray_u8(auto image, auto gray) {
  for_each_element(gray.shape[0] * gray.shape[1], [=](long i) {
    gray[i] = (77 * image[3 * i] + 150 * image[3 * i + 1] + 29 * image[3 * i + 2] + 128) >> 8;
  });
}

void transpose_add_2d(auto a, auto b, auto y) {
  constexpr long tile = 64;
  const long extent = a.shape[0];
#pragma omp parallel for firstprivate(a, b, y)
  for (long top = 0; top < extent; top += tile) {
    for (long left = 0; left < extent; left += tile) {
      const long right = std::min(left + tile, extent);
      for (long i = top; i < std::min(top + tile, extent); ++i) {
#pragma omp simd
        for (long j = left; j < right; ++j) {
          y[i * extent + j] = a[i * extent + j] + b[j * extent + i];
        }
      }
    }
  }
}

void kmeans_assign(auto points, auto centres, auto nearest) {
  constexpr int count = 32;
  constexpr int width = 8;
  double columns[width][count];
  for (int i = 0; i < count * width; ++i) {
    columns[i % width][i / width] = centres[i];
  }
#pragma omp parallel for firstprivate(columns)
  for (long point = 0; point < points.shape[0]; ++point) {
    const double* at = points.row(point);
    double distances[count];
#pragma omp simd
    for (int centre = 0; centre < count; ++centre) {
      double total = 0;
      for (int axis = 0; axis < width; ++axis) {
        total += (at[axis] - columns[axis][centre]) * (at[axis] - columns[axis][centre]);
      }
      distances[centre] = total;
    }
    nearest[point] = std::min_element(distances, distances + count) - distances;
  }
}

void nbody_acceleration(auto position, auto mass, auto acceleration) {
  const long count = mass.shape[0];
  std::vector<double> columns(3 * count);
  for (long i = 0; i < 3 * count; ++i) {
    columns[i % 3 * count + i / 3] = position[i];
  }
  const double* x = columns.data();
  const double* y = x + count;
  const double* z = y + count;
#pragma omp parallel for firstprivate(mass)
  for (long i = 0; i < count; ++i) {
    double ax = 0;
    double ay = 0;
    double az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (long j = 0; j < count; ++j) {
      const double dx = x[j] - x[i];
      const double dy = y[j] - y[i];
      const double dz = z[j] - z[i];
      const double square = dx * dx + dy * dy + dz * dz + 0.01;
      const double pull = mass[j] / (square * std::sqrt(square));
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    std::ranges::copy(std::initializer_list{ax, ay, az}, acceleration.row(i));
  }
}

/// One step of the heat equation on a square plane, into one that is two elements narrower.
void diffuse(const auto* below, const auto* plane, const auto* above, long width, auto* out) {
  for (long row = 1; row < width - 1; ++row) {
#pragma omp simd
    for (long column = 1; column < width - 1; ++column) {
      const long i = row * width + column;
      out[(row - 1) * (width - 2) + column - 1] =
          0.4 * plane[i] + 0.1 * (above[i] + below[i] + plane[i + width] + plane[i - width] +
                                  plane[i + 1] + plane[i - 1]);
    }
  }
}

void heat_3d_two_steps(auto u, auto w) {
  const long width = u.shape[1];
  const auto plane = [&](long number) { return u.data + number * width * width; };
#pragma omp parallel
  {
    // Each thread keeps the last three planes of the first step.
    const long area = (width - 2) * (width - 2);
    std::vector<double> ring(3 * area);
    const auto kept = [&](long number) { return ring.data() + number % 3 * area; };
    long next = 0;
#pragma omp for schedule(static)
    for (long k = 0; k < w.shape[0]; ++k) {
      for (next = std::max(next, k); next < k + 3; ++next) {
        diffuse(plane(next), plane(next + 1), plane(next + 2), width, kept(next));
      }
      diffuse(kept(k), kept(k + 1), kept(k + 2), width - 2, w.data + k * w.shape[1] * w.shape[2]);
    }
  }
}

void embedding_bag_mean(auto table, auto tokens, auto pooled) {
  constexpr int width = 64;
  const long length = tokens.shape[1];
#pragma omp parallel for
  for (long bag = 0; bag < tokens.shape[0]; ++bag) {
    float totals[width] = {};
    for (long token = 0; token < length; ++token) {
      const float* row = table.row(tokens.row(bag)[token]);
#pragma omp simd
      for (int i = 0; i < width; ++i) {
        totals[i] += row[i];
      }
    }
    std::ranges::transform(totals, pooled.row(bag), [&](float total) { return total / length; });
  }
}
