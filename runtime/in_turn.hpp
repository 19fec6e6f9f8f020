#pragma once

#include <utility>

#include "runtime/small_blocks.hpp"

namespace frit::runtime {

/// Lets go of what `owner` holds. Destructors that come here meanwhile, with owners of the same
/// type, leave theirs to the loop below, so that a long chain is freed without recursion.
template <class Owner>
void release_in_turn(Owner owner) {
  static thread_local BlockVector<Owner>* backlog = nullptr;
  if (backlog != nullptr) {
    backlog->push_back(std::move(owner));
    return;
  }
  BlockVector<Owner> waiting;
  backlog = &waiting;
  for (owner = Owner(); !waiting.empty(); owner = Owner()) {
    owner = std::move(waiting.back());
    waiting.pop_back();
  }
  backlog = nullptr;
}

}  // namespace frit::runtime
