"""Runs clang-tidy as Bazel actions, so that an unchanged file is not checked twice."""

def _tidy_impl(target, ctx):
    if CcInfo not in target or not hasattr(ctx.rule.files, "srcs"):
        return []
    context = target[CcInfo].compilation_context
    flags = ["-std=c++20", "-w", "-iquote", ".", "-iquote", ctx.bin_dir.path]
    flags += [flag for flag in getattr(ctx.rule.attr, "copts", []) if flag.startswith("-D")]
    flags += ["-D" + define for define in context.defines.to_list()]
    stamps = []
    for source in ctx.rule.files.srcs:
        if not source.is_source or source.extension != "cc":
            continue
        stamp = ctx.actions.declare_file("{}.{}.tidy".format(ctx.label.name, source.basename))
        ctx.actions.run_shell(
            inputs = depset([source, ctx.file._config], transitive = [context.headers]),
            outputs = [stamp],
            arguments = [stamp.path, source.path, "--"] + flags,
            command = 'out=$1; shift; clang-tidy-19 --quiet "$@" >"$out" 2>&1 || { cat "$out"; exit 1; }',
            use_default_shell_env = True,
            mnemonic = "ClangTidy",
            progress_message = "Tidying " + source.short_path,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

tidy = aspect(
    implementation = _tidy_impl,
    attrs = {"_config": attr.label(default = "//:.clang-tidy", allow_single_file = True)},
)
