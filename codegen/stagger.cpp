#include "codegen/stagger.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/IR/Instructions.h>

#include <algorithm>
#include <map>
#include <vector>

namespace frit::codegen {
namespace {

constexpr int steps_behind = 3;
constexpr int shortest_chain = 8;

struct Entry {
  llvm::Instruction* instruction = nullptr;
  llvm::SmallVector<int, 3> operands;  // those in the same block
  int time = 0;
};

std::vector<Entry> entries_of(llvm::BasicBlock& block) {
  std::vector<Entry> entries;
  llvm::DenseMap<const llvm::Value*, int> positions;
  for (auto next = block.getFirstNonPHIIt(); !next->isTerminator(); ++next) {
    Entry entry{.instruction = &*next, .time = static_cast<int>(entries.size())};
    for (const llvm::Value* operand : next->operand_values()) {
      if (const auto found = positions.find(operand); found != positions.end()) {
        entry.operands.push_back(found->second);
      }
    }
    positions[entry.instruction] = entry.time;
    entries.push_back(std::move(entry));
  }
  return entries;
}

/// The positions of the instructions that vectors link. Masks link nothing, since a test for rare
/// cases gathers those of every part.
std::vector<std::vector<int>> chains_of(const std::vector<Entry>& entries) {
  llvm::IntEqClasses linked(entries.size());
  for (int position = 0; position < std::ssize(entries); ++position) {
    for (const int operand : entries[position].operands) {
      const llvm::Type* type = entries[operand].instruction->getType();
      if (type->isVectorTy() && !type->isIntOrIntVectorTy(1)) {
        linked.join(position, operand);
      }
    }
  }
  linked.compress();
  std::vector<std::vector<int>> chains(linked.getNumClasses());
  for (int position = 0; position < std::ssize(entries); ++position) {
    chains[linked[position]].push_back(position);
  }
  return chains;
}

/// Takes long chains of one length for the parts of one value. Returns whether there are any.
bool delay_later_parts(std::vector<Entry>& entries) {
  std::map<std::size_t, std::vector<std::vector<int>>> by_length;
  for (std::vector<int>& chain : chains_of(entries)) {
    if (std::ssize(chain) >= shortest_chain) {
      by_length[chain.size()].push_back(std::move(chain));
    }
  }
  for (const auto& [length, parts] : by_length) {
    const int count = static_cast<int>(parts.size());
    for (int part = 0; part < count; ++part) {
      for (const int position : parts[part]) {
        entries[position].time += part * count * steps_behind;
      }
    }
  }
  return !by_length.empty();
}

/// Nothing may pass its operands, and no access to memory may pass a write or be passed by one.
void keep_dependences(std::vector<Entry>& entries) {
  int last_write = 0;
  int last_access = 0;
  for (auto& [instruction, operands, time] : entries) {
    for (const int operand : operands) {
      time = std::max(time, entries[operand].time);
    }
    if (instruction->mayHaveSideEffects()) {
      last_write = last_access = time = std::max(time, last_access);
    } else if (instruction->mayReadFromMemory()) {
      time = std::max(time, last_write);
      last_access = std::max(last_access, time);
    }
  }
}

}  // namespace

void stagger(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    std::vector<Entry> entries = entries_of(block);
    if (!delay_later_parts(entries)) {
      continue;
    }
    keep_dependences(entries);
    std::ranges::stable_sort(entries, {}, &Entry::time);
    for (const Entry& entry : entries) {
      entry.instruction->moveBefore(block, block.getTerminator()->getIterator());
    }
  }
}

}  // namespace frit::codegen
