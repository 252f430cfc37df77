"""Tests in Python. Bazel 4's py_test needs a `python` command, which Debian does not have."""

def reckon_python_test(name, data = [], size = "small", **kwargs):
    """Runs NAME.py with Debian's Python. It can import the modules of tests/conformance."""
    native.sh_test(
        name = name,
        srcs = ["//tools/bazel:run_python.sh"],
        args = ["$(location {}.py)".format(name)],
        data = data + [name + ".py", "//tests/conformance:served"],
        size = size,
        **kwargs
    )
