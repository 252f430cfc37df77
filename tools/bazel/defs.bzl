"""reckon's C++ rules. Flags live here because a depending workspace does not read .bazelrc."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

_COPTS = [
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
]

def reckon_library(name, srcs = None, hdrs = None, copts = [], **kwargs):
    """A cc_library of NAME.h and NAME.cc, unless `hdrs` and `srcs` name other files."""
    cc_library(
        name = name,
        srcs = native.glob([name + ".cc"], allow_empty = True) if srcs == None else srcs,
        hdrs = native.glob([name + ".h"], allow_empty = True) if hdrs == None else hdrs,
        copts = _COPTS + copts,
        linkstatic = True,
        **kwargs
    )

def reckon_binary(name, srcs = None, copts = [], **kwargs):
    """A cc_binary of NAME.cc, unless `srcs` names other files."""
    cc_binary(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        copts = _COPTS + copts,
        **kwargs
    )

def reckon_test(name, srcs = None, deps = [], copts = [], size = "small", **kwargs):
    """A GoogleTest target of NAME.cc. Its own source is not optimised, which halves its build time."""
    cc_test(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        deps = deps + [Label("//third_party:gtest_main")],
        copts = _COPTS + ["-O0", "-U_FORTIFY_SOURCE"] + copts,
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
