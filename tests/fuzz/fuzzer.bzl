"""A fuzz target, which is built twice: for libFuzzer, and as a test of its seeds."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_test")
load("//tools/bazel:defs.bzl", "reckon_library")

def reckon_fuzzer(name, deps):
    """Gives NAME_test, and NAME_fuzzer for tools/fuzz.

    Args:
      name: NAME.cc defines what target.h declares, and seeds/NAME.txt has its seeds.
      deps: what NAME.cc uses.
    """
    reckon_library(name = name, testonly = True, deps = deps + [":target"], alwayslink = True)
    seeds = "seeds/{}.txt".format(name)
    cc_test(
        name = name + "_test",
        size = "small",
        linkstatic = True,
        data = [seeds],
        args = ["$(location {})".format(seeds)],
        deps = [name, ":seeds_main"],
    )
    cc_binary(
        name = name + "_fuzzer",
        testonly = True,
        linkopts = ["-fsanitize=fuzzer"],
        tags = ["manual"],
        deps = [name, ":libfuzzer_hooks"],
    )
