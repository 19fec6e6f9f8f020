"""Elementwise programs as an expert writes them in Eigen: arrays in L1 blocks, under OpenMP."""

import ast

from racing.problem import Problem

from peers import Entry, Unsuited
from peers.native import c_type, enter_source, macro_version

CALLS = {
    **{name: name + "({})" for name in ("sqrt", "exp", "log", "sin", "cos", "tanh", "erf", "abs")},
    "arctan2": "({}).binaryExpr({}, [](T y, T x) {{ return std::atan2(y, x); }})",
    "deg2rad": "({} * T(0.017453292519943295))",
}
SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


def version() -> str:
    return macro_version(
        "Eigen/Core", "EIGEN_WORLD_VERSION EIGEN_MAJOR_VERSION EIGEN_MINOR_VERSION"
    )


def to_cpp(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return f"{name}_"
        case ast.Constant(value):
            return f"T({value!r})"
        case ast.UnaryOp(ast.USub(), operand):
            return f"(-{to_cpp(operand)})"
        case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
            return f"({to_cpp(left)}).square()"
        case ast.BinOp(left, ast.Pow(), right):
            return f"pow({to_cpp(left)}, {to_cpp(right)})"
        case ast.BinOp(left, sign, right) if type(sign) in SIGNS:
            return f"({to_cpp(left)} {SIGNS[type(sign)]} {to_cpp(right)})"
        case ast.Call(ast.Name(name), operands) if name in CALLS:
            return CALLS[name].format(*map(to_cpp, operands))
    raise Unsuited


def enter(problem: Problem) -> Entry:
    workload = problem.workload
    names = [*workload.inputs, *workload.outputs]
    forms = {(array.dtype, array.shape) for array in map(problem.mapped, names)}
    dtype, shape = forms.pop()
    if forms or len(shape) != 1 or dtype.kind != "f":
        raise Unsuited
    lines = [
        f"Map<Chunk> {name}_(static_cast<T*>(data[{position}]) + start, count);"
        for position, name in enumerate(names)
    ]
    for name, text in (statement.split(" = ", 1) for statement in workload.body):
        value = to_cpp(ast.parse(text, mode="eval").body)
        lines.append(f"{'' if name in names else 'Chunk '}{name}_ = {value};")
    source = f"""
        #include <unsupported/Eigen/SpecialFunctions>
        using namespace Eigen;
        using T = {c_type(dtype.name)};
        using Chunk = Array<T, Dynamic, 1, 0, 512, 1>;
        extern "C" void run(void** data, const long** shapes) {{
          #pragma omp parallel for
          for (long start = 0; start < shapes[0][0]; start += 512) {{
            const long count = std::min(512L, shapes[0][0] - start);
            {" ".join(lines)}
          }}
        }}"""
    return enter_source(problem, source)
