#include <array>

#include <frit/complex.hpp>
#include <frit/elementwise.hpp>

#include "engine/language/library.hpp"
#include "engine/language/values/complex_numbers.hpp"
#include "engine/language/values/numbers.hpp"

namespace frit::language {
namespace {

Complex complex_of(const Value& value) {
  const std::optional<Complex> number = complex_number(as_python_number(value));
  if (!number) {
    refuse_type(value, "a number");
  }
  return *number;
}

// A real argument adds nothing to the other part, not even a zero, which would lose a sign.
Complex construct(const Value& real, const Value& imaginary) {
  const Complex a = complex_of(real);
  if (imaginary.is<None>()) {
    return a;
  }
  const Complex b = complex_of(imaginary);
  return {a.real - b.imaginary, a.imaginary == 0 ? b.real : a.imaginary + b.real};
}

// Of a Python number, these two give a Python number.
Value real_part(Value z) {
  if (const Complex* number = z.get<Complex>()) {
    return number->real;
  }
  return is_number(z) ? number_unary(Op::positive, z) : real(to<Tensor>(std::move(z)));
}

Value imaginary_part(Value z) {
  if (const Complex* number = z.get<Complex>()) {
    return number->imaginary;
  }
  if (is_number(z)) {
    return z.is<double>() ? Value(0.0) : Value(0);
  }
  return imag(to<Tensor>(std::move(z)));
}

Value conjugate_number(const Value& z) {
  const Complex* number = z.get<Complex>();
  return number != nullptr ? Complex{number->real, -number->imaginary} : real_part(z);
}

Tensor conjugate_array(Tensor z) {
  return is_complex(z.dtype()) ? conj(std::move(z)) : std::move(z);
}

}  // namespace

void add_complex(Library& library) {
  using enum Role;
  library.add({
      {"builtins.complex", "real=0, imag=None", "a Python complex; as a dtype, complex128",
       construct},
      {"real", "val", "a view of the real parts", real_part, also_attribute},
      {"imag", "val", "a view of the imaginary parts", imaginary_part, also_attribute},
      {"conj", "x", "the complex conjugate", conj},
      {"ndarray.conj", "a", "the complex conjugate; a real array itself", conjugate_array},
      {"angle", "z, deg=False", "the angle from the positive real axis", angle},
      {"make_complex", "real, imag", "real + imag * 1j, exact even for infinities", make_complex},
      {"iscomplex", "x", "whether the imaginary part is non-zero",
       [](Tensor x) { return imag(std::move(x)) != 0; }},
      {"isreal", "x", "whether the imaginary part is zero",
       [](Tensor x) { return imag(std::move(x)) == 0; }},
      {"iscomplexobj", "x", "whether the dtype is complex",
       [](Tensor x) { return is_complex(x.dtype()); }},
      {"isrealobj", "x", "whether the dtype is not complex",
       [](Tensor x) { return !is_complex(x.dtype()); }},
  });
  library.add_alias("conjugate", "conj");
  library.add_alias("ndarray.conjugate", "ndarray.conj");
  for (const std::string type : {"complex", "float", "int"}) {
    const std::array names{type + ".real", type + ".imag", type + ".conjugate"};
    library.add({
        {names[0], "x", "the real part", real_part, attribute},
        {names[1], "x", "the imaginary part", imaginary_part, attribute},
        {names[2], "x", "the complex conjugate", conjugate_number},
    });
  }
}

}  // namespace frit::language
