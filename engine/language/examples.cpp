#include "engine/language/examples.hpp"

#include <sstream>

#include "engine/language/library.hpp"

namespace frit::language {
namespace {

// Each line has names, a colon, and code in which $ stands for the name's last part. `prefix.*` is
// every name with that prefix. The first line that has a name is its example.

constexpr std::string_view shown_only = R"(
load: x = load("x.npy")
save: save("y.npy", arange(6) * 2)
load_stack: frames = load_stack("frame*.png")
savez savez_compressed: $("arrays.npz", x=arange(3), y=ones(2))
loadtxt: x = loadtxt("x.csv", delimiter=",", skiprows=1)
savetxt: savetxt("x.txt", eye(3), fmt="%.2f")
fromfile: x = fromfile("x.bin", int16)
ndarray.tofile: arange(6).tofile("x.bin")
archive.files: load("arrays.npz").files
archive.*: load("arrays.npz").$()
timeit: x = random.rand(1000, 1000); timeit(lambda: sum(exp(x)))
threads: threads(2)
help: help(mean)
)";

constexpr std::string_view run_when_shown = R"(
array asarray asfortranarray copy shape ndim size ravel transpose flip: $([[1, 2, 3], [4, 5, 6]])
fliplr flipud rot90 ascontiguousarray matrix_transpose: $([[1, 2, 3], [4, 5, 6]])
zeros_like ones_like tril triu diagonal trace: $([[1, 2], [3, 4]])
zeros ones indices: $((2, 3))
empty ndarray: $((2, 3)).shape
empty_like: $([1, 2]).shape
fromfunction: $(lambda i, j: 10 * i + j, (2, 3))
full: $((2, 3), 7)
full_like: $([1, 2], 7)
arange: $(2, 10, 3)
linspace logspace: $(0, 2, 5)
dtype finfo: $("float32")
iinfo: $(int16)
promote_types result_type can_cast: $(int16, float32)
isdtype: $(int16, "integral")
dtype.*: ones(3).dtype.$
ndarray.view: ones(2, float32).view(uint32)
reshape: $(arange(6), (2, 3))
ndarray.reshape: arange(6).reshape(2, -1)
ndarray.T ndarray.mT ndarray.dtype ndarray.itemsize ndarray.nbytes: arange(6).reshape(2, 3).$
ndarray.strides ndarray.device: arange(6).reshape(2, 3).$
ndarray.item: array([7]).item()
ndarray.fill ndarray.partition: x = array([3, 1, 2]); x.$(1); x
ndarray.sort: x = array([3, 1, 2]); x.sort(); x
ndarray.to_device: ones(2).to_device("cpu")
ndarray.*: arange(6).reshape(2, 3).$()
swapaxes moveaxis: $(ones((2, 3, 4)), 0, 2).shape
expand_dims: $([1, 2], 0)
squeeze: $([[1, 2]])
broadcast_to: $([1, 2, 3], (2, 3))
broadcast_shapes: $((2, 1), (3,))
concatenate stack hstack vstack dstack column_stack: $([[1, 2], [3, 4]])
unstack: $(eye(2))
split array_split hsplit: $(arange(6), 2)
vsplit dsplit: $(ones((2, 1, 2)), 2)
atleast_1d atleast_2d atleast_3d: $(7)
broadcast_arrays: $([1, 2], 7)
append meshgrid ix_ outer kron convolve correlate: $([1, 2, 3], [0, 1])
tile repeat pad roll sliding_window_view: $([1, 2, 3], 2)
diff gradient diag trapezoid: $([1, 4, 9])
eye identity tri tril_indices triu_indices: $(3)
cross dot vdot vecdot inner cov corrcoef paired_distances scipy.*: $([1, 2, 3], [4, 0, 6])
take: $([10, 20, 30], [2, 0])
take_along_axis: x = array([[3, 1], [2, 4]]); $(x, argsort(x), axis=1)
put: x = zeros(3); $(x, [0, 2], 7); x
put_along_axis: x = zeros((2, 2)); $(x, array([[1], [0]]), 7, axis=1); x
ufunc.at: x = zeros(3); add.at(x, [0, 0, 2], 1); x
ufunc.outer: multiply.outer([1, 2], [3, 4])
ufunc.*: maximum.$([1, 3, 2])
copyto: x = zeros(3); $(x, 7, where=array([True, False, True])); x
select: x = arange(4); $([x < 1, x > 2], [-1, 1])
compress: $([True, False, True], [1, 2, 3])
nonzero flatnonzero argwhere any all count_nonzero first_index: $(array([0, 5, 0, 7]) > 0)
last_index: $(array([0, 5, 0, 7]) > 0)
unravel_index: $(5, (2, 3))
searchsorted digitize isin: $([1, 3, 5], [3, 4])
interp: $(1.5, [1, 2], [10, 20])
histogram: $([1, 2, 2, 4], bins=3)
add subtract multiply divide floor_divide remainder fmod power float_power divmod: $([7, -3, 2], 2)
minimum maximum fmin fmax copysign nextafter: $([7, -3, 2], 2)
equal not_equal less less_equal greater greater_equal bitwise_and bitwise_or: $([1, 2, 3], 2)
bitwise_xor left_shift right_shift: $([1, 2, 3], 2)
arctan2 hypot logaddexp logaddexp2 xlogy make_complex polyval: $([3, 1], 4)
fma: $([1.0, 2.0], 3, 4)
negative positive abs fabs sign square reciprocal floor ceil trunc rint: $([-1.5, 0.25, 2.5])
signbit modf: $([-1.5, 0.25, 2.5])
isnan isinf isfinite isposinf isneginf nan_to_num: $([1, nan, inf, -inf])
logical_and logical_or logical_xor: $([True, True, False], [True, False, False])
logical_not invert: $([True, False])
sqrt cbrt exp exp2 expm1 log log2 log10 log1p arccosh gammaln bitwise_count: $([1, 4, 8])
sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh erf erfc expit logit: $([0.25, 0.5])
sinc: $([0.25, 0.5])
deg2rad: $([90, 180])
rad2deg: $([pi / 2, pi])
where: x = arange(4); $(x > 1, x, -1)
astype: $(array([1.7, -1.7]), int32)
clip: $([1, 5, 9], 2, 8)
round: $([1.234, 5.678], 1)
heaviside: $([-1, 0, 1], 0.5)
complex: $(1, 2)
real imag conj angle iscomplex isreal iscomplexobj isrealobj: $([1 + 2j, 3])
complex.conjugate float.conjugate int.conjugate: (1 + 2j).$()
complex.* float.* int.*: (1 + 2j).$
sum prod mean var std min max argmin argmax ptp median cumsum cumprod: $([[1, 5], [4, 2]], axis=0)
cumulative_sum cumulative_prod logsumexp softmax log_softmax: $([[1, 5], [4, 2]], axis=0)
nansum nanprod nanmean nanvar nanstd nanmin nanmax nanargmin nanargmax nanmedian: $([1, nan, 3])
nancumsum nancumprod describe: $([1, nan, 3])
average: $([1, 2], weights=[3, 1])
isclose allclose array_equal: $([0.1 + 0.2, 1], [0.3, 1])
cdist: $([[0, 0], [1, 1]], [[3, 4]])
pdist: $([[0, 0], [3, 4], [0, 1]])
linalg.*: linalg.$([[3, 0], [0, 4]])
entropy skew kurtosis bincount sort argsort unique unique_values unique_counts: $([3, 1, 3, 2])
unique_inverse unique_all: $([3, 1, 3, 2])
reduce scan: $(lambda a, b: a + b, arange(5), start=0)
recur: $(lambda level, x: 0.5 * level + x, ones(4), start=0.0)
lexsort: $([[2, 1, 0], [1, 1, 0]])
partition argpartition: $([9, 1, 5, 3], 1)
quantile nanquantile: $([1, 2, 3, 4], [0.25, 0.5])
percentile nanpercentile: $([1, 2, 3, 4], [25, 50])
matmul tensordot: $([[1, 2], [3, 4]], [[0, 1], [1, 0]])
einsum: $("ij,j->i", [[1, 2], [3, 4]], [1, 10])
erode dilate opening closing local_maxima: $(array([[0, 5, 5, 1, 0]]), ones((1, 3), bool))
max_pool avg_pool: $(arange(16.0).reshape(4, 4), 2)
connected_components: $(array([[1, 0, 1], [1, 0, 0]]))
non_max_suppression: $([[0, 0, 2, 2], [0, 0, 2, 3], [5, 5, 6, 6]], [0.7, 0.9, 0.8])
quantize: $([-1.0, 0.0, 0.5])
quantized dequantize: dequantize(quantized(array([2, -4], int8), 0.5))
quantized.shape: quantize([-1.0, 0.5]).shape
random.default_rng random.RandomState: random.$(0).random(3)
Generator.choice Generator.integers: random.default_rng(0).$(10, size=3)
Generator.permutation: random.default_rng(0).$(5)
Generator.shuffle: x = arange(5); random.default_rng(0).$(x); x
Generator.*: random.default_rng(0).$(size=3)
random.choice random.randint: random.$(10, size=3)
random.permutation random.rand random.randn: random.$(3)
random.shuffle: x = arange(5); random.$(x); x
random.seed: random.seed(0); random.rand(3)
random.*: random.$(size=3)
RandomState.choice RandomState.randint: random.RandomState(0).$(10, size=3)
RandomState.permutation RandomState.rand RandomState.randn: random.RandomState(0).$(3)
RandomState.seed: random.RandomState(0).$(3)
RandomState.shuffle: x = arange(5); random.RandomState(0).$(x); x
RandomState.*: random.RandomState(0).$(size=3)
eval: x = arange(3) * 2; eval(x); who()
who: x = arange(3) * 2; n = 5; who()
materialize: explain(sum(materialize(exp(arange(1000.0)))))
explain: x = arange(1000.0); explain(exp(x) / sum(exp(x)))
plot scatter: x = linspace(0, 6, 40); $(x, sin(x))
hist: hist([1, 2, 2, 3, 3, 3, 4], bins=3)
imshow: imshow(outer(arange(3), arange(8)))
list.append list.pop: items = [1, 2]; items.$(0); items
list.extend: items = [1, 2]; items.$([3, 4]); items
list.insert: items = [1, 2]; items.$(0, 7); items
list.reverse: items = [1, 2]; items.$(); items
list.copy: [1, 2].$()
dict: dict(zip("ab", [1, 2]), c=3)
dict.get dict.pop dict.setdefault: {"a": 1}.$("b", 0)
dict.update: d = {"a": 1}; d.update({"b": 2}); d
dict.*: {"a": 1, "b": 2}.$()
set_printoptions: $(precision=3, suppress=True); array([pi, 1e-9])
format: format(pi, "8.3f")
str.format: "{} is {:.2f}".format("pi", pi)
str.join: ", ".join(["a", "b"])
str.replace: "x.csv".replace(".csv", ".npy")
str.startswith str.endswith: "x.csv".$(".csv")
str.*: " a b ".$()
table: t = table(city=["Oslo", "Bergen"], price=[1.5, 2]); t[t["city"] == "Oslo"]
table.columns table.shape: table(a=[1, 2], b=[3, 4]).$
table.*: table(a=[1, 2], b=[3, 4]).$()
text.shape text.size: table(a=["b", "a", "b"])["a"].$
text.isin: table(a=["b", "a", "c"])["a"].isin(["a", "b"])
text.startswith text.endswith: table(a=["b", "a", "b"])["a"].$("b")
text.*: table(a=["b", "a", "b"])["a"].$()
from_dlpack: $(arange(3))
__array_namespace_info__: $().default_device()
Info.*: __array_namespace_info__().$()
print: print(f"pi is {pi:.3f}", arange(3))
len str repr list tuple sorted: $([3, 1, 2])
range: list(range(2, 10, 3))
slice: arange(6)[slice(1, 4)]
int float: $("42")
enumerate reversed: list($("ab"))
zip: list(zip("ab", [1, 2]))
math.pow math.fmod math.atan2 math.hypot math.copysign math.isclose math.gcd: math.$(6, 4)
math.factorial math.acosh: math.$(5)
math.prod: math.prod([2, 3])
math.*: math.$(0.5)
)";

bool lists(const std::string& names, std::string_view path) {
  std::istringstream words(names);
  for (std::string name; words >> name;) {
    if (name == path ||
        (name.ends_with('*') && path.starts_with(name.substr(0, name.size() - 1)))) {
      return true;
    }
  }
  return false;
}

std::optional<std::string> code_in(std::string_view table, std::string_view path) {
  const std::string_view name =
      path.starts_with("scipy.") ? path : path.substr(path.rfind('.') + 1);
  std::istringstream lines{std::string(table)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(": ");
    if (lists(line.substr(0, colon), path)) {
      std::string code = line.substr(colon + 2);
      if (const std::size_t place = code.find('$'); place != std::string::npos) {
        code.replace(place, 1, name);
      }
      return code;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Example> example_for(std::string_view path) {
  path = without_python_prefix(path);
  if (const std::optional<std::string> code = code_in(shown_only, path)) {
    return Example{*code, false};
  }
  const std::optional<std::string> code = code_in(run_when_shown, path);
  return code ? std::optional(Example{*code}) : std::nullopt;
}

}  // namespace frit::language
