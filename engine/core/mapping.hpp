#pragma once

#include <cstddef>
#include <memory>

namespace frit::engine {

/// From this size on, a file is mapped. Below it, a copy on huge pages is quick, and safe from
/// what other programs do to the file.
inline constexpr std::size_t least_mapped_file_bytes = std::size_t{64} << 20;

/// A file's pages, privately: a write changes a copy of the page. They are read-only until
/// `allow_writes`, because the system counts pages that could be copied as memory in use.
std::shared_ptr<const void> map_for_reading(int descriptor, std::size_t bytes);

/// Makes writable the mapped file that holds the address, if one does.
void allow_writes(const void* address);

/// A file's pages, shared: a write goes to the file.
std::shared_ptr<void> map_for_writing(int descriptor, std::size_t offset, std::size_t bytes);

}  // namespace frit::engine
