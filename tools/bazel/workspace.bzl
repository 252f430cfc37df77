"""The WORKSPACE set-up, as a macro that a depending workspace calls too.

Bazel's own tools load a few repositories that it would download. These local
stand-ins forward to the native rules, so a build needs no network.
"""

_NATIVE_RULES = {
    "cc": ["cc_binary", "cc_import", "cc_library", "cc_proto_library", "cc_test", "cc_toolchain", "cc_toolchain_suite"],
    "java": ["java_binary", "java_import", "java_library", "java_plugin", "java_runtime", "java_test", "java_toolchain"],
    "python": ["py_binary", "py_library", "py_runtime", "py_test"],
}

def _native_rules_impl(ctx):
    macros = [
        "def {0}(**kwargs):\n    native.{0}(**kwargs)\n".format(rule)
        for rule in _NATIVE_RULES[ctx.attr.language]
    ]
    ctx.file("BUILD.bazel")
    ctx.file(ctx.attr.language + "/BUILD.bazel")
    ctx.file(ctx.attr.language + "/defs.bzl", "\n".join(macros))

_native_rules = repository_rule(
    implementation = _native_rules_impl,
    attrs = {"language": attr.string(mandatory = True)},
)

def _no_coverage_impl(ctx):
    ctx.file("BUILD.bazel", "\n".join([
        'filegroup(name = "{}", visibility = ["//visibility:public"])'.format(target)
        for target in ["coverage_report_generator", "lcov_merger"]
    ]))

_no_coverage = repository_rule(implementation = _no_coverage_impl)

# buildifier: disable=unnamed-macro
def reckon_workspace():
    """Declares each stand-in that the calling workspace has not declared itself."""
    for language in _NATIVE_RULES:
        if not native.existing_rule("rules_" + language):
            _native_rules(name = "rules_" + language, language = language)
    if not native.existing_rule("remote_coverage_tools"):
        _no_coverage(name = "remote_coverage_tools")
