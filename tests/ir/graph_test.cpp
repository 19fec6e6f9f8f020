#include <doctest/doctest.h>

#include <algorithm>
#include <bit>

#include <frit/error.hpp>

#include "ir/interpret.hpp"
#include "ir/lower.hpp"
#include "ir/print.hpp"
#include "ir/simplify.hpp"
#include "ir/verify.hpp"

namespace frit::ir {
namespace {

constexpr Machine avx2{32, 16, 4, 16 << 20, 512 << 10};

/// Writes a float64 graph with one output, which is the last node.
struct Writer {
  Graph graph{.frame_size = Graph::output_slot(1)};

  NodeId add(Definition definition, std::vector<Access> operands) {
    Node& node = graph.nodes.emplace_back();
    static_cast<Definition&>(node) = std::move(definition);
    node.operands = std::move(operands);
    graph.outputs = {graph.size() - 1};
    return graph.size() - 1;
  }
  NodeId input() {
    const NodeId id = add({.primitive = Primitive::input}, {});
    graph.nodes[id].slot = graph.frame_size++;
    return id;
  }
  NodeId map(Op op, const Shape& shape, std::vector<Access> operands) {
    return add({.primitive = Primitive::map, .op = op, .shape = shape}, std::move(operands));
  }
  NodeId sum(const Shape& shape, int axes, Access operand) {
    return add({.primitive = Primitive::reduce,
                .reduced_axes = axes,
                .shape = shape,
                .reducer = fold_with(Op::add, float64)},
               {std::move(operand)});
  }
};

/// `x / sum(x, axis=1, keepdims=True)`
Graph normalized_rows(std::int64_t rows, std::int64_t columns) {
  Writer writer;
  const Access x{writer.input(), 0, {columns, 1}};
  const NodeId totals = writer.sum({rows, columns}, 1, x);
  writer.map(Op::divide, {rows, columns}, {x, {totals, 0, {1, 0}}});
  return writer.graph;
}

Graph negated(const Shape& shape, const Dims& strides, std::int64_t offset = 0) {
  Writer writer;
  writer.map(Op::negative, shape, {{writer.input(), offset, strides}});
  return writer.graph;
}

using Numbers = std::vector<double>;

Numbers interpreted(const Graph& graph, Numbers input) {
  Numbers output(graph.nodes[graph.outputs[0]].size());
  std::vector<std::uint64_t> frame(graph.frame_size);
  frame[Graph::output_slot(0)] = std::bit_cast<std::uint64_t>(output.data());
  frame[graph.nodes[0].slot] = std::bit_cast<std::uint64_t>(input.data());
  interpret(graph, frame);
  return output;
}

TEST_CASE("the verifier names the node that breaks a rule") {
  CHECK_NOTHROW(verify(normalized_rows(2, 3)));
  const auto refuses = [](const char* words, void (*damage)(std::vector<Node>&)) {
    Graph graph = normalized_rows(2, 3);
    damage(graph.nodes);
    CHECK_THROWS_WITH_AS(verify(graph), doctest::Contains(words), Error);
  };
  refuses("%0 has a slot outside", [](auto& nodes) { nodes[0].slot = 99; });
  refuses("%1 is empty", [](auto& nodes) { nodes[1].shape[0] = 0; });
  refuses("%1 has no reducer", [](auto& nodes) { nodes[1].reducer = nullptr; });
  refuses("%1 has the wrong number of reduced", [](auto& nodes) { nodes[1].reduced_axes = 3; });
  refuses("%1 mixes dtypes", [](auto& nodes) { nodes[0].dtype = float32; });
  refuses("%1 reads a node that does not", [](auto& nodes) { nodes[1].operands[0].node = 2; });
  refuses("%2 has the wrong dtype", [](auto& nodes) { nodes[2].dtype = int64; });
  refuses("%2 has the wrong number of operands", [](auto& nodes) { nodes[2].op = Op::exp; });
  refuses("%2 has strides of the wrong", [](auto& nodes) { nodes[2].operands[0].strides = {1}; });
  refuses("%2 reads outside", [](auto& nodes) { nodes[2].operands[1].offset = 1; });
  refuses("output %2", [](auto& nodes) { nodes.pop_back(); });
}

TEST_CASE("the printer gives a line to each node") {
  CHECK(to_string(normalized_rows(2, 3)) ==
        "%0: float64 = input\n"
        "%1: float64 = reduce<" +
            fold_with(Op::add, float64)->monoid->name +
            ", last 1>(%0) over (2, 3)\n"
            "%2: float64 = divide(%0, %1[0; 1, 0]) over (2, 3)\n"
            "return %2\n");
}

TEST_CASE("the interpreter follows offsets and strides") {
  const Numbers six{1, 2, 3, 4, 5, 6};
  CHECK(interpreted(negated({3, 2}, {1, 3}), six) == Numbers{-1, -4, -2, -5, -3, -6});
  CHECK(interpreted(negated({3}, {-2}, 5), six) == Numbers{-6, -4, -2});
  CHECK(interpreted(negated({2, 2}, {0, 1}, 1), six) == Numbers{-2, -3, -2, -3});
  CHECK(interpreted(normalized_rows(2, 2), {1, 3, 4, 4}) == Numbers{0.25, 0.75, 0.5, 0.5});
}

TEST_CASE("simplify merges the axes that memory allows") {
  const auto simple_shape = [](const Graph& graph) { return simplify(graph).nodes.back().shape; };
  CHECK(simple_shape(negated({2, 1, 3, 4}, {12, 99, 4, 1})) == Shape{24});
  CHECK(simple_shape(negated({2, 3, 4}, {13, 4, 1})) == Shape{2, 12});
  CHECK(simple_shape(negated({3, 2}, {1, 3})) == Shape{3, 2});
  CHECK(simple_shape(normalized_rows(2, 3)) == Shape{2, 3});
}

TEST_CASE("simplify sums a transpose in the order of memory") {
  Writer writer;
  writer.sum({3, 2}, 2, {writer.input(), 0, {1, 3}});
  const Graph simple = simplify(writer.graph);
  CHECK(simple.nodes.back().operands[0].strides == Dims{1});
  CHECK(interpreted(simple, {1, 2, 3, 4, 5, 6}) == Numbers{21});
}

TEST_CASE("simplify shares equal nodes, and only those") {
  for (const int second_offset : {0, 1}) {
    Writer writer;
    const NodeId x = writer.input();
    const NodeId first = writer.map(Op::sqrt, {2}, {{x, 0, {1}}});
    const NodeId second = writer.map(Op::sqrt, {2}, {{x, second_offset, {1}}});
    writer.map(Op::add, {2}, {{first, 0, {1}}, {second, 0, {1}}});
    const Graph simple = simplify(writer.graph);
    CHECK(simple.size() == 3 + second_offset);
    CHECK(interpreted(simple, {1, 4, 9}) == interpreted(writer.graph, {1, 4, 9}));
  }
}

TEST_CASE("unravel finds a point unless that takes a division") {
  Variables variables;
  const VariableId i = variables.find_or_add({.extent = 3});
  const VariableId j = variables.find_or_add({.extent = 4});
  const Point point{Affine::of(i), Affine::of(j)};

  CHECK(unravel(ravel(point, {4, 1}), {3, 4}, variables) == point);
  CHECK(unravel(ravel(point, {1, 3}), {4, 3}, variables) == Point{point[1], point[0]});
  CHECK(unravel(ravel(point, {10, -2}, 17), {5, 10}, variables) ==
        Point{{1, {{i, 1}}}, {7, {{j, -2}}}});
  CHECK_FALSE(unravel(ravel(point, {4, 1}), {4, 3}, variables));
  CHECK_FALSE(unravel(ravel(point, {4, 1}, 1), {4, 4}, variables));
}

TEST_CASE("lowering fuses a row's reduction with its use, on vectors") {
  const Graph graph = normalized_rows(1000, 512);
  const Program program = lower(graph, avx2);
  REQUIRE(program.launches.size() == 1);
  CHECK(program.temporaries.empty());
  CHECK(program.launches[0].is_worth_threads);
  CHECK(std::ranges::count_if(program.launches[0].nest.loops,
                              [](const Loop& loop) { return loop.paces[0].lanes == 4; }) >= 2);
  CHECK(to_string(program, graph, false).starts_with("1 kernel, 0 temporary buffers"));
}

TEST_CASE("lowering leaves large extents and offsets out of the code") {
  const Launch first = lower(negated({100'000}, {1}), avx2).launches[0];
  const Launch second = lower(negated({123'457}, {1}, 9), avx2).launches[0];
  CHECK(first.nest == second.nest);
  CHECK(first.arguments != second.arguments);
}

TEST_CASE("lowering splits a long reduction into tasks, and keeps a short one off threads") {
  const auto total_of = [](std::int64_t count) {
    Writer writer;
    writer.sum({count}, 1, {writer.input(), 0, {1}});
    return lower(writer.graph, avx2);
  };
  const Program large = total_of(10'000'000);
  CHECK(large.kernel_count() == 1);
  CHECK(large.launches[0].tasks > 8);
  CHECK(large.temporaries.at(0).reason == Reason::partial);
  CHECK_FALSE(total_of(100).launches[0].is_worth_threads);
}

TEST_CASE("lowering gives a buffer to a node that asks for one") {
  Graph graph = normalized_rows(1000, 512);
  graph.nodes[1].materialize = true;
  const Program program = lower(graph, avx2);
  CHECK(program.kernel_count() == 2);
  REQUIRE(program.temporaries.size() == 1);
  CHECK(program.temporaries[0].reason == Reason::requested);
  CHECK(program.temporaries[0].bytes() == 8000);
}

}  // namespace
}  // namespace frit::ir
