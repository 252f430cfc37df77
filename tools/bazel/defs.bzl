"""reckon's C++ rules. Flags live here because a depending workspace does not read .bazelrc."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

COPTS = [
    "-std=c++20",
    "-Wall",
    "-Wextra",
    "-Werror",
    # Designated initialisers leave fields out on purpose, and overrides ignore parameters.
    "-Wno-missing-field-initializers",
    "-Wno-unused-parameter",
    # g++ 12 reports these inside its own std::string and std::optional.
    "-Wno-restrict",
    "-Wno-maybe-uninitialized",
    "-Wno-stringop-overflow",
    "-Wno-array-bounds",
]

# A test's own source is not optimised, which halves its build time.
TEST_COPTS = COPTS + ["-O0", "-U_FORTIFY_SOURCE"]

_COMMON = Label("//tools/bazel:common")
_COMMON_TEST = Label("//tools/bazel:common_test")

def _including(header):
    return ["-include", "$(location %s)" % header]

def reckon_library(name, srcs = None, hdrs = None, deps = [], copts = [], **kwargs):
    """A cc_library of NAME.h and NAME.cc, unless `hdrs` and `srcs` name other files."""
    cc_library(
        name = name,
        srcs = native.glob([name + ".cc"], allow_empty = True) if srcs == None else srcs,
        hdrs = native.glob([name + ".h"], allow_empty = True) if hdrs == None else hdrs,
        deps = deps + [_COMMON],
        copts = COPTS + _including(_COMMON) + copts,
        linkstatic = True,
        **kwargs
    )

def reckon_binary(name, srcs = None, deps = [], copts = [], **kwargs):
    """A cc_binary of NAME.cc, unless `srcs` names other files."""
    cc_binary(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        deps = deps + [_COMMON],
        copts = COPTS + _including(_COMMON) + copts,
        **kwargs
    )

def reckon_test(name, srcs = None, deps = [], copts = [], size = "small", **kwargs):
    """A GoogleTest target of NAME.cc."""
    cc_test(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        deps = deps + [Label("//third_party:gtest_main"), _COMMON_TEST],
        copts = TEST_COPTS + _including(_COMMON_TEST) + copts,
        linkstatic = True,
        size = size,
        **kwargs
    )

def reckon_embed(name, src, function, **kwargs):
    """A library that defines `absl::string_view reckon::FUNCTION()`: the text of `src`.

    The caller declares the function where it uses it.
    """
    native.genrule(
        name = name + "_source",
        srcs = [src],
        outs = [name + ".cc"],
        cmd = """{
  echo '#include "absl/strings/string_view.h"'
  printf 'namespace reckon { absl::string_view %s() { static const char text[] = R"reckon_embed('
  cat $<
  echo ')reckon_embed"; return {text, sizeof text - 1}; } }'
} >$@""" % function,
    )
    reckon_library(name = name, srcs = [name + ".cc"], hdrs = [], **kwargs)
