#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

#include <frit/frit.hpp>

// Files that NumPy itself writes and reads are in files/test_arrays.py.
namespace frit {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

// Gives a test a folder of its own, and the path of a file in it.
class Folder {
public:
  Folder() {
    REQUIRE(mkdtemp(folder.data()) != nullptr);
    path = folder + "/x.npy";
  }
  Folder(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  std::ptrdiff_t file_count() const { return std::distance(fs::directory_iterator(folder), {}); }

  Tensor load_bytes(const std::string& bytes) const {
    std::ofstream(path, std::ios::binary) << bytes;
    return load(path);
  }

  // Why a file of these bytes is refused.
  std::string refusal(const std::string& bytes) const {
    try {
      load_bytes(bytes);
    } catch (const Error& error) {
      return std::string(error.what()).substr(("cannot load '" + path + "': ").size());
    }
    return "";
  }

  std::string folder = fs::temp_directory_path() / "frit-XXXXXX";
  std::string path;
};

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string header_of(const std::string& code, const std::string& shape) {
  return "{'descr': '" + code + "', 'fortran_order': False, 'shape': " + shape + "}";
}

TEST_CASE_FIXTURE(Folder, "views and pending tensors are saved by their values") {
  const Tensor x = reshape(arange(6), {2, 3});
  for (const Tensor& saved : {x * 2, transpose(x), x(all, slice(_, _, -2)), sum(x)}) {
    save(path, saved);
    CHECK(load(path).shape() == saved.shape());
    CHECK(load(path).to_vector<int>() == saved.to_vector<int>());
  }
  CHECK(file_count() == 1);
}

TEST_CASE_FIXTURE(Folder, "a header may be spelled as other writers spell it") {
  const std::string header = R"({"shape":(2L,),"fortran_order":False,"descr":">i2"})";
  CHECK(load_bytes(npy(header, "\1\2\0\3"s)).to_vector<int>() == std::vector{258, 3});
}

TEST_CASE_FIXTURE(Folder, "any non-zero byte is true") {
  CHECK(sum(load_bytes(npy(header_of("|b1", "(3,)"), "\0\2\xff"s))).item<int>() == 2);
}

TEST_CASE_FIXTURE(Folder, "a file cut short anywhere is refused") {
  const std::string whole = npy(header_of("<i2", "(2,)"), "abcd");
  CHECK(refusal(whole).empty());
  for (std::size_t length = 0; length < whole.size(); ++length) {
    CHECK(refusal(whole.substr(0, length))
              .starts_with(length < 6 ? "it is not a .npy file" : "the file is truncated"));
  }
}

TEST_CASE_FIXTURE(Folder, "a header is not believed beyond the length of the file") {
  for (const char* shape : {"(1000000000000,)", "(4294967296, 4294967296)"}) {
    CHECK(refusal(npy(header_of("<f8", shape), "abcdefgh")).starts_with("the file is truncated"));
  }
  CHECK(refusal("\x93NUMPY\2\0\xff\xff\xff\xff"s).starts_with("its header is malformed"));
}

TEST_CASE_FIXTURE(Folder, "a malformed header is refused") {
  for (const std::string& header :
       {header_of("<f8", "(-1,)"), header_of("<f8", "(1.5,)"), header_of("<f8", "(1 1)"),
        header_of("<f8", "(99999999999999999999,)"), header_of("<f8", "(1,), 'shape': (1,)"),
        header_of("<f8", "(1,)") + "x", "{'descr': '<f8'}"s, "{'descr"s, ""s}) {
    CHECK_MESSAGE(refusal(npy(header, "abcdefgh")) == "its header is malformed", header);
  }
  CHECK(refusal("\x93NUMPY\4\0\0\0"s).starts_with("it is of version 4.0"));
}

TEST_CASE_FIXTURE(Folder, "a path that cannot be used is an error") {
  CHECK_THROWS_WITH(load(path), ("cannot load '" + path + "': No such file or directory").c_str());
  CHECK_THROWS_AS(save(folder + "/absent/x.npy", ones(1)), Error);
  CHECK_THROWS_AS(save(folder + "/x.unknown", ones(1)), Error);
  fs::create_directory(path);
  CHECK_THROWS_AS(load(path), Error);
  CHECK_THROWS_AS(save(path, ones(1)), Error);
  CHECK(file_count() == 1);
}

TEST_CASE_FIXTURE(Folder, "a save whose tensor fails to evaluate leaves the old file") {
  save(path, arange(3));
  const Tensor faulty = power(arange(3), arange(3) - 1);
  CHECK_THROWS_AS(save(path, faulty), Error);
  CHECK(load(path).to_vector<int>() == std::vector{0, 1, 2});
  CHECK(file_count() == 1);
}

TEST_CASE_FIXTURE(Folder, "saving over a file keeps its permissions and the links to it") {
  constexpr fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  save(path, arange(3));
  fs::permissions(path, private_file);
  fs::create_symlink(path, folder + "/link.npy");

  save(folder + "/link.npy", load(path) + 1);
  CHECK(load(path).to_vector<int>() == std::vector{1, 2, 3});
  CHECK(fs::status(path).permissions() == private_file);
}

}  // namespace
}  // namespace frit
