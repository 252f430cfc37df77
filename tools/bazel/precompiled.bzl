"""Precompiles a header of library includes, which are half of each file's compile time."""

def _precompiled_header_impl(ctx):
    toolchain = ctx.attr._cc_toolchain[cc_common.CcToolchainInfo]
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features,
    )

    # The compiler looks for NAME.gch beside NAME, and reads NAME itself if their flags differ.
    header = ctx.actions.declare_file(ctx.label.name + "/" + ctx.file.src.basename)
    compiled = ctx.actions.declare_file(header.basename + ".gch", sibling = header)
    ctx.actions.expand_template(template = ctx.file.src, output = header, substitutions = {})
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        source_file = header.path,
        output_file = compiled.path,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ctx.attr.copts + ["-xc++-header"],
        use_pic = ctx.var["COMPILATION_MODE"] != "opt" and toolchain.needs_pic_for_dynamic_libraries(feature_configuration = features),
    )
    action = {"action_name": "c++-compile", "feature_configuration": features}
    ctx.actions.run(
        executable = cc_common.get_tool_for_action(**action),
        arguments = cc_common.get_memory_inefficient_command_line(variables = variables, **action),
        env = cc_common.get_environment_variables(variables = variables, **action),
        inputs = depset([header], transitive = [toolchain.all_files]),
        outputs = [compiled],
        use_default_shell_env = True,
        mnemonic = "CppPrecompile",
    )
    return [
        DefaultInfo(files = depset([header])),
        CcInfo(compilation_context = cc_common.create_compilation_context(headers = depset([header, compiled]))),
    ]

precompiled_header = rule(
    doc = "A dependency for targets that have `-include $(location THIS)` and the same `copts`.",
    implementation = _precompiled_header_impl,
    attrs = {
        "copts": attr.string_list(),
        "src": attr.label(allow_single_file = [".h"]),
        "_cc_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
)
