#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

// Files as memory. Another program may change a file while it is mapped: that must end as an error,
// and neither as other answers nor as the signal that a page past the file's end raises.
namespace frit::engine {

/// From this size on, a file is mapped. Below it, a copy on huge pages is quick.
inline constexpr std::size_t least_mapped_file_bytes = std::size_t{64} << 20;

/// A file's pages, privately: a write changes a copy of the page. They are read-only until
/// `allow_writes`, because the system counts pages that could be copied as memory in use.
/// `path` is where the file is looked at, to see whether it has changed.
std::shared_ptr<const void> map_for_reading(int descriptor, std::size_t bytes,
                                            const std::string& path);

/// A file's pages, shared: a write goes to the file.
std::shared_ptr<void> map_for_writing(int descriptor, std::size_t offset, std::size_t bytes);

/// How many are mapped for reading. While there are none, the functions below need not be called.
inline constinit std::atomic<int> mapped_files = 0;

/// Makes writable the mapped file that holds the address, if one does.
void allow_writes(const void* address);

/// Throws if the address lies in a mapped file that has changed since it was mapped.
void require_unchanged(const void* address);

}  // namespace frit::engine
