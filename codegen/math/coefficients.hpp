// Written by tools/fit_math.py: change that and run it, instead of editing this file.

#pragma once

#include "codegen/math/polynomial.hpp"

// clang-format off
namespace frit::codegen::math {

/// ln 2 as two terms. The first is short, so that its product with an exponent is exact.
inline constexpr Numbers ln2_terms{
    .for_float32 = {0x1.62e4p-1, 0x1.7f7d1cp-20},
    .for_float64 = {0x1.62e42fefa3p-1, 0x1.3de6af278ece6p-42},
};

/// log10(2), split likewise.
inline constexpr Numbers log10_of_2_terms{
    .for_float32 = {0x1.344p-2, 0x1.3509f8p-18},
    .for_float64 = {0x1.34413509f6p-2, 0x1.9fef311f12b36p-42},
};

/// log10(e) as two terms.
inline constexpr Numbers log10_of_e_terms{
    .for_float32 = {0x1.bcb7b2p-2, -0x1.5b235ep-27},
    .for_float64 = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57},
};

/// Pi as three terms, for use with FMA.
inline constexpr Numbers pi_terms{
    .for_float32 = {0x1.921fb6p+1, -0x1.777a5cp-24, -0x1.ee59dap-49},
    .for_float64 = {0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53, -0x1.f1976b7ed8fbcp-109},
};

/// Pi as four terms. The first three are short, so that products are exact without FMA.
inline constexpr Numbers short_pi_terms{
    .for_float32 = {0x1.922p+1, -0x1.2aep-17, -0x1.deap-30, 0x1.184698p-43},
    .for_float64 = {0x1.921fb548p+1, -0x1.de973dc8p-30, -0x1.9d9cceb8p-61, -0x1.1fc8f8cbb5bf7p-92},
};

/// 1/12 as two terms.
inline constexpr Numbers twelfth_terms{
    .for_float32 = {0x1.555556p-4, -0x1.555556p-29},
    .for_float64 = {0x1.5555555555555p-4, 0x1.5555555555555p-58},
};

/// exp(r) = 1 + r P(r) for |r| <= ln(2) / 2.
inline constexpr Numbers exp_polynomial{
    // The relative error is 2^-27.6.
    .for_float32 = {0x1p+0, 0x1.fffff4p-2, 0x1.55547cp-3, 0x1.555e2p-5, 0x1.1248c2p-7,
        0x1.66dfaap-10},
    // The relative error is 2^-57.4.
    .for_float64 = {0x1p+0, 0x1.000000000000ep-1, 0x1.555555555550bp-3, 0x1.555555554f20ap-5,
        0x1.1111111122faap-7, 0x1.6c16c188bca3bp-10, 0x1.a01a014769bp-13, 0x1.a0198e2c01514p-16,
        0x1.71dedc3c80d85p-19, 0x1.28b81c679e78p-22, 0x1.ae009b0ed4e02p-26},
};

/// 2 to the power i / n, for each of the table's n entries.
inline constexpr Numbers exp_table{
    .for_float32 = {0x1p+0, 0x1.059b0ep+0, 0x1.0b5586p+0, 0x1.11301ep+0, 0x1.172b84p+0,
        0x1.1d4874p+0, 0x1.2387a6p+0, 0x1.29e9ep+0, 0x1.306fep+0, 0x1.371a74p+0, 0x1.3dea64p+0,
        0x1.44e086p+0, 0x1.4bfdaep+0, 0x1.5342b6p+0, 0x1.5ab07ep+0, 0x1.6247ecp+0, 0x1.6a09e6p+0,
        0x1.71f75ep+0, 0x1.7a1148p+0, 0x1.82589ap+0, 0x1.8ace54p+0, 0x1.93737cp+0, 0x1.9c4918p+0,
        0x1.a5503cp+0, 0x1.ae89fap+0, 0x1.b7f77p+0, 0x1.c199bep+0, 0x1.cb720ep+0, 0x1.d5818ep+0,
        0x1.dfc974p+0, 0x1.ea4afap+0, 0x1.f50766p+0},
    .for_float64 = {0x1p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0, 0x1.2387a6e756238p+0,
        0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0, 0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0,
        0x1.6a09e667f3bcdp+0, 0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0, 0x1.9c49182a3f09p+0,
        0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0, 0x1.d5818dcfba487p+0, 0x1.ea4afa2a490dap+0},
};

/// What rounding took from each entry of that table.
inline constexpr Numbers exp_table_errors{
    .for_float32 = {0x0p+0, -0x1.9d4f52p-25, 0x1.9f3122p-25, -0x1.fdb496p-25, -0x1.c15742p-27,
        -0x1.d2e8cap-25, 0x1.ceac48p-25, -0x1.5c0424p-25, 0x1.4636e2p-25, -0x1.18aac6p-25,
        0x1.824684p-25, 0x1.8624b4p-30, -0x1.593abcp-25, -0x1.2c561p-25, -0x1.5bd5ecp-27,
        -0x1.f8b55p-25, 0x1.9fcef4p-26, 0x1.1d8beep-25, -0x1.829fdp-25, -0x1.accc7cp-26,
        0x1.15506ep-27, -0x1.e64744p-25, 0x1.51f848p-27, -0x1.b83b54p-25, -0x1.a94b14p-26,
        -0x1.a09438p-25, -0x1.3d56b2p-27, -0x1.8837ccp-27, -0x1.822dbcp-27, -0x1.908c94p-25,
        0x1.52486cp-27, -0x1.246ebp-26},
    .for_float64 = {0x0p+0, 0x1.8a62e4adc610bp-54, -0x1.19041b9d78a76p-55, 0x1.9b07eb6c70573p-54,
        0x1.6f46ad23182e4p-55, 0x1.ada0911f09ebcp-55, 0x1.d4397afec42e2p-56, 0x1.6324c054647adp-54,
        -0x1.bdd3413b26456p-54, -0x1.41577ee04992fp-55, 0x1.6e9f156864b27p-54,
        0x1.c7c46b071f2bep-56, 0x1.7a1cd345dcc81p-54, 0x1.11065895048ddp-55, 0x1.2ed02d75b3707p-55,
        -0x1.e9c23179c2893p-54},
};

/// exp(r) = 1 + r + r^2 P(r) for |r| <= ln(2) / 2n.
inline constexpr Numbers precise_exp_table_polynomial{
    // The relative error is 2^-26.0.
    .for_float32 = {0x1.000088p-1, 0x1.5555a2p-3},
    // The relative error is 2^-59.4.
    .for_float64 = {0x1.0000000000003p-1, 0x1.5555555555549p-3, 0x1.5555555492402p-5,
        0x1.11111111f7d48p-7, 0x1.6c183cea612a2p-10, 0x1.a019b06eebbd8p-13},
};

/// exp(r) = 1 + r P(r) for |r| <= ln(2) / 2n.
inline constexpr Numbers exp_table_polynomial{
    // The relative error is 2^-24.1.
    .for_float32 = {0x1.0001p+0, 0x1.00002cp-1},
    // The relative error is 2^-56.8.
    .for_float64 = {0x1.000000000000bp+0, 0x1.fffffffffffcp-2, 0x1.55555553ee298p-3,
        0x1.555555580dd05p-5, 0x1.11127b5f07a7cp-7, 0x1.6c15bf4307cf7p-10},
};

/// expm1(r) = r + r^2 P(r) for |r| <= ln(2) / 2.
inline constexpr Numbers expm1_polynomial{
    // The relative error is 2^-26.1.
    .for_float32 = {0x1.fffffep-2, 0x1.5554aep-3, 0x1.555714p-5, 0x1.122912p-7, 0x1.6b76f8p-10},
    // The relative error is 2^-55.5.
    .for_float64 = {0x1.0000000000005p-1, 0x1.555555555553ep-3, 0x1.55555555520c2p-5,
        0x1.1111111117c21p-7, 0x1.6c16c17f4cae3p-10, 0x1.a01a017c1e29p-13, 0x1.a019a63249eefp-16,
        0x1.71de77643d052p-19, 0x1.28a30eba40711p-22, 0x1.ae876a91a50a9p-26},
};

/// sinh(r) = r + r^3 P(r^2) for |r| <= ln(2) / 2.
inline constexpr Numbers sinh_polynomial{
    // The relative error is 2^-34.1.
    .for_float32 = {0x1.555556p-3, 0x1.110fep-7, 0x1.a29386p-13},
    // The relative error is 2^-61.7.
    .for_float64 = {0x1.5555555555559p-3, 0x1.111111110f638p-7, 0x1.a01a01b017414p-13,
        0x1.71ddf7cccce66p-19, 0x1.af5fb94b01dc2p-26},
};

/// cosh(r) = 1 + r^2 P(r^2) for |r| <= ln(2) / 2.
inline constexpr Numbers cosh_polynomial{
    // The relative error is 2^-33.2.
    .for_float32 = {0x1p-1, 0x1.5554e4p-5, 0x1.6d5182p-10},
    // The relative error is 2^-58.0.
    .for_float64 = {0x1.000000000000cp-1, 0x1.555555554fdd8p-5, 0x1.6c16c18619288p-10,
        0x1.a01995777802cp-16, 0x1.28b1434b67ab4p-22},
};

/// log((2 + s) / (2 - s)) = s + s^3 P(s^2) for |s| <= 0.4.
inline constexpr Numbers log_polynomial{
    // The relative error is 2^-28.4.
    .for_float32 = {0x1.5555b4p-4, 0x1.992accp-7, 0x1.36e836p-9},
    // The relative error is 2^-55.9.
    .for_float64 = {0x1.5555555555773p-4, 0x1.99999998f171ap-7, 0x1.249249b1b1a46p-9,
        0x1.c71c01a6f30fdp-12, 0x1.7474d8ca3054bp-14, 0x1.385391d485daep-16, 0x1.3ab8cb7fea1c3p-18},
};

/// log((2 + s) / (2 - s)) = s + s^3 / 12 + s^5 P(s^2) for |s| <= 0.4.
inline constexpr Numbers precise_log_polynomial{
    // The relative error is 2^-34.5.
    .for_float32 = {0x1.999a9ep-7, 0x1.241adp-9, 0x1.e8d4b4p-12},
    // The relative error is 2^-69.1.
    .for_float64 = {0x1.9999999999968p-7, 0x1.2492492498d2cp-9, 0x1.c71c71bc7a712p-12,
        0x1.745d1bc1cb832p-14, 0x1.3b12994d9dd74p-16, 0x1.1139fe447bc93p-18, 0x1.dad378e4988d1p-21,
        0x1.0174271aace61p-22},
};

/// Columns of c and of -log(c) as two terms, for the m in [0.75, 1.5) nearest each i / 40.
inline constexpr Numbers log_table{
    .for_float32 = {0x1.4p+0, 0x1.38p+0, 0x1.3p+0, 0x1.28p+0, 0x1.2p+0, 0x1.18p+0, 0x1.1p+0,
        0x1.08p+0, 0x1p+0, 0x1.fp-1, 0x1.e8p-1, 0x1.ep-1, 0x1.dp-1, 0x1.c8p-1, 0x1.cp-1, 0x1.bp-1,
        0x1.a8p-1, 0x1.ap-1, 0x1.98p-1, 0x1.9p-1, 0x1.88p-1, 0x1.8p-1, 0x1.78p-1, 0x1.78p-1,
        0x1.7p-1, 0x1.68p-1, 0x1.6p-1, 0x1.58p-1, 0x1.58p-1, 0x1.5p-1, 0x1.58p+0, 0x1.48p+0,
        -0x1.c9p-3, -0x1.953p-3, -0x1.6p-3, -0x1.296p-3, -0x1.e28p-4, -0x1.6f2p-4, -0x1.f0cp-5,
        -0x1.f88p-6, 0x0p+0, 0x1.04p-5, 0x1.894p-5, 0x1.084p-4, 0x1.932p-4, 0x1.da6p-4, 0x1.117p-3,
        0x1.5bfp-3, 0x1.823p-3, 0x1.a93p-3, 0x1.d1p-3, 0x1.f99p-3, 0x1.1178p-2, 0x1.269p-2,
        0x1.3c2p-2, 0x1.3c2p-2, 0x1.5228p-2, 0x1.68a8p-2, 0x1.7fa8p-2, 0x1.9738p-2, 0x1.9738p-2,
        0x1.af5p-2, -0x1.2e9p-2, -0x1.fbap-3, 0x1.070cacp-20, 0x1.4ac618p-16, 0x1.9f1ebp-16,
        0x1.5a0fcp-16, 0x1.f123aap-17, 0x1.2d751ap-16, 0x1.cf3feep-17, 0x1.593c62p-16, 0x0p+0,
        0x1.5d89e8p-17, 0x1.54294p-18, 0x1.98b59ep-16, 0x1.5e5d5ap-16, 0x1.276384p-16,
        0x1.1d045p-16, 0x1.01ad5p-17, 0x1.82caa4p-16, 0x1.da7916p-16, 0x1.bf932ap-18,
        0x1.c6cb3cp-19, 0x1.d044fcp-19, 0x1.8844d4p-16, 0x1.49dcccp-16, 0x1.49dcccp-16,
        0x1.7039c6p-17, 0x1.20fa72p-16, 0x1.e8ef6p-16, 0x1.1a189ap-17, 0x1.1a189ap-17,
        0x1.4a9246p-17, 0x1.d451eep-18, 0x1.cf2544p-16},
    .for_float64 = {},
};

/// log(1 + z) = z - z^2 / 2 + z^3 P(z) for |z| <= 1 / 32.
inline constexpr Numbers log_table_polynomial{
    // The relative error is 2^-30.5.
    .for_float32 = {0x1.55555p-2, -0x1.00251cp-2, 0x1.9a0e1ep-3},
    .for_float64 = {},
};

/// sin(r) = r + r^3 P(r^2) for |r| a little beyond pi / 2.
inline constexpr Numbers sin_polynomial{
    // The relative error is 2^-27.2.
    .for_float32 = {-0x1.55554cp-3, 0x1.110ed8p-7, -0x1.9f704ep-13, 0x1.5dbd16p-19},
    // The relative error is 2^-61.5.
    .for_float64 = {-0x1.5555555555555p-3, 0x1.11111111110c9p-7, -0x1.a01a01a014ea9p-13,
        0x1.71de3a52a9f9p-19, -0x1.ae6454d8dae6dp-26, 0x1.6123ce24fe5b9p-33, -0x1.ae43ce92c167ep-41,
        0x1.883a63ea91ddap-49},
};

/// r cot(r) = 1 + r^2 P(r^2) for |r| a little beyond pi / 4.
inline constexpr Numbers cot_polynomial{
    // The relative error is 2^-27.3.
    .for_float32 = {-0x1.555542p-2, -0x1.6c28e2p-6, -0x1.12c238p-9, -0x1.044c46p-12},
    // The relative error is 2^-57.2.
    .for_float64 = {-0x1.555555555556bp-2, -0x1.6c16c16c1162fp-6, -0x1.1566abc3bcd74p-9,
        -0x1.bbd776bd3f73p-13, -0x1.66a96a34ca379p-16, -0x1.2272b6b833ac6p-19,
        -0x1.d8c4d403d4109p-23, -0x1.693367d7a5d2cp-26, -0x1.aa95fe05bcb3ep-29},
};

/// cbrt(1 + d) = 1 + d P(d) for d in [-0.1, 0.13].
inline constexpr Numbers cbrt_polynomial{
    // The relative error is 2^-28.9.
    .for_float32 = {0x1.555552p-2, -0x1.c71b1p-4, 0x1.f9dc54p-5, -0x1.5416ccp-5, 0x1.d3309p-6},
    // The relative error is 2^-59.3.
    .for_float64 = {0x1.5555555555555p-2, -0x1.c71c71c71c878p-4, 0x1.f9add3c0cb3bp-5,
        -0x1.511e8d2a58507p-5, 0x1.ee71134a1e256p-6, -0x1.8090d8e7cfdbdp-6, 0x1.3750b8a6e90efp-6,
        -0x1.036be9b92f845p-6, 0x1.b9ea3a07e8b8ep-7, -0x1.805690b04aaafp-7, 0x1.581f1431228f5p-7,
        -0x1.06c4fa13960efp-7},
};

/// arctan(t) = t + t^3 P(t^2) for |t| <= 1.
inline constexpr Numbers arctan_polynomial{
    // The relative error is 2^-25.8.
    .for_float32 = {-0x1.5554dcp-2, 0x1.9978ecp-3, -0x1.230a96p-3, 0x1.b4dedep-4, -0x1.355192p-4,
        0x1.61f14ep-5, -0x1.0c1c46p-6, 0x1.7eb204p-9},
    // The relative error is 2^-55.0.
    .for_float64 = {-0x1.555555555544bp-2, 0x1.9999999984013p-3, -0x1.2492491f9f316p-3,
        0x1.c71c709d8d55p-4, -0x1.745d0228d92cap-4, 0x1.3b12b297f965bp-4, -0x1.11089acf56ccdp-4,
        0x1.e17800d4789b7p-5, -0x1.ad32652be13adp-5, 0x1.7ee2ffd33a08cp-5, -0x1.4f42fe45a7926p-5,
        0x1.17123110c89c1p-5, -0x1.a71d02556b895p-6, 0x1.16228f0b14e6p-6, -0x1.2ce8e6b4198ddp-7,
        0x1.f94d43eb3d0e8p-9, -0x1.3112e2cd3c3bap-10, 0x1.d390bdd6415f8p-13,
        -0x1.53c272539457dp-16},
};

/// arcsin(s) = s + s^3 P(s^2) for |s| <= 1/2.
inline constexpr Numbers arcsin_polynomial{
    // The relative error is 2^-27.6.
    .for_float32 = {0x1.5555c8p-3, 0x1.330206p-4, 0x1.747b72p-5, 0x1.8c415ap-6, 0x1.5959aap-5},
    // The relative error is 2^-55.9.
    .for_float64 = {0x1.555555555539p-3, 0x1.333333336e7ecp-4, 0x1.6db6db427c746p-5,
        0x1.f1c72c3827abbp-6, 0x1.6e89f455dc866p-6, 0x1.1c6be04c90e41p-6, 0x1.c6fddd2cb6f07p-7,
        0x1.8ec2451d5153dp-7, 0x1.abd59bbf5952cp-8, 0x1.3ff0625ba9858p-6, -0x1.09cc7696ca446p-6,
        0x1.056b2497db0dep-5},
};

/// tanh, in a piece for each value of the top five bits that vary in x + 25/32.
inline constexpr Numbers tanh_pieces{
    // The relative error is 2^-24.4.
    .for_float32 = {0x1.b2523cp-1, 0x1.cf6f98p-1, 0x1.e1fbfap-1, 0x1.ed9506p-1, 0x1.f4bfd6p-1,
        0x1.f92582p-1, 0x1.fbd50ap-1, 0x1.fd77d2p-1, 0x1.fe7678p-1, 0x1.ff6f18p-1, 0x1.ffcaacp-1,
        0x1.ffec62p-1, 0x1.fff8c8p-1, 0x1.fffd58p-1, 0x1.ffff06p-1, 0x1.ffffa4p-1, 0x1.ffffdep-1,
        0x1.fffffcp-1, 0x1p+0, 0x1p+0, 0x0p+0, 0x1.ff559ap-5, 0x1.fd5992p-4, 0x1.7b8ffap-3,
        0x1.f597eap-3, 0x1.6ef53ep-2, 0x1.d9353ep-2, 0x1.1bf47ep-1, 0x1.45323ep-1, 0x1.68665p-1,
        0x1.85efacp-1, 0x1.9e5cb6p-1, 0x1.1f24dcp-2, 0x1.721654p-3, 0x1.d22d1p-4, 0x1.21631ep-4,
        0x1.6410a8p-5, 0x1.b3b034p-6, 0x1.09a874p-6, 0x1.434cdep-7, 0x1.88e358p-8, 0x1.219f6cp-9,
        0x1.aa7a2ep-11, 0x1.39e466p-12, 0x1.cde486p-14, 0x1.53d1c4p-15, 0x1.f43464p-17,
        0x1.6ff9ecp-18, 0x1.12d83cp-19, 0x1.1c67b4p-23, -0x1.e26c86p-24, -0x1.0527eap-26, 0x1p+0,
        0x1.fe0154p-1, 0x1.f81524p-1, 0x1.ee69e2p-1, 0x1.e149a8p-1, 0x1.be3fbcp-1, 0x1.92a93ep-1,
        0x1.6284cp-1, 0x1.3173aap-1, 0x1.025008p-1, 0x1.ae0da6p-2, 0x1.614ff4p-2, -0x1.e7357ep-3,
        -0x1.4efe6p-3, -0x1.b6daap-4, -0x1.16f44ep-4, -0x1.5c12cep-5, -0x1.adab9ap-6,
        -0x1.078c6ap-6, -0x1.42381ep-7, -0x1.85cf6ap-8, -0x1.203bd2p-9, -0x1.a817b6p-11,
        -0x1.3b56b6p-12, -0x1.ca6dbp-14, -0x1.4d5b96p-15, -0x1.fbc04cp-17, -0x1.6f2362p-18,
        -0x1.117f5ep-19, 0x1.96519cp-24, 0x1.73b8ccp-22, 0x1.9274e8p-25, 0x1.99172cp-21,
        -0x1.fd5cc2p-5, -0x1.f56d82p-4, -0x1.6e95fcp-3, -0x1.d7843cp-3, -0x1.3fd602p-2,
        -0x1.74285ep-2, -0x1.89342ap-2, -0x1.83ff24p-2, -0x1.6ba032p-2, -0x1.478abep-2,
        -0x1.1df0dep-2, 0x1.bef45ep-4, 0x1.67ebap-4, 0x1.0107a2p-4, 0x1.56e4ep-5, 0x1.b631bep-6,
        0x1.136182p-6, 0x1.58200ep-7, 0x1.aed806p-8, 0x1.e91acep-9, 0x1.6d6cap-10, 0x1.0ac8a6p-11,
        0x1.a46d48p-13, 0x1.1ca48p-14, 0x1.8061dcp-16, 0x1.65d4d4p-17, 0x1.d6520ap-19,
        0x1.3c95b4p-20, -0x1.d73ce4p-23, -0x1.8e3db4p-22, -0x1.af2b22p-25, -0x1.557bb2p-2,
        -0x1.4fe542p-2, -0x1.404fe4p-2, -0x1.2784ap-2, -0x1.076b96p-2, -0x1.6dc8c2p-3,
        -0x1.804fcep-4, -0x1.25ce5p-6, 0x1.57b6cp-5, 0x1.4e70fep-4, 0x1.ab0802p-4, 0x1.c7de9ap-4,
        -0x1.3b0788p-6, -0x1.a03ep-6, -0x1.663642p-6, -0x1.03cbb6p-6, -0x1.52f72cp-7,
        -0x1.b87fccp-8, -0x1.242162p-8, -0x1.91b0dep-9, -0x1.509c26p-10, -0x1.0187f6p-11,
        -0x1.6fa0aap-13, -0x1.4ec66p-14, -0x1.7997cep-16, -0x1.8b392cp-18, -0x1.3fc43p-18,
        -0x1.53ceeap-20, -0x1.50434ep-22, 0x1.8e47e8p-24, 0x1.202168p-23, 0x1.37f42ap-26,
        0x1.072482p-7, 0x1.5d33f8p-5, 0x1.2111p-4, 0x1.193166p-3, 0x1.31c6d4p-3, 0x1.5b524cp-3,
        0x1.44791ap-3, 0x1.0c1d8ap-3, 0x1.731fa2p-4, 0x1.bbbb16p-5, 0x1.307a58p-6, -0x1.2d9fdp-9},
    .for_float64 = {},
};

/// The width of erf's pieces.
inline constexpr Numbers erf_step{
    .for_float32 = {0x1.04p-3},
    .for_float64 = {0x1.96p-2},
};

/// erf, in a piece around each multiple of the step.
inline constexpr Numbers erf_pieces{
    // The relative error is 2^-24.0.
    .for_float32 = {0x0p+0, 0x1.23cf5ep-3, 0x1.1f31b2p-2, 0x1.a3af52p-2, 0x1.0dff5p-1,
        0x1.42e4bcp-1, 0x1.6fef76p-1, 0x1.95136ap-1, 0x1.b2bb68p-1, 0x1.c9a9bep-1, 0x1.dad53ep-1,
        0x1.e7485p-1, 0x1.f00614p-1, 0x1.f5f796p-1, 0x1.f9e15cp-1, 0x1.fc6014p-1, 0x1.fdea6ep-1,
        0x1.fed634p-1, 0x1.ff5eb6p-1, 0x1.ffab3cp-1, 0x1.ffd4cap-1, 0x1.ffeaa2p-1, 0x1.fff5cp-1,
        0x1.fffb3cp-1, 0x1.fffddap-1, 0x1.ffff1p-1, 0x1.ffff9ap-1, 0x1.ffffd6p-1, 0x1.fffffp-1,
        0x1.fffffap-1, 0x1.fffffep-1, 0x1p+0, 0x1.20dd74p+0, 0x1.1c3f2p+0, 0x1.0ed474p+0,
        0x1.f3b8fp-1, 0x1.be6872p-1, 0x1.8221d4p-1, 0x1.43668ep-1, 0x1.0644cep-1, 0x1.9be45p-2,
        0x1.392d74p-2, 0x1.cd22c6p-3, 0x1.48ba9cp-3, 0x1.c5d05ap-4, 0x1.2f4fa6p-4, 0x1.8894d8p-5,
        0x1.ec01f2p-6, 0x1.2a8714p-6, 0x1.5ec644p-7, 0x1.8f1752p-8, 0x1.b7a8e4p-9, 0x1.d4fcfap-10,
        0x1.e46766p-11, 0x1.e4749ap-12, 0x1.d5235p-13, 0x1.b7e4c4p-14, 0x1.8f635ap-15,
        0x1.5f1c18p-16, 0x1.2ae03cp-17, 0x1.ecaf6ap-19, 0x1.89344cp-20, 0x1.2fdb2p-21,
        0x1.c6bb2cp-23, 0x1.b536bep-17, -0x1.20abdep-3, -0x1.130fcep-2, -0x1.7ca20cp-2,
        -0x1.c56866p-2, -0x1.ea2fe2p-2, -0x1.ecb076p-2, -0x1.d22874p-2, -0x1.a256c6p-2,
        -0x1.65d878p-2, -0x1.24b9bcp-2, -0x1.cb0c9p-3, -0x1.59b826p-3, -0x1.f4b062p-4,
        -0x1.5ccb36p-4, -0x1.d4699ap-5, -0x1.2f2ff8p-5, -0x1.7a80c6p-6, -0x1.c8ead4p-7,
        -0x1.085b6cp-7, -0x1.2b0e16p-8, -0x1.45ce14p-9, -0x1.519e9ap-10, -0x1.5d6d14p-11,
        -0x1.5cd3acp-12, -0x1.68c288p-13, -0x1.27e75ap-14, -0x1.e36836p-16, -0x1.1d8718p-15,
        -0x1.3b1a76p-16, -0x1.e44e52p-17, -0x1.c0aab8p-16, -0x1.81ec18p-2, -0x1.6e3e3p-2,
        -0x1.3a248cp-2, -0x1.d88bdp-3, -0x1.203024p-3, -0x1.91029ap-5, 0x1.127edep-5, 0x1.93e35cp-4,
        0x1.232c7ep-3, 0x1.4fb9f6p-3, 0x1.554d9cp-3, 0x1.3d8492p-3, 0x1.135174p-3, 0x1.c1ae22p-4,
        0x1.5c1d78p-4, 0x1.009cfcp-4, 0x1.695c2p-5, 0x1.e72794p-6, 0x1.3ae90ep-6, 0x1.86f992p-7,
        0x1.d2a61p-8, 0x1.0bf47p-8, 0x1.284ceep-9, 0x1.3babaep-10, 0x1.442e06p-11, 0x1.410d58p-12,
        0x1.32bc28p-13, 0x1.1ace32p-14, 0x1.f75e72p-16, 0x1.b089d4p-17, 0x1.66ebeap-18,
        0x1.1f874ap-19, 0x1.056fep-6, 0x1.154a9ap-4, 0x1.069b1cp-3, 0x1.515d0ep-3, 0x1.809b8cp-3,
        0x1.5e61e6p-3, 0x1.3173a4p-3, 0x1.c683ccp-4, 0x1.0ebfdep-4, 0x1.a7c2d6p-6, -0x1.09246ap-7,
        -0x1.1eeb48p-5, -0x1.59215p-5, -0x1.6d1beap-5, -0x1.a257eep-5, -0x1.566434p-5,
        -0x1.0a9154p-5, -0x1.92a82ap-6, -0x1.7f5d8ap-7, -0x1.0bc176p-6, -0x1.be255p-9,
        -0x1.4b99f8p-13, -0x1.a53fp-9, 0x1.20114cp-10, 0x1.cfcb4ep-10, 0x1.e73b76p-9,
        0x1.361e08p-14, -0x1.d40538p-12, 0x1.0ddc86p-8, 0x1.597f7cp-9, 0x1.3e3826p-9,
        0x1.50cdacp-8},
    // The relative error is 2^-53.8.
    .for_float64 = {0x0p+0, 0x1.b33515dc449fcp-2, 0x1.79cd3b5ab63dep-1, 0x1.d09e64caeb1ep-1,
        0x1.f33f7e43a706bp-1, 0x1.fd698dece4cbdp-1, 0x1.ff9b693ecf9e2p-1, 0x1.fff4a1c5f18a3p-1,
        0x1.ffff0c273bea2p-1, 0x1.fffff0e527a67p-1, 0x1.ffffff4f4d987p-1, 0x1.fffffffa0db9bp-1,
        0x1.ffffffffda52p-1, 0x1.ffffffffff509p-1, 0x1.fffffffffffdbp-1, 0x1p+0,
        0x1.20dd750429b6dp+0, 0x1.edb08a6246bafp-1, 0x1.34105fb10a17bp-1, 0x1.18bf5520c03a8p-2,
        0x1.75a96077274b7p-4, 0x1.6b29379a4e6f4p-6, 0x1.01bcd62d8159p-8, 0x1.0b24b50edf558p-11,
        0x1.94637d5bad321p-15, 0x1.bf01046687cebp-19, 0x1.68d00a690de2ap-23, 0x1.a95801a02efbfp-28,
        0x1.6e25d0e6419f1p-33, 0x1.cc521a32eb226p-39, 0x1.a697e91acbe98p-45, 0x1.1b4d2e3fd4c14p-51,
        0x1.ee424534fa0fap-48, -0x1.877afdbbee0c1p-2, -0x1.e891f7c2c6275p-2, -0x1.4def94c174b55p-2,
        -0x1.284d4f7e7c024p-3, -0x1.67f81add33622p-5, -0x1.32911cc11f0f9p-7, -0x1.72b6b040ed5c9p-10,
        -0x1.40aae468cc4bap-13, -0x1.8ec4885d99435p-17, -0x1.65a437a4b3217p-21,
        -0x1.cfc3f9fc8300ap-26, -0x1.b37ea88ed750fp-31, -0x1.286185f1179ddp-36,
        -0x1.4f99e08eabfap-42, -0x1.1fa40752ef1c2p-45, -0x1.812746b03b9c4p-2, -0x1.c34c5e605da1fp-3,
        0x1.a73ca977735bbp-5, 0x1.566fbd2a52ec8p-3, 0x1.f6005a9bbf335p-4, 0x1.9f36b23c9aa2p-5,
        0x1.bb3d553d6215cp-7, 0x1.40b248f82af32p-9, 0x1.42308999beecdp-12, 0x1.c7b0b9456bc2ap-16,
        0x1.c9a15b5c38e73p-20, 0x1.483e9cc3174a7p-24, 0x1.51b8de82aa55fp-29, 0x1.f3f6290c81ccbp-35,
        0x1.0adbfa0702cf4p-40, 0x1.9b7ab005193d6p-47, 0x1.e8556df6c441p-35, 0x1.5e740cdd809d8p-3,
        0x1.1bc301e08d443p-3, 0x1.2f7c440a6168cp-7, -0x1.9112d0602e8b3p-5, -0x1.239318e1baf4dp-5,
        -0x1.a90614f97ac04p-7, -0x1.7f3e4a5e475dap-9, -0x1.c987290dd98cep-12,
        -0x1.7549389d596ffp-15, -0x1.a7cdbdbd4c0fcp-19, -0x1.529517fe58ef8p-23,
        -0x1.801647dbf88ecp-28, -0x1.3aca926c828e2p-33, 0x1.67ee024f69711p-38,
        0x1.9cfb7db5617f7p-38, 0x1.ce2f211e4c965p-4, 0x1.3f3d39213952ep-5, -0x1.e6fe69f733d0fp-5,
        -0x1.bf059e2421ee8p-5, -0x1.76289e3e1f5bfp-8, 0x1.aa94f04d263ep-7, 0x1.0f76fcc580e54p-7,
        0x1.49404440866aep-9, 0x1.e3d4ed050e81fp-12, 0x1.d07438f164d3dp-15, 0x1.2dbdda356f19ap-18,
        0x1.0eb4d34abb122p-22, 0x1.53a6793ccd73cp-27, 0x1.2c9244ab84455p-32, 0x1.7993787621f9fp-38,
        0x1.545f5853f7de9p-44, 0x1.533901056b19ap-25, -0x1.a0020b6e0b5eep-5, -0x1.5be941c8628f3p-6,
        0x1.3a027c1d13f9cp-6, 0x1.075aefdc0fdbfp-6, 0x1.d1fe2236faadap-11, -0x1.97b196507bb99p-9,
        -0x1.94cdc3f9da152p-10, -0x1.858b5d26302e2p-12, -0x1.c4e85f208eb85p-15,
        -0x1.5652daa1ab124p-18, -0x1.5bf32bfd39a04p-22, -0x1.d07558026b6a7p-27,
        -0x1.ff87787dd4bbcp-33, -0x1.744aa695a180bp-31, -0x1.1afdd4bb3ee95p-31,
        -0x1.b82f1e8b8e115p-6, -0x1.ce22b1636c0f5p-9, 0x1.36b9ac4ab886p-6, 0x1.a89d2c1b2c5dcp-8,
        -0x1.843ef3fd02ae1p-8, -0x1.d841067acb203p-9, 0x1.2910547a2170bp-13, 0x1.486bd27c2e471p-11,
        0x1.dba6e4fe00a79p-13, 0x1.5f2a1d5baecf6p-15, 0x1.3be50cd100b5ap-18, 0x1.71b1063bb8e0dp-22,
        0x1.22ef2cf2cee3p-26, 0x1.3a1283339336fp-31, 0x1.d5f966327df73p-37, 0x1.ad20bb1edf956p-43,
        0x1.3e056e4f132dfp-18, 0x1.7007a516dea57p-7, 0x1.9e877e9d0cee7p-11, -0x1.8b6a3c97ccc8ap-8,
        -0x1.1f33c65399a0ap-10, 0x1.a22d1ece8684ap-10, 0x1.3147cd926a171p-11,
        -0x1.b31153eab2384p-14, -0x1.a45c6561c65ddp-14, -0x1.b010eddd3cc4ap-16,
        -0x1.dbbe8d1317eecp-19, -0x1.5ba9bd82af677p-22, -0x1.8768ce2e199d4p-25,
        -0x1.38bce3b9f6f6p-27, 0x1.e635de712d616p-26, 0x1.76c80bc59d916p-26, 0x1.5488105e64596p-8,
        -0x1.3e7a05657156ep-12, -0x1.f58fcc17df2a8p-9, 0x1.5ee568a3af58cp-12, 0x1.932ec1fc6e9c6p-10,
        -0x1.146a4a4d8b012p-19, -0x1.5fad0a26365a1p-12, -0x1.e52fc3c2024e4p-15,
        0x1.bd9c847c9fe47p-16, 0x1.9cbd7de5b31d5p-17, 0x1.2ba6c95c5c629p-19, 0x1.ecad44a784a57p-23,
        0x1.fbb588ca3d98bp-27, 0x1.577fb4ca43e3cp-31, 0x1.48981515fe5b8p-36, 0x1.35a9c46e048afp-40,
        0x1.bafee67051e6fp-14, -0x1.0284d84254c09p-9, 0x1.e83aa1b7909c7p-12, 0x1.043d97b792b23p-10,
        -0x1.32f51ddc30407p-12, -0x1.2890f3ac318ffp-12, 0x1.d736e1e9d6ce5p-15,
        0x1.a6e0cd3cb0d8dp-15, 0x1.098576c4818e3p-21, -0x1.37f98373a1aaap-18,
        -0x1.cb7669e6158afp-20, 0x1.d60b6cdd1c522p-23, 0x1.311d66d0ff252p-21, 0x1.708b58fcf3babp-23,
        -0x1.35676496377a3p-21, -0x1.dcab2b8bf7022p-22, -0x1.1f63a79a78877p-10,
        0x1.86c578c2c6916p-13, 0x1.21014d7b2e0dap-11, -0x1.133f6a66ed369p-12,
        -0x1.5dfc0c3f05ca3p-13, 0x1.a3c42cc611f3p-14, 0x1.046460d136cb9p-15, -0x1.080b2019924eep-16,
        -0x1.4d910253de521p-18, 0x1.6dd13d31b99c4p-21, 0x1.e8b2023a782ddp-22, 0x1.5608dc8ef0786p-24,
        0x1.fae3f8ac1ed95p-28, 0x1.ca1e1819872b4p-32, 0x1.f723dc772dd91p-38, -0x1.d004a88b6ff33p-38,
        0x1.2de9148329d5ep-12, 0x1.275930926c6b4p-12, -0x1.1dfecac6b2bf6p-13,
        -0x1.8f29038d0ba36p-14, 0x1.647949b513052p-14, 0x1.51f9887c17d5bp-17,
        -0x1.6922002aa2e4fp-16, 0x1.7196c4cdb2ac8p-21, 0x1.9f989ef05f8f7p-18, 0x1.fa0dbe4b6d9e9p-19,
        0x1.2642bb46f98bdp-18, -0x1.83e5ab7eb7c3ep-19, -0x1.30a495046ea7fp-18,
        -0x1.69cfb0a2b6159p-20, 0x1.2eba34ca7fb1bp-18, 0x1.d25e5d1d0d058p-19},
};

/// Where erf changes from the near to the far polynomial, and from where it rounds to 1.
inline constexpr Numbers erf_bounds{
    .for_float32 = {0x1.4p+0, 0x1.f8p+1},
    .for_float64 = {0x1.4p+0, 0x1.7cp+2},
};

/// erf(x) = x + x P(x^2) up to the first bound.
inline constexpr Numbers erf_near_polynomial{
    // The relative error is 2^-25.1.
    .for_float32 = {0x1.06eba4p-3, -0x1.8126d6p-2, 0x1.ce1dep-4, -0x1.b7278p-6, 0x1.4ed05ep-8,
        -0x1.8508f8p-11, 0x1.03aaeep-14},
    // The relative error is 2^-54.6.
    .for_float64 = {0x1.06eba8214db67p-3, -0x1.812746b03794bp-2, 0x1.ce2f21a03d746p-4,
        -0x1.b82ce31164d5ap-6, 0x1.565bcced86bacp-8, -0x1.c02daf91bb5f1p-11, 0x1.f9a2c46a6236ap-14,
        -0x1.f4cc986165c0fp-17, 0x1.b9ab57d391e5fp-20, -0x1.5dcbb19fba04dp-23, 0x1.ec8d6ee3677cp-27,
        -0x1.1d3cfadc5c312p-30, 0x1.9495a313431bbp-35},
};

/// erf(first bound + t) = 1 - P(t)^16 up to the second bound.
inline constexpr Numbers erf_far_polynomial{
    // The relative error is 2^-24.6.
    .for_float32 = {0x1.b439aap-1, -0x1.4e8d6cp-3, -0x1.f7545ap-6, 0x1.956abp-8, 0x1.2e092ap-10,
        -0x1.13dca6p-12},
    // The relative error is 2^-55.8.
    .for_float64 = {0x1.b439aaebdb555p-1, -0x1.4e8dfef8daaeep-3, -0x1.f7288fc621917p-6,
        0x1.9300bd2d5e4a6p-8, 0x1.3c312a8d87026p-10, -0x1.31dd6ac8695cdp-12, -0x1.0c6bdc1adcd96p-19,
        0x1.3f294989ecffbp-18, -0x1.add2b13293e5fp-21, 0x1.337bffc2798ccp-22, -0x1.81870d1c5fcfp-24,
        0x1.26104efb0f65cp-26, -0x1.f8b8262769cbfp-30, 0x1.572bc4b526121p-38, 0x1.30251fa363334p-35,
        -0x1.772e32fd61475p-38, 0x1.4848f83d3dc8bp-42},
};

/// The k of erfc's polynomial, and from where erfc rounds to 0.
inline constexpr Numbers erfc_bounds{
    .for_float32 = {0x1p+1, 0x1.48p+3},
    .for_float64 = {0x1p+2, 0x1.b8p+4},
};

/// (1 + 2x) exp(x^2) erfc(x) = 1 + t P(t - 1/2) for t = x / (x + k).
inline constexpr Numbers erfc_polynomial{
    // The relative error is 2^-25.2.
    .for_float32 = {0x1.1ba03ap-1, -0x1.7a9dcp+0, 0x1.a13314p+0, -0x1.44db0cp-1, -0x1.dcaddap-2,
        0x1.a92362p-2, 0x1.18583ap-2, -0x1.b1a4b8p-3, -0x1.a05e38p-3},
    // The relative error is 2^-54.0.
    .for_float64 = {0x1.dd2c8b74febf8p-2, -0x1.7d8f1c452475p+0, 0x1.8d4ecb405c515p+1,
        -0x1.47938f4c72acp+2, 0x1.c0398cb6f764fp+2, -0x1.00428c9003088p+3, 0x1.e1a956413f6d3p+2,
        -0x1.625ed08cbc203p+2, 0x1.63f260e7a3639p+1, -0x1.a2bef5458b934p-2, -0x1.77d691d0bb631p-1,
        0x1.4dce6fbb6a933p-1, -0x1.1eb821dfe53b7p-4, -0x1.0a03843d19c88p-2, 0x1.3622585c57437p-3,
        0x1.2419a40862d77p-4, -0x1.9fb37144520bfp-4, -0x1.8bd3cf52951a1p-7, 0x1.b2a55074cc72ap-5,
        0x1.9f54a42ac37f7p-12, -0x1.1f87971fbeda4p-6},
};

}  // namespace frit::codegen::math
// clang-format on
