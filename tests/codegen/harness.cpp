#include "harness.hpp"

#include <fmt/core.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

#include <cmath>
#include <random>

#include "codegen/arithmetic.hpp"
#include "codegen/lanes.hpp"
#include "codegen/operations.hpp"
#include "ir/error.hpp"

namespace frit::codegen::testing {
namespace {

/// The dtype that an element has in memory.
DType stored(DType dtype) {
  return dtype == bool_ ? uint8 : dtype;
}

Scalar from_bits(DType dtype, std::uint64_t bits) {
  return Scalar::read(dtype, &bits);
}

Column float_edge_values(DType dtype) {
  const std::uint64_t infinite = Scalar(HUGE_VAL).cast(dtype).bits();
  const std::uint64_t least_normal = infinite & -infinite;
  const std::uint64_t one = Scalar(1).cast(dtype).bits();
  Column sizes;
  for (const std::uint64_t bits : {std::uint64_t{0}, std::uint64_t{1}, least_normal - 1,
                                   least_normal, one - 1, one + 1, infinite - 1, infinite}) {
    sizes.push_back(from_bits(dtype, bits));
  }
  for (const double size : {0x1p-25,
                            0x1.00000004p-25,
                            1e-4,
                            0.1,
                            0.5,
                            1.0,
                            0x1.00200004p0,
                            1.5,
                            2.0,
                            2.5,
                            3.0,
                            9.5,
                            88.5,
                            89.2,
                            127.5,
                            255.5,
                            710.0,
                            65504.,
                            65520.,
                            0x1p23,
                            0x1p31,
                            0x1p32,
                            0x1p52 - 0.5,
                            0x1p53,
                            0x1p63,
                            0x1p64,
                            1e300}) {
    sizes.push_back(Scalar(size).cast(dtype));
  }
  Column values{Scalar(std::nan("")).cast(dtype)};
  for (const Scalar size : sizes) {
    values.push_back(size);
    values.push_back(Scalar(-size.as<double>()).cast(dtype));
  }
  return values;
}

Column integer_edge_values(DType dtype) {
  const std::uint64_t top_bit = std::uint64_t{1} << (bit_width(dtype) - 1);
  Column values;
  for (const std::int64_t small : {0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 63, 64, 100, -1, -2, -7, -8}) {
    values.push_back(Scalar(small).cast(dtype));
  }
  for (const std::uint64_t large : {top_bit, top_bit / 2, top_bit >> 12, top_bit >> 13}) {
    for (const std::uint64_t bits : {large - 1, large, large + 1, -large}) {
      values.push_back(from_bits(dtype, bits));
    }
  }
  return values;
}

/// Half are any bits at all; the others have a size that is spread evenly over its logarithm.
Scalar random_value(DType dtype, std::mt19937_64& random) {
  if (dtype == bool_) {
    return random() % 2 == 0;
  }
  if (random() % 2 == 0) {
    return from_bits(dtype, random());
  }
  const auto integer = static_cast<std::int64_t>(random());
  const int shift = static_cast<int>(random() % 64);
  return is_float(dtype) ? Scalar(std::ldexp(integer, -shift - 10)).cast(dtype)
                         : Scalar(integer >> shift).cast(dtype);
}

}  // namespace

std::unique_ptr<llvm::Module> build_loop(llvm::LLVMContext& context, const Call& call,
                                         const Target& target, Width width) {
  auto module = make_module(context, target);
  Builder builder(*module, target);
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Function* function = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {pointer, builder.getInt64Ty()}, false),
      llvm::Function::ExternalLinkage, "kernel", *module);
  llvm::BasicBlock* entry = llvm::BasicBlock::Create(context, "entry", function);
  builder.SetInsertPoint(entry);
  std::vector<llvm::Value*> columns;
  for (unsigned i = 0; i <= call.inputs.size(); ++i) {
    llvm::Value* slot = builder.CreateConstGEP1_32(pointer, function->getArg(0), i);
    columns.push_back(builder.CreateLoad(pointer, slot));
  }
  llvm::BasicBlock* loop = builder.block("loop");
  builder.CreateBr(loop);

  builder.SetInsertPoint(loop);
  const Value index = start_phi(builder.constant(std::int64_t{0}), entry);
  const auto address = [&](llvm::Value* column, DType dtype, int part) {
    llvm::Value* first = builder.CreateGEP(builder.type(dtype), column, index.parts);
    return builder.CreateConstGEP1_32(builder.type(dtype), first, part * width.lanes);
  };
  std::vector<Value> operands;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    Value loaded{&builder, stored(call.inputs[i]), {}};
    for (int part = 0; part < width.parts; ++part) {
      loaded.parts.push_back(builder.CreateAlignedLoad(builder.type(loaded.dtype, width.lanes),
                                                       address(columns[i], loaded.dtype, part),
                                                       llvm::Align(1)));
    }
    operands.push_back(call.inputs[i] == bool_ ? loaded != 0 : loaded);
  }
  if (call.constant) {
    operands.push_back(builder.constant(*call.constant, width));
  }
  const Value computed = emit_operation(call.op, call.result, operands);
  if (computed.dtype != call.result || computed.width() != width) {
    fail("{} gave the wrong dtype or width", info(call.op).name);
  }
  const Value result = convert(computed, stored(call.result));
  for (int part = 0; part < width.parts; ++part) {
    builder.CreateAlignedStore(result.parts[part], address(columns.back(), result.dtype, part),
                               llvm::Align(1));
  }
  const Value next = index + width.elements();
  add_incoming(index, next, builder.GetInsertBlock());
  llvm::BasicBlock* done = builder.block("done");
  builder.CreateCondBr(builder.CreateICmpSLT(next.parts.front(), function->getArg(1)), loop, done);
  builder.SetInsertPoint(done);
  builder.CreateRetVoid();

  if (llvm::verifyModule(*module, &llvm::errs())) {
    fail("{} gave invalid LLVM IR", info(call.op).name);
  }
  return module;
}

Column run(const Call& call, const Target& target, Width width, const std::vector<Column>& inputs) {
  const std::size_t rows = inputs.front().size();
  const std::size_t padded = llvm::alignTo(rows, width.elements());
  std::vector<std::vector<char>> memory;
  for (const Column& input : inputs) {
    const int bytes = itemsize(input.front().dtype());
    char* first = memory.emplace_back(padded * bytes).data();
    for (std::size_t row = 0; row < rows; ++row) {
      input[row].write(first + row * bytes);
    }
  }
  const char* output = memory.emplace_back(padded * itemsize(call.result)).data();
  std::vector<void*> columns(memory.size());
  llvm::transform(memory, columns.begin(), [](auto& bytes) { return bytes.data(); });

  llvm::LLVMContext context;
  const auto code = link(*build_loop(context, call, target, width), target);
  reinterpret_cast<void (*)(void**, std::size_t)>(code->address("kernel"))(columns.data(), padded);

  Column results;
  for (std::size_t row = 0; row < rows; ++row) {
    results.push_back(Scalar::read(call.result, output + row * itemsize(call.result)));
  }
  return results;
}

std::vector<Scalar> operands_at(const Call& call, const std::vector<Column>& inputs,
                                std::size_t row) {
  std::vector<Scalar> operands(inputs.size());
  llvm::transform(inputs, operands.begin(), [&](const Column& input) { return input[row]; });
  if (call.constant) {
    operands.push_back(*call.constant);
  }
  return operands;
}

std::string describe(const Call& call, const std::vector<Scalar>& operands, const Target& target,
                     Width width) {
  std::string list;
  for (const Scalar operand : operands) {
    list +=
        fmt::format("{}{} {}", list.empty() ? "" : ", ", name(operand.dtype()), to_string(operand));
  }
  return fmt::format("{}({}) on {}, {} x {} lanes", info(call.op).name, list, target.cpu,
                     width.parts, width.lanes);
}

const std::vector<Target>& runnable_targets() {
  static const std::vector<Target> targets = [] {
    std::vector<Target> found{Target::host()};
    if (found.front().extension == Extension::neon) {
      return found;
    }
    for (const char* cpu : {"x86-64-v3", "x86-64-v2", "x86-64"}) {
      const Target target = Target::named(cpu);
      if (target.extension != found.front().extension && target.missing_feature().empty()) {
        found.push_back(target);
      }
    }
    return found;
  }();
  return targets;
}

std::vector<Width> widths_for(DType dtype, const Target& target) {
  const int lanes = target.vector_bytes / itemsize(dtype);
  return {{1, 1}, {lanes / 2, 3}, {lanes, 1}, {lanes, 2}, {2 * lanes, 1}};
}

Column edge_values(DType dtype) {
  if (dtype == bool_) {
    return {false, true};
  }
  return is_float(dtype) ? float_edge_values(dtype) : integer_edge_values(dtype);
}

std::vector<Column> sample_inputs(const std::vector<DType>& dtypes, int random_rows) {
  std::vector<Column> edges(dtypes.size());
  llvm::transform(dtypes, edges.begin(), edge_values);
  std::size_t combinations = 1;
  for (const Column& values : edges) {
    combinations *= values.size();
  }
  std::vector<Column> inputs(dtypes.size());
  const std::size_t step = combinations > 10000 ? 97 : 1;
  for (std::size_t combination = 0; combination < combinations; combination += step) {
    std::size_t digits = combination;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      inputs[i].push_back(edges[i][digits % edges[i].size()]);
      digits /= edges[i].size();
    }
  }
  std::mt19937_64 random(1);
  for (int row = 0; row < random_rows; ++row) {
    for (std::size_t i = 0; i < dtypes.size(); ++i) {
      inputs[i].push_back(random_value(dtypes[i], random));
    }
  }
  return inputs;
}

bool is_nan(Scalar value) {
  return is_float(value.dtype()) && std::isnan(value.as<double>());
}

bool identical(Scalar a, Scalar b) {
  return a == b || (a.dtype() == b.dtype() && is_nan(a) && is_nan(b));
}

}  // namespace frit::codegen::testing
