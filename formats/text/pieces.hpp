#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/text/piece.hpp"

namespace frit::formats {

/// All of a table's rows, in pieces that threads read side by side.
class Pieces {
public:
  Pieces(const Layout& layout, std::optional<std::int64_t> max_rows);

  /// Afterwards, each column is held alike in every piece, and its request says how.
  void read(std::span<ColumnRequest> requests);

  std::int64_t row_count() const { return first_rows_.back(); }
  bool any_part(std::size_t column, bool Piece::Part::* has);
  /// Turns a column of integers into reals, and says how it is held now.
  Holding widen(std::size_t column);
  /// Of a column that was requested as words. It can be asked for once.
  Words take_words(std::size_t column);
  /// Stores each column's numbers `stride` elements apart, unless its destination is null.
  void store(std::span<void* const> destinations, std::int64_t stride) const;

private:
  void read_each(std::span<const ColumnRequest> requests);
  Holding widest(std::size_t column);

  const Layout& layout_;
  std::int64_t max_rows_;
  std::vector<Piece> pieces_;
  std::vector<std::int64_t> first_rows_;  ///< of each piece, and then the count of all
};

}  // namespace frit::formats
